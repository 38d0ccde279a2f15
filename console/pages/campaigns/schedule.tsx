import { Button, Form, InputNumber } from 'antd';
import {
  common,
  DialogButton,
  FormDialog,
  formatDuration,
  formatTime,
  http,
  InstantPicker,
  useAction,
  useConfirm,
  wallClock,
} from '../../kit';
import { at, type Props } from './shared';
import { t, type Campaign } from './texts';

type Fields = Pick<Campaign, 'sendAt' | 'ratePerSecond'>;

async function saveSchedule(campaign: Campaign, fields: Fields): Promise<Campaign> {
  const body = { sendAt: fields.sendAt ?? null, ratePerSecond: fields.ratePerSecond ?? null };
  return (await http.POST('/v1/campaigns/{id}/schedule', { ...at(campaign), body })).data!;
}

function ScheduleFields({ campaign }: Props) {
  return (
    <div className="fields">
      <Form.Item name="sendAt" label={t('sendAt')} hidden={campaign.released > 0}>
        <InstantPicker minDate={wallClock().startOf('day')} placeholder={t('atOnce')} />
      </Form.Item>
      <Form.Item name="ratePerSecond" label={t('pace')}>
        <InputNumber min={0.01} placeholder={t('fullSpeed')} style={{ width: '100%' }} />
      </Form.Item>
    </div>
  );
}

export function Start({ campaign }: Props) {
  const [form] = Form.useForm<Fields>();
  const ask = useConfirm();
  const save = useAction(() => saveSchedule(campaign, form.getFieldsValue()), { form, done: common('saved') });
  const start = useAction(
    async (fields: Fields) => {
      const { name, testedAt, revision, recipients } = await saveSchedule(campaign, fields);
      const { samples, opensAt, expectedSeconds } = (await http.GET('/v1/campaigns/{id}/recipients', at(campaign)))
        .data!;
      const facts = [
        opensAt ? t('beginsAt', { time: formatTime(opensAt) }) : t('beginsNow'),
        expectedSeconds === undefined
          ? t('noChannel')
          : t('takes', { time: formatDuration(Math.max(1, expectedSeconds) * 1000) }),
        testedAt ? '' : t('untested'),
      ];
      const detail = (
        <>
          <div className="bubble">{samples[0]?.text}</div>
          <p>{facts.join(' ')}</p>
        </>
      );
      if (await ask({ title: t('startTitle', { name }), count: recipients, detail, ok: t('start'), danger: false }))
        await http.POST('/v1/campaigns/{id}/start', { params: { ...at(campaign).params, query: { revision } } });
    },
    { form },
  );
  const isReady = campaign.recipients > 0 && campaign.waitingFor !== 'approval';
  return (
    <Form name="schedule" layout="vertical" form={form} initialValues={campaign} onFinish={start.mutate}>
      <ScheduleFields campaign={campaign} />
      <div className="row">
        <Button type="primary" htmlType="submit" disabled={!isReady} loading={start.isPending}>
          {t('review')}
        </Button>
        <Button loading={save.isPending} onClick={() => save.mutate()}>
          {t('saveSchedule')}
        </Button>
      </div>
    </Form>
  );
}

export function Reschedule({ campaign }: Props) {
  const submit = (fields: Fields) => saveSchedule(campaign, fields);
  const dialog = (close: () => void) => (
    <FormDialog title={t('reschedule')} initial={campaign} submit={submit} close={close}>
      <ScheduleFields campaign={campaign} />
    </FormDialog>
  );
  return (
    <DialogButton size="small" dialog={dialog}>
      {t('reschedule')}
    </DialogButton>
  );
}
