// The ways to start a pipeline by hand.
import { App, Checkbox, Form, Input, InputNumber, Radio, Switch, type ButtonProps } from 'antd';
import type { Dayjs } from 'dayjs';
import { useNavigate } from 'react-router';
import { api, DayPicker, DialogButton, FormDialog, http, Loaded, optionsOf, REQUIRED, type Closable } from '../../kit';
import { t } from './texts';
import { shown, type Pipeline } from './words';

type Props = Closable & { pipeline: Pipeline };
type Params = Record<string, unknown>;

const dateOf = (day: Dayjs): string => day.format('YYYY-MM-DD');

export const usePipelineState = (name: string) =>
  api.useQuery('get', '/v1/pipelines/{name}/state', { params: { path: { name } } });

function ParamField({ name, value }: { name: string; value: unknown }) {
  const item = { name: ['params', name], label: name };
  if (typeof value === 'boolean')
    return (
      <Form.Item {...item} initialValue={value}>
        <Switch />
      </Form.Item>
    );
  if (typeof value === 'number')
    return (
      <Form.Item {...item}>
        <InputNumber placeholder={String(value)} controls={false} />
      </Form.Item>
    );
  // A list or an object is changed in the definition.
  const fixed = typeof value === 'object' && value !== null;
  return (
    <Form.Item {...item}>
      <Input placeholder={value === null ? '' : shown(value)} disabled={fixed} autoComplete="off" />
    </Form.Item>
  );
}

/** A parameter that is left empty keeps the value in force, which its field shows. */
function RunFields({ name }: { name: string }) {
  return (
    <>
      <Loaded query={usePipelineState(name)} rows={1}>
        {({ params }) => (
          <div className="form-grid">
            {Object.entries(params).map(([key, value]) => (
              <ParamField key={key} name={key} value={value} />
            ))}
          </div>
        )}
      </Loaded>
      <Form.Item name="rerun" valuePropName="checked">
        <Checkbox>{t('rerun')}</Checkbox>
      </Form.Item>
    </>
  );
}

function RunDialog({ pipeline: { name, schedule, steps }, close }: Props) {
  const navigate = useNavigate();
  async function submit({ dataDate, ...rest }: { dataDate?: Dayjs; params?: Params; rerun?: boolean }): Promise<void> {
    const { data } = await http.POST('/v1/pipelines/{name}/runs', {
      params: { path: { name } },
      body: { ...rest, dataDate: dataDate && dateOf(dataDate) },
    });
    await navigate(`/pipelines/runs/${data!.id}`);
  }
  return (
    <FormDialog
      title={t('runTitle', { name })}
      hint={steps.some(({ campaign }) => campaign) && t('sendsHint')}
      ok={t('run')}
      submit={submit}
      close={close}
    >
      <Form.Item name="dataDate" label={t('dataDate')} rules={schedule ? [] : REQUIRED}>
        <DayPicker style={{ width: '100%' }} placeholder={schedule && t('bySchedule')} />
      </Form.Item>
      <RunFields name={name} />
    </FormDialog>
  );
}

export function RunButton({ pipeline, ...button }: ButtonProps & { pipeline: Pipeline }) {
  return (
    <DialogButton {...button} dialog={(close) => <RunDialog pipeline={pipeline} close={close} />}>
      {t('run')}
    </DialogButton>
  );
}

export function BackfillDialog({ pipeline: { name, schedule }, close }: Props) {
  const { message } = App.useApp();
  async function submit({
    from,
    to,
    ...rest
  }: {
    from: Dayjs;
    to: Dayjs;
    every: 'day' | 'month';
    params?: Params;
    rerun?: boolean;
  }): Promise<void> {
    const { data } = await http.POST('/v1/pipelines/{name}/backfill', {
      params: { path: { name } },
      body: { ...rest, from: dateOf(from), to: dateOf(to) },
    });
    message.success(t('backfilled', { count: data!.items.filter(({ created }) => created).length }));
  }
  return (
    <FormDialog
      title={t('backfillTitle', { name })}
      hint={t('backfillHint')}
      ok={t('backfill')}
      initial={{ every: schedule?.dataDate.endsWith('month') ? 'month' : 'day' }}
      submit={submit}
      close={close}
    >
      <div className="form-grid">
        {(['from', 'to'] as const).map((end) => (
          <Form.Item key={end} name={end} label={t(end)} rules={REQUIRED}>
            <DayPicker />
          </Form.Item>
        ))}
      </div>
      <Form.Item name="every" label={t('every')}>
        <Radio.Group optionType="button" options={optionsOf(['day', 'month'], t)} />
      </Form.Item>
      <RunFields name={name} />
    </FormDialog>
  );
}
