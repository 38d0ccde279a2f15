import { Checkbox, Form, Input, InputNumber, Radio, Select } from 'antd';
import { Fragment } from 'react';
import {
  common,
  defineTexts,
  FormDialog,
  http,
  NameSelect,
  optionsOf,
  REQUIRED,
  type Closable,
  type Item,
} from '../../kit';
import { StoppableSelect } from './fields';
import { actionText, STOCK_TEXTS, t } from './texts';

type Rule = Item<'/v1/keywords'>;

const ACTIONS: Rule['action'][] = ['reply', 'query', 'forward', 'subscribe', 'unsubscribe'];

export const takesAccounts = (action: Rule['action']): boolean => action !== 'reply' && action !== 'unsubscribe';

const wordList = <Select mode="tags" open={false} suffixIcon={null} tokenSeparators={[',', '，']} />;

/** Only the fields of the chosen action are drawn, and so only those are sent. */
function ActionFields() {
  const action = Form.useWatch<Rule['action'] | undefined>('action');
  if (!action) return null;
  return (
    <>
      {action === 'query' && (
        <>
          <Form.Item name="source" label={t('source')} rules={REQUIRED}>
            <NameSelect of="source" />
          </Form.Item>
          <Form.Item name="sql" label="SQL" rules={REQUIRED} extra={t('sqlHint')}>
            <Input.TextArea className="mono" rows={3} spellCheck={false} />
          </Form.Item>
        </>
      )}
      {action.endsWith('subscribe') && (
        <Form.Item name="category" label={common('category')} rules={REQUIRED}>
          <StoppableSelect />
        </Form.Item>
      )}
      {action !== 'forward' && (
        <Form.Item name="text" label={t('reply')} extra={t('replyHint')}>
          <Input.TextArea rows={2} />
        </Form.Item>
      )}
      <div className="form-grid">
        {action === 'forward' ? (
          <>
            <Form.Item name="url" label={t('url')} rules={REQUIRED}>
              <Input placeholder="https://" />
            </Form.Item>
            <Form.Item name="password" label={t('token')}>
              <Input.Password autoComplete="new-password" placeholder={t('kept')} />
            </Form.Item>
          </>
        ) : (
          <Form.Item name="template" label={t('template')}>
            <NameSelect of="template" allowClear />
          </Form.Item>
        )}
        {action === 'query' && (
          <Form.Item name="notFound" label={t('notFound')}>
            <Input />
          </Form.Item>
        )}
        {(action === 'query' || action === 'forward') && (
          <Form.Item name="deadline" label={t('deadline')}>
            <Input placeholder="10s" />
          </Form.Item>
        )}
        <Form.Item name="arguments" label={t('arguments')} tooltip={t('argumentsHint')}>
          {wordList}
        </Form.Item>
        <Form.Item name="client" label={t('client')}>
          <NameSelect of="client" allowClear />
        </Form.Item>
      </div>
      {takesAccounts(action) && (
        <Form.Item name="public" valuePropName="checked">
          <Checkbox>{t('public')}</Checkbox>
        </Form.Item>
      )}
    </>
  );
}

export function RuleDialog({ rule, taken = [], close }: Closable & { rule?: Rule; taken?: string[] }) {
  const submit = ({ name, ...body }: Rule) => http.PUT('/v1/keywords/{name}', { params: { path: { name } }, body });
  const isFree = {
    validator: (_: unknown, name: string) =>
      taken.includes(name) ? Promise.reject(new Error(t('nameTaken'))) : Promise.resolve(),
  };
  return (
    <FormDialog
      width={720}
      title={rule ? t('rule', { name: rule.name }) : t('addRule')}
      done={common('saved')}
      initial={rule ?? { action: 'reply' }}
      submit={submit}
      close={close}
    >
      <div className="form-grid">
        <Form.Item name="name" label={common('name')} rules={[...REQUIRED, isFree]} hidden={!!rule}>
          <Input autoFocus autoComplete="off" />
        </Form.Item>
        <Form.Item name="words" label={t('words')} rules={REQUIRED} tooltip={t('wordsHint')}>
          {wordList}
        </Form.Item>
        <Form.Item name="description" label={t('description')}>
          <Input autoComplete="off" />
        </Form.Item>
      </div>
      <Form.Item name="action" label={t('action')}>
        <Radio.Group optionType="button" options={optionsOf(ACTIONS, actionText)} />
      </Form.Item>
      <ActionFields />
    </FormDialog>
  );
}

type GeneralRules = Item<'/v1/inbound-rules'>;

const stockText = defineTexts<keyof GeneralRules['texts']>(STOCK_TEXTS);

export function GeneralRulesDialog({ rules, close }: Closable & { rules?: GeneralRules }) {
  const submit = (body: Omit<GeneralRules, 'name'>) =>
    http.PUT('/v1/inbound-rules/{name}', { params: { path: { name: 'default' } }, body });
  return (
    <FormDialog
      width={780}
      title={t('generalRules')}
      done={common('saved')}
      initial={rules}
      submit={submit}
      close={close}
    >
      <div className="form-grid wide">
        {(Object.keys(STOCK_TEXTS) as (keyof typeof STOCK_TEXTS)[]).map((name) => (
          <Form.Item key={name} name={['texts', name]} label={stockText(name)}>
            <Input.TextArea rows={2} />
          </Form.Item>
        ))}
      </div>
      <div className="form-grid">
        <Form.Item name="category" label={common('category')}>
          <NameSelect of="category" />
        </Form.Item>
        {(['signature', 'deadline', 'joinWithin', 'repeatWithin'] as const).map((name) => (
          <Form.Item key={name} name={name} label={t(name)}>
            <Input />
          </Form.Item>
        ))}
      </div>
      <div className="form-grid wide">
        {(['replyLimit', 'helpLimit'] as const).map((name) => (
          <Fragment key={name}>
            <Form.Item name={[name, 'max']} label={t(name)}>
              <InputNumber min={0} />
            </Form.Item>
            <Form.Item name={[name, 'per']} label={t('per')}>
              <Input />
            </Form.Item>
          </Fragment>
        ))}
      </div>
    </FormDialog>
  );
}
