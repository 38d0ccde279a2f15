// The fields of a pipeline's definition. Each shows what the API has refused it for.
import { Checkbox, Form, Input, InputNumber, Select } from 'antd';
import { createContext, use, type ReactNode } from 'react';
import { api, inOwnWords, NameSelect, optionsOf } from '../../kit';
import { editorText as t } from './texts';
import { dateRuleText, KINDS, kindText, type Kind } from './words';

export interface Fault {
  field: string;
  message: string;
}

export const Faults = createContext<Fault[]>([]);

type Key = Parameters<typeof t>[0];

interface FieldProps {
  /** Its path's last part names its label, unless `label` does. */
  name: (string | number)[];
  label?: Key;
  wide?: boolean;
  hint?: string;
  children?: ReactNode;
}

function useFault(name: FieldProps['name']) {
  const help = use(Faults).find(({ field }) => field === name.join('.'))?.message;
  return help ? { help: inOwnWords(help), validateStatus: 'error' as const } : {};
}

function Field({ name, label = name.at(-1) as Key, wide, hint, children }: FieldProps) {
  return (
    <Form.Item name={name} label={t(label)} className={wide ? 'whole' : undefined} {...useFault(name)}>
      {children ?? <Input placeholder={hint} autoComplete="off" />}
    </Form.Item>
  );
}

function Flag({ name }: Pick<FieldProps, 'name'>) {
  return (
    <Form.Item name={name} valuePropName="checked" {...useFault(name)}>
      <Checkbox>{t(name.at(-1) as Key)}</Checkbox>
    </Form.Item>
  );
}

const code = (minRows: number) => (
  <Input.TextArea className="mono" spellCheck={false} autoSize={{ minRows, maxRows: 16 }} />
);
const count = <InputNumber min={0} precision={0} />;

export function GeneralFields({ isNew }: { isNew: boolean }) {
  return (
    <div className="form-grid">
      {isNew && <Field name={['name']} wide />}
      <Field name={['description']} wide />
      <Field name={['source']}>
        <NameSelect of="source" allowClear />
      </Field>
      <Field name={['password']}>
        <Input.Password autoComplete="new-password" placeholder={isNew ? '' : t('kept')} />
      </Field>
      <Field name={['params']} wide>
        {code(2)}
      </Field>
    </div>
  );
}

export function TriggerFields({ name }: { name?: string }) {
  const scheduled = Form.useWatch<string | undefined>(['schedule', 'cron']);
  const namesOf = (items: { name: string }[] = []) => items.map((one) => ({ value: one.name }));
  const others = api.useQuery('get', '/v1/pipelines').data?.items.filter((one) => one.name !== name);
  const clients = api.useQuery('get', '/v1/clients').data?.items;
  return (
    <>
      <div className="form-grid">
        <Field name={['schedule', 'cron']} hint={t('noCron')} />
        {scheduled && (
          <>
            <Field name={['schedule', 'dataDate']}>
              <Select options={optionsOf(['today', 'yesterday', 'this-month', 'last-month'], dateRuleText)} />
            </Field>
            <Field name={['schedule', 'catchUp']} hint="6h" />
            <Field name={['schedule', 'finishWithin']} hint="24h" />
          </>
        )}
        <Field name={['after']}>
          <Select mode="multiple" options={namesOf(others)} />
        </Field>
        <Field name={['on']}>
          <Select mode="tags" open={false} suffixIcon={null} tokenSeparators={[',', ' ']} />
        </Field>
        {!!Form.useWatch<string[] | undefined>('on')?.length && (
          <Field name={['clients']}>
            <Select mode="multiple" options={namesOf(clients)} />
          </Field>
        )}
      </div>
      <div className="row flags">
        {scheduled && <Flag name={['schedule', 'requirePrevious']} />}
        <Flag name={['allowOverlap']} />
      </div>
    </>
  );
}

export function StepFields({ place, kind }: { place: number; kind?: Kind }) {
  const at = (...path: string[]) => ['steps', place, ...path];
  const isFed = kind === 'wait' || kind === 'campaign';
  return (
    <>
      <div className="form-grid">
        <Field name={at('name')} />
        <Field name={at('stage')}>{count}</Field>
        <Field name={at('kind')}>
          <Select options={optionsOf(KINDS, kindText)} />
        </Field>
        <Field name={at('source')}>
          <NameSelect of="source" allowClear placeholder={t('ownSource')} />
        </Field>
        {kind === 'call' && <Field name={at('call')} wide hint="billing.compute_bills" />}
        {kind === 'sql' && (
          <Field name={at('sql')} wide>
            {code(3)}
          </Field>
        )}
        {kind === 'http' && <Field name={at('http')} wide hint="https://" />}
        {isFed ? (
          <>
            <Field name={at(kind, 'query')} wide>
              {code(2)}
            </Field>
            <Field name={at(kind, 'http')} label="orHttp" wide hint="https://" />
          </>
        ) : (
          <>
            <Field name={at('forEach')} wide>
              {code(1)}
            </Field>
            <Field name={at('parallel')}>
              <InputNumber min={1} precision={0} placeholder="4" />
            </Field>
          </>
        )}
        {kind === 'wait' && (
          <>
            <Field name={at(kind, 'every')} hint="1m" />
            <Field name={at(kind, 'deadline')} hint="12h" />
          </>
        )}
        {kind === 'campaign' && (
          <>
            <Field name={at(kind, 'text')} wide>
              <Input.TextArea autoSize={{ minRows: 2 }} />
            </Field>
            <Field name={at(kind, 'template')}>
              <NameSelect of="template" allowClear />
            </Field>
            <Field name={at(kind, 'category')}>
              <NameSelect of="category" />
            </Field>
            <Field name={at(kind, 'key')} />
            <Field name={at(kind, 'phoneColumn')} />
            <Field name={at(kind, 'accountColumn')} />
            <Field name={at(kind, 'rows', 'min')}>{count}</Field>
            <Field name={at(kind, 'rows', 'max')}>{count}</Field>
            <Field name={at(kind, 'staleAfter')} hint="24h" />
          </>
        )}
        <Field name={at('timeout')} hint="1h" />
        <Field name={at('retries')}>{count}</Field>
        <Field name={at('retryDelay')} hint="10s" />
      </div>
      <div className="row flags">
        <Flag name={at('serial')} />
        {(kind === 'call' || kind === 'sql') && <Flag name={at('commitsItself')} />}
        <Flag name={at('disabled')} />
      </div>
    </>
  );
}
