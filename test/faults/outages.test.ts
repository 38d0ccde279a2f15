import { once } from 'node:events';
import net from 'node:net';
import { HOUR_MS } from '../../core/domain/duration';
import { channelWorkflowId } from '../../workflows/contract';
import { sharedServers } from '../support/platform';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

/** Stands before a server, and can make it seem gone, or hung. */
async function startProxy({ hostname, port }: URL) {
  const sockets = new Set<net.Socket>();
  let mode: 'up' | 'gone' | 'hung' = 'up';
  const server = net.createServer({ noDelay: true }, (near) => {
    if (mode === 'gone') return void near.destroy();
    const far = net.connect({ host: hostname, port: Number(port), noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => mode === 'up' && to.write(bytes));
      from.on('error', () => {}).on('close', () => [sockets.delete(from), to.destroy()]);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    close: () => server.close(),
    become(next: typeof mode) {
      mode = next;
      if (next !== 'hung') for (const socket of sockets) socket.destroy();
    },
  };
}

let scenario: Scenario;
let carrier: TestChannel;
let category: string;
let database: Awaited<ReturnType<typeof startProxy>>;
let temporal: typeof database;

beforeAll(async () => {
  const servers = await sharedServers();
  const url = new URL(servers.DATABASE_URL);
  database = await startProxy(url);
  temporal = await startProxy(new URL(`grpc://${servers.TEMPORAL_ADDRESS}`));
  url.host = database.host;
  scenario = await startScenario({ env: { ...servers, DATABASE_URL: url.href, TEMPORAL_ADDRESS: temporal.host } });
  carrier = await scenario.addChannel();
  category = await scenario.addCategory();
});
afterAll(async () => {
  await scenario?.stop();
  for (const proxy of [database, temporal]) proxy?.close();
});

test.each(['gone', 'hung'] as const)('with the database %s, intake gives 503 and receipts wait', async (mode) => {
  const { platform } = scenario;
  const pids = platform.running().pids;
  carrier.holdReceipts();
  const earlier = await scenario.send({ category });
  await scenario.untilMessage(earlier.id, { attempts: [{ parts: [{ state: 'accepted' }] }] });

  database.become(mode);
  const acknowledged = carrier.counters.receiptsAcknowledged;
  carrier.releaseReceipts();
  const message = { to: scenario.number(), category, text: 'Power is back', reference: mode };
  const [refusal, ready] = await Promise.all([
    platform.request('POST', '/v1/messages', message),
    platform.request('GET', '/readyz'),
  ]);
  const acknowledgedMeanwhile = carrier.counters.receiptsAcknowledged - acknowledged;
  database.become('up');
  expect(refusal.body).toMatchObject({ status: 503, code: 'database_unavailable' });
  expect([refusal.headers.get('retry-after'), ready.status, acknowledgedMeanwhile]).toEqual(['1', 503, 0]);

  const { id } = await until('intake to recover', () => platform.call('POST', '/v1/messages', message));
  await Promise.all([scenario.untilStatus(id, 'delivered'), scenario.untilStatus(earlier.id, 'delivered')]);
  expect([carrier.handset(message.to).length, carrier.handset(earlier.to).length]).toEqual([1, 1]);
  expect(platform.running().pids).toEqual(pids);
});

test('a gateway that has lost the database offers its channels to others, and goes on if none takes them', async () => {
  const workflow = scenario.platform.temporal().workflow.getHandle(channelWorkflowId(carrier.name));
  const activity = async () => (await workflow.describe()).raw.pendingActivities![0];
  const { attempt } = await until("the channel's activity", activity);
  const { binds } = carrier.counters;
  database.become('gone');
  await until('the channel to be offered', async () => {
    const now = await activity();
    return now.attempt! > attempt! && now.lastFailure?.message?.includes('cannot reach the database');
  }).finally(() => database.become('up'));

  const { id } = await until('intake to recover', () => scenario.send({ category }));
  await scenario.untilStatus(id, 'delivered');
  expect(carrier.counters.binds).toBe(binds);
});

test('with Temporal gone, intake, cancelling and sending carry on, and workflows catch up afterwards', async () => {
  const { platform } = scenario;
  const backlog = async () => (await platform.call('GET', '/v1/system')).workflowBacklog;
  const waiting = await scenario.send({ category, sendAt: new Date(Date.now() + HOUR_MS).toISOString() });
  await until('every workflow to start', async () => (await backlog()) === 0);

  temporal.become('gone');
  const own = await scenario.addCategory();
  const failing = await scenario.send({ category: own, script: [{ delivery: 'failed' }] });
  const sent = await scenario.sendMany(20, { category: own });
  await scenario.untilCounts({ delivered: 20, scheduled: 1 }, own);
  expect((await platform.call('POST', `/v1/messages/${waiting.id}/cancel`)).status).toBe('canceled');
  expect(await backlog()).toBe(21);

  temporal.become('up');
  await until('the backlog to clear', async () => (await backlog()) === 0);
  const statusOf = async ({ id }) => (await (await scenario.workflow(id)).result()).status;
  expect(await Promise.all([waiting, failing, ...sent].map(statusOf))).toEqual([
    'canceled',
    ...Array(21).fill('delivered'),
  ]);
  expect(carrier.handset(failing.to)).toHaveLength(1);
});
