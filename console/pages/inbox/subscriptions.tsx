import { Card, Checkbox, Form, Input } from 'antd';
import {
  ActionButton,
  api,
  common,
  countUnsent,
  DialogButton,
  FormDialog,
  formatPhone,
  http,
  ImportDialog,
  NameSelect,
  NumberField,
  NumberLink,
  PagedTable,
  REQUIRED,
  StatusTag,
  Time,
  Toolbar,
  useCategoryName,
  type Body,
  type Closable,
  type Item,
  type Query,
} from '../../kit';
import { CustomerFilters, EvidenceField, useCustomerQuery } from './fields';
import { t } from './texts';

const categoryField = (
  <Form.Item name="category" label={common('category')} rules={REQUIRED}>
    <NameSelect of="category" />
  </Form.Item>
);

function BindDialog({ number, close }: Closable & { number?: string }) {
  return (
    <FormDialog
      title={t('bind')}
      hint={t('bindHint')}
      done={common('saved')}
      close={close}
      submit={(body: Body<'/v1/subscriptions'>) => http.POST('/v1/subscriptions', { body })}
    >
      <NumberField number={number} />
      <Form.Item name="account" label={t('account')}>
        <Input placeholder={t('noAccount')} autoComplete="off" />
      </Form.Item>
      {categoryField}
      <EvidenceField />
    </FormDialog>
  );
}

function FileDialog({ close }: Closable) {
  return (
    <ImportDialog
      title={t('import')}
      hint={t('importHint')}
      close={close}
      send={(file, query: Query<'/v1/subscriptions/import', 'post'>) =>
        http.POST('/v1/subscriptions/import', { params: { query }, ...file })
      }
      summary={({ accepted, added }) => t('imported', { accepted, added })}
    >
      {categoryField}
      <div className="form-grid">
        {(['phoneColumn', 'accountColumn'] as const).map((name) => (
          <Form.Item key={name} name={name} label={t(name)}>
            <Input placeholder={t('byName')} />
          </Form.Item>
        ))}
      </div>
      <EvidenceField />
      <Form.Item name="withoutAccounts" valuePropName="checked">
        <Checkbox>{t('withoutAccounts')}</Checkbox>
      </Form.Item>
    </ImportDialog>
  );
}

function Unbind({ number, category, binds, ...subscription }: Item<'/v1/subscriptions'>) {
  const account = subscription.account ?? undefined;
  const categories = api.useQuery('get', '/v1/categories', {}, { staleTime: 60_000 }).data?.items;
  // Any other category's messages go with or without a subscription.
  const required = categories?.some(({ name, requireSubscription }) => name === category && requireSubscription);
  const count = required ? () => countUnsent({ to: number, account, category }) : 0;
  return (
    <ActionButton
      danger
      type="link"
      size="small"
      done={common('done')}
      confirm={{ title: t('unbindTitle', { number: formatPhone(number) }), detail: binds && t('unbindDetail'), count }}
      run={() => http.DELETE('/v1/subscriptions', { params: { query: { number, account, category } } })}
    >
      {t(binds ? 'unbind' : 'unsubscribe')}
    </ActionButton>
  );
}

export function Subscriptions() {
  const { query, filtered } = useCustomerQuery();
  const categoryName = useCategoryName();
  const actions = (
    <>
      <DialogButton dialog={(close) => <FileDialog close={close} />}>{t('import')}</DialogButton>
      <DialogButton type="primary" dialog={(close) => <BindDialog number={query.number} close={close} />}>
        {t('bind')}
      </DialogButton>
    </>
  );
  return (
    <Card className="flush">
      <Toolbar actions={actions}>
        <CustomerFilters />
      </Toolbar>
      <PagedTable
        query={api.useQuery('get', '/v1/subscriptions', { params: { query } })}
        rowKey="id"
        empty={t(filtered ? 'noMatch' : 'noSubscriptions')}
        columns={[
          { title: common('number'), render: (_, { number }) => <NumberLink number={number} /> },
          { title: t('account'), render: (_, { account }) => account ?? '–' },
          { title: common('category'), render: (_, { category }) => categoryName(category) },
          {
            title: common('status'),
            render: (_, { binds, stopped }) => (
              <span className="row">
                <StatusTag tone={binds ? 'good' : 'busy'}>{t(binds ? 'isBound' : 'isSubscribed')}</StatusTag>
                {stopped && <StatusTag tone="warn">{t('isStopped')}</StatusTag>}
              </span>
            ),
          },
          { title: t('since'), render: (_, { since }) => <Time at={since} /> },
          { align: 'right', render: (_, subscription) => <Unbind {...subscription} /> },
        ]}
      />
    </Card>
  );
}
