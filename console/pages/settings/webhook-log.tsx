import { Drawer } from 'antd';
import {
  ActionButton,
  api,
  common,
  defineTexts,
  formatCount,
  formatDuration,
  http,
  IN_ROW,
  optionsOf,
  PagedTable,
  SelectFilter,
  StatusTag,
  Time,
  useCursor,
  useFilters,
  type Item,
} from '../../kit';
import { named } from './editor';
import { say } from './fields';
import { actionsColumn, column, muted, Panel } from './parts';

type Delivery = Item<'/v1/webhooks/{name}/deliveries'>;
type Outcome = Delivery['outcome'];

const TONES = { delivered: 'good', failed: 'bad', expired: 'idle' } as const;
const outcomeText = defineTexts<Outcome>({
  delivered: ['Delivered', '成功'],
  failed: ['Failed', '失败'],
  expired: ['Expired', '已过期'],
});

function Replay({ name, first }: { name: string; first: string }) {
  const after = Number(first) - 1;
  return (
    <ActionButton
      {...IN_ROW}
      run={() => http.POST('/v1/webhooks/{name}/replay', { ...named(name), body: { after: String(after) } })}
      done={say('The replay has begun', '已开始重放')}
      confirm={{
        title: say(`Deliver everything from event ${first} again?`, `从事件 ${first} 起全部重新推送？`),
        detail: say(
          'The receiver gets these events a second time, with the same ids. No customer is texted.',
          '接收方将再次收到这些事件（ID 不变），不会向客户重发短信。',
        ),
      }}
    >
      {say('Replay from here', '从此重放')}
    </ActionButton>
  );
}

export function WebhookLog({ name }: { name: string }) {
  const [{ outcome }, setFilters] = useFilters(['log', 'outcome']);
  const params = { path: { name }, query: { outcome: outcome as Outcome | undefined, cursor: useCursor(), limit: 20 } };
  const query = api.useQuery('get', '/v1/webhooks/{name}/deliveries', { params }, { refetchInterval: 3000 });
  const cursor = Number(
    api.useQuery('get', '/v1/webhooks/{name}', named(name), { refetchInterval: 3000 }).data?.cursor,
  );
  const columns = [
    column<Delivery>(common('time'), ({ at }) => <Time at={at} />),
    column<Delivery>(say('Outcome', '结果'), ({ outcome, status, error }) => (
      <>
        <StatusTag tone={TONES[outcome]}>{outcomeText(outcome)}</StatusTag> {status && muted(`HTTP ${status}`)}
        {error && <div className="note">{error}</div>}
      </>
    )),
    column<Delivery>(say('Events', '事件数'), ({ events }) => (events === undefined ? muted() : formatCount(events)), {
      align: 'right',
    }),
    column<Delivery>(
      say('Took', '耗时'),
      ({ durationMs }) => (durationMs === undefined ? muted() : formatDuration(durationMs)),
      { align: 'right' },
    ),
    // A replay from beyond the cursor would skip the events before it.
    actionsColumn<Delivery>(
      ({ outcome, first }) =>
        outcome === 'delivered' && Number(first) <= cursor && <Replay name={name} first={first} />,
    ),
  ];
  return (
    <Drawer
      open
      size={760}
      title={say(`Deliveries to ${name}`, `${name} 的推送日志`)}
      onClose={() => setFilters({ log: undefined, outcome: undefined })}
    >
      <Panel
        hint={
          <SelectFilter
            name="outcome"
            label={say('Outcome', '结果')}
            options={optionsOf(['delivered', 'failed', 'expired'], outcomeText)}
          />
        }
        action={
          <ActionButton
            run={() => http.POST('/v1/webhooks/{name}/replay', { ...named(name), body: {} })}
            done={say('Trying again', '正在重试')}
          >
            {say('Retry now', '立即重试')}
          </ActionButton>
        }
      >
        <PagedTable query={query} rowKey="id" columns={columns} empty={say('No deliveries', '没有推送记录')} />
      </Panel>
    </Drawer>
  );
}
