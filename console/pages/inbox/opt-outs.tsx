import { Card, Form } from 'antd';
import {
  api,
  common,
  countUnsent,
  DialogButton,
  FormDialog,
  formatPhone,
  http,
  keyed,
  NumberField,
  NumberLink,
  PagedTable,
  SearchFilter,
  Toolbar,
  useCategoryName,
  useConfirm,
  useCursor,
  useFilters,
  type Closable,
  type Item,
} from '../../kit';
import { EvidenceField, StoppableSelect, useStoppable } from './fields';
import { t } from './texts';

interface Change {
  number: string;
  category?: string;
  evidence?: string;
}

const scopeFields = (
  <>
    <Form.Item name="category" label={common('category')}>
      <StoppableSelect allowClear placeholder={t('everything')} />
    </Form.Item>
    <EvidenceField />
  </>
);

function OptOutDialog({ number, close }: Closable & { number?: string }) {
  const ask = useConfirm();
  const stoppable = useStoppable();
  async function submit({ number, ...query }: Change): Promise<unknown> {
    const path = { number };
    // Read first, so that a mistyped number is refused under its field.
    await http.GET('/v1/opt-outs/{number}', { params: { path } });
    const counts = await Promise.all(
      (query.category ? [query.category] : stoppable).map((category) => countUnsent({ to: number, category })),
    );
    const question = {
      title: t('optOutTitle', { number }),
      count: counts.reduce((sum, one) => sum + one, 0),
      ok: t('optOutOk'),
    };
    return (await ask(question)) && http.PUT('/v1/opt-outs/{number}', { params: { path, query } });
  }
  return (
    <FormDialog title={t('optOut')} hint={t('optOutHint')} ok={t('optOutOk')} submit={submit} close={close}>
      <NumberField number={number} />
      {scopeFields}
    </FormDialog>
  );
}

function OptInDialog({ number, close }: Closable & { number: string }) {
  const submit = (query: Omit<Change, 'number'>) =>
    http.DELETE('/v1/opt-outs/{number}', { params: { path: { number }, query } });
  return (
    <FormDialog
      title={`${t('optIn')} · ${formatPhone(number)}`}
      hint={t('optInHint')}
      ok={t('optIn')}
      done={common('done')}
      submit={submit}
      close={close}
    >
      {scopeFields}
    </FormDialog>
  );
}

function Scope({ stopped, categories }: Item<'/v1/opt-outs'>) {
  const categoryName = useCategoryName();
  const names = Object.keys(categories)
    .filter((name) => categories[name]?.stopped !== stopped)
    .map(categoryName)
    .join(', ');
  if (!stopped) return names;
  return (
    <>
      {t('everything')} {names && <span className="muted">· {t('except', { names })}</span>}
    </>
  );
}

export function OptOuts() {
  const [{ number }] = useFilters(['number']);
  const query = api.useQuery('get', '/v1/opt-outs', { params: { query: { number, cursor: useCursor(), limit: 20 } } });
  return (
    <Card className="flush">
      <Toolbar
        actions={
          <DialogButton type="primary" dialog={(close) => <OptOutDialog number={number} close={close} />}>
            {t('optOut')}
          </DialogButton>
        }
      >
        <SearchFilter name="number" label={common('number')} width={170} />
      </Toolbar>
      <PagedTable
        query={keyed(query)}
        empty={t(number ? 'noMatch' : 'noOptOuts')}
        columns={[
          {
            title: common('number'),
            width: 200,
            render: (_, row) => <NumberLink number={row.number} to="/inbox/consents" />,
          },
          { title: t('stoppedOf'), render: (_, { key: _key, ...row }) => <Scope {...row} /> },
          {
            align: 'right',
            render: (_, row) => (
              <DialogButton
                type="link"
                size="small"
                dialog={(close) => <OptInDialog number={row.number} close={close} />}
              >
                {t('optIn')}
              </DialogButton>
            ),
          },
        ]}
      />
    </Card>
  );
}
