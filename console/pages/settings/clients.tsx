import { Button, Drawer } from 'antd';
import {
  ActionButton,
  api,
  Can,
  common,
  countUnfinished,
  formatCount,
  http,
  IN_ROW,
  PagedTable,
  Time,
  useFilters,
  type Item,
} from '../../kit';
import { AdminKeys } from './admin-keys';
import { AddButton, EditAndRemove, Editor, named } from './editor';
import { field, list, number, say, someOf, text, toggle, type Option, type Section } from './fields';
import { actionsColumn, column, listed, muted, Named, Panel, useNames, useReveal } from './parts';

type Client = Item<'/v1/clients'>;
type Key = Item<'/v1/clients/{name}/keys'>;

const ANY = say('Any', '不限');
const NO_LIMIT = say('No limit', '不限');

const sectionsWith = (categories: Option[]): Section[] => [
  {
    fields: [
      field('description', say('Description', '说明'), text()),
      field('categories', say('May send in', '可用类别'), someOf(categories, say('None', '无')), { wide: true }),
      field('addresses', say('May call from', '允许的来源地址'), list(ANY), {
        wide: true,
        hint: say('IP addresses, or blocks such as 10.20.0.0/16.', 'IP 地址或网段，如 10.20.0.0/16。'),
      }),
      field('ratePerSecond', say('Messages a second', '速率上限（条/秒）'), number(NO_LIMIT)),
      field('dailyQuota', say('Messages a day', '每日配额（条）'), number(NO_LIMIT)),
      field('subscriptions', say('May manage subscriptions', '可管理订阅和户号绑定'), toggle, {
        wide: true,
        hint: say(
          'It can then bind any number to any account, and that number can ask for its bills.',
          '开启后可将任意号码绑定到任意户号，该号码即可查询此户的账单。',
        ),
      }),
    ],
  },
];

function Keys({ name, onClose }: { name: string; onClose: () => void }) {
  const query = api.useQuery('get', '/v1/clients/{name}/keys', named(name));
  const reveal = useReveal();
  async function make(): Promise<void> {
    const { data } = await http.POST('/v1/clients/{name}/keys', named(name));
    reveal(say(`A new key for ${name}`, `${name} 的新密钥`), data!.key);
  }
  const columns = [
    column<Key>(say('Key', '密钥'), ({ hint }) => <span className="mono">prk_…{hint}</span>),
    column<Key>(say('Made', '创建时间'), ({ createdAt }) => <Time at={createdAt} />),
    actionsColumn<Key>(({ id, hint }) => (
      <ActionButton
        {...IN_ROW}
        danger
        run={() => http.DELETE('/v1/clients/{name}/keys/{id}', { params: { path: { name, id } } })}
        confirm={{
          title: say(`Revoke the key …${hint}?`, `吊销密钥 …${hint}？`),
          detail: say(
            'It stops working at once. Messages already accepted are still sent.',
            '密钥立即失效；已受理的短信照常发送。',
          ),
        }}
      >
        {say('Revoke', '吊销')}
      </ActionButton>
    )),
  ];
  return (
    <Drawer open size={560} title={say(`Keys of ${name}`, `${name} 的密钥`)} onClose={onClose}>
      <Panel
        hint={say('Keys overlap, so a client can change over without a gap.', '多个密钥可同时有效，便于无中断更换。')}
        action={
          <ActionButton type="primary" run={make}>
            {say('Make a key', '生成密钥')}
          </ActionButton>
        }
      >
        <PagedTable
          query={query}
          rowKey="id"
          columns={columns}
          empty={say('It needs a key to send', '生成密钥后才能发送短信')}
        />
      </Panel>
    </Drawer>
  );
}

export function Clients() {
  const query = api.useQuery('get', '/v1/clients');
  const categories = useNames('categories');
  const [{ keys }, setFilters] = useFilters(['keys']);
  const adding = say('Add a client', '添加接入方');
  const columns = [
    column<Client>(common('name'), ({ name, description }) => <Named name={name} note={description} />),
    column<Client>(say('May send in', '可用类别'), (client) => listed(client.categories, say('None', '无'))),
    column<Client>(say('From', '来源地址'), ({ addresses }) => listed(addresses, ANY)),
    column<Client>(say('A second', '条/秒'), ({ ratePerSecond }) => ratePerSecond ?? muted(NO_LIMIT), {
      align: 'right',
    }),
    column<Client>(
      say('Today / quota', '今日 / 配额'),
      ({ spentToday = 0, dailyQuota }) =>
        dailyQuota === undefined ? muted(NO_LIMIT) : `${formatCount(spentToday)} / ${formatCount(dailyQuota)}`,
      { align: 'right' },
    ),
    actionsColumn<Client>(({ name }) => (
      <Can role="admin">
        <Button {...IN_ROW} onClick={() => setFilters({ keys: name })}>
          {say('Keys', '密钥')}
        </Button>
        <EditAndRemove
          kind="clients"
          name={name}
          count={() => countUnfinished({ client: name })}
          detail={say(
            'Its keys stop working at once. Its messages are still sent, but it can no longer follow or cancel them.',
            '其密钥立即失效；未结束的短信照常发送，但它无法再查询或取消。',
          )}
        />
      </Can>
    )),
  ];
  return (
    <>
      <Panel
        title={say('Clients', '接入方')}
        hint={say(
          'A client is a business system. It sees only its own messages.',
          '接入方是调用接口的业务系统，只能看到自己的短信。',
        )}
        action={<AddButton>{adding}</AddButton>}
      >
        <PagedTable query={query} rowKey="name" columns={columns} empty={say('No clients yet', '还没有接入方')} />
        <Editor kind="clients" adding={adding} least={{ categories: [] }} sections={() => sectionsWith(categories)} />
      </Panel>
      <Can role="admin">
        <AdminKeys />
        {keys && <Keys name={keys} onClose={() => setFilters({ keys: undefined })} />}
      </Can>
    </>
  );
}
