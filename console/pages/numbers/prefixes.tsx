import { CloseOutlined } from '@ant-design/icons';
import { Card, Form, Input, Select } from 'antd';
import {
  api,
  Can,
  CARRIERS,
  carrierText,
  common,
  countUnfinished,
  DialogButton,
  FormDialog,
  http,
  Loaded,
  optionsOf,
  REQUIRED,
  Toolbar,
  useAction,
  useConfirm,
  type Closable,
  type Item,
} from '../../kit';
import { t } from './texts';

function PrefixDialog({ close }: Closable) {
  const submit = ({ name, carrier }: Item<'/v1/prefixes'>) =>
    http.PUT('/v1/prefixes/{name}', { params: { path: { name } }, body: { carrier } });
  return (
    <FormDialog title={t('addPrefix')} hint={t('prefixHint')} done={common('saved')} submit={submit} close={close}>
      <Form.Item name="name" label={t('prefix')} rules={REQUIRED}>
        <Input autoFocus inputMode="numeric" placeholder="144" autoComplete="off" />
      </Form.Item>
      <Form.Item name="carrier" label={common('carrier')} rules={REQUIRED}>
        <Select options={optionsOf(CARRIERS, carrierText)} />
      </Form.Item>
    </FormDialog>
  );
}

export function Prefixes() {
  const query = api.useQuery('get', '/v1/prefixes');
  const ask = useConfirm();
  const remove = useAction(async ({ name, carrier }: Item<'/v1/prefixes'>) => {
    const question = { title: t('removePrefix', { name }), detail: t('removePrefixDetail'), ok: common('delete') };
    if (await ask({ ...question, count: await countUnfinished({ carrier }), atMost: true }))
      await http.DELETE('/v1/prefixes/{name}', { params: { path: { name } } });
  });
  return (
    <Card className="flush">
      <Toolbar
        actions={
          <DialogButton type="primary" needs="admin" dialog={(close) => <PrefixDialog close={close} />}>
            {t('addPrefix')}
          </DialogButton>
        }
      >
        <span className="muted">{t('prefixesHint')}</span>
      </Toolbar>
      <Loaded query={query}>
        {({ items }) =>
          CARRIERS.map((carrier) => (
            <section key={carrier} className="prefixes">
              <h2>{carrierText(carrier)}</h2>
              <ul className="row">
                {items
                  .filter((prefix) => prefix.carrier === carrier)
                  .map(({ name }) => name)
                  .sort()
                  .map((name) => (
                    <li key={name}>
                      {name}
                      <Can role="admin">
                        <button
                          aria-label={t('removePrefix', { name })}
                          onClick={() => remove.mutate({ name, carrier })}
                        >
                          <CloseOutlined aria-hidden />
                        </button>
                      </Can>
                    </li>
                  ))}
              </ul>
            </section>
          ))
        }
      </Loaded>
    </Card>
  );
}
