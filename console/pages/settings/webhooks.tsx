import { Button } from 'antd';
import {
  ActionButton,
  api,
  common,
  defineTexts,
  formatCount,
  http,
  IN_ROW,
  optionsOf,
  PagedTable,
  StatusTag,
  useFilters,
  type Item,
} from '../../kit';
import { Duration } from './controls';
import { AddButton, EditAndRemove, Editor, named } from './editor';
import { field, number, oneOf, say, someOf, text, type Option, type Section } from './fields';
import { actionsColumn, column, listed, muted, Named, Panel, useNames, useReveal } from './parts';
import { WebhookLog } from './webhook-log';

type Webhook = Item<'/v1/webhooks'>;

const eventText = defineTexts<Webhook['events'][number]>({
  'message.status': ['Statuses', '短信状态'],
  'message.received': ['Texts from customers', '上行短信'],
  alert: ['Alerts', '告警'],
});
const EVENTS = optionsOf(['message.status', 'message.received', 'alert'], eventText);
const ALL = say('All', '全部');

const sectionsWith = (clients: Option[]): Section[] => [
  {
    fields: [
      field('client', say('Only for the client', '仅限接入方'), oneOf(clients, ALL)),
      field('url', say('Address', '回调地址'), text('https://'), { required: true, wide: true }),
      field('events', say('Events', '事件'), someOf(EVENTS, ALL), { wide: true }),
      field('batchSize', say('Most events at once', '每批最多事件数'), number(1000)),
      field('timeout', say('Time to answer', '应答超时'), <Duration usual="15s" />),
    ],
  },
];

export function Webhooks() {
  const query = api.useQuery('get', '/v1/webhooks', {}, { refetchInterval: 3000 });
  const clients = useNames('clients');
  const [{ log }, setFilters] = useFilters(['log', 'outcome']);
  const reveal = useReveal();
  const showSecret = (name: string, reply: unknown) =>
    reveal(
      say(`The secret of ${name}`, `${name} 的签名密钥`),
      (reply as { secret: string }).secret,
      say("Its receiver checks each delivery's signature with this.", '接收方用它校验每次推送的签名，请立即复制。'),
    );
  const adding = say('Add a webhook', '添加回调');
  const columns = [
    column<Webhook>(common('name'), ({ name, url }) => <Named name={name} note={url} />),
    column<Webhook>(common('status'), ({ failures, lastError }) => (
      <>
        <StatusTag tone={failures ? 'bad' : 'good'}>
          {failures ? say('Failing', '推送失败') : say('Working', '正常')}
        </StatusTag>
        {failures > 0 && <div className="note">{lastError}</div>}
      </>
    )),
    column<Webhook>(say('Events', '事件'), ({ events }) =>
      listed(events.length < EVENTS.length ? events.map((one) => eventText(one)) : [], ALL),
    ),
    column<Webhook>(say('Client', '接入方'), ({ client }) => client ?? muted(ALL)),
    column<Webhook>(say('Behind', '积压'), ({ behind }) => formatCount(behind), { align: 'right' }),
    actionsColumn<Webhook>(({ name, behind }) => (
      <>
        <Button {...IN_ROW} onClick={() => setFilters({ log: name })}>
          {say('Log', '日志')}
        </Button>
        <ActionButton
          {...IN_ROW}
          run={async () =>
            showSecret(name, (await http.POST('/v1/webhooks/{name}/rotate', { ...named(name), body: {} })).data)
          }
          confirm={{
            title: say(`Give ${name} a new secret?`, `更换 ${name} 的签名密钥？`),
            detail: say('The old one signs too for 24 hours.', '旧密钥在 24 小时内仍同时签名。'),
          }}
        >
          {say('New secret', '换密钥')}
        </ActionButton>
        <EditAndRemove
          kind="webhooks"
          name={name}
          detail={say(
            `Up to ${formatCount(behind)} waiting events will never be delivered to it.`,
            `最多 ${formatCount(behind)} 个待推送事件将不再推送。`,
          )}
        />
      </>
    )),
  ];
  return (
    <Panel
      hint={say(
        'A webhook is sent events in order, and retried until it takes them.',
        '回调按顺序推送事件，失败后持续重试。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable query={query} rowKey="name" columns={columns} empty={say('No webhooks yet', '还没有回调')} />
      <Editor kind="webhooks" adding={adding} sections={() => sectionsWith(clients)} onAdded={showSecret} />
      {log && <WebhookLog name={log} />}
    </Panel>
  );
}
