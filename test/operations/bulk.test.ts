import { DAY_MS } from '../../core/domain/duration';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

let s: Scenario;
let carrier: TestChannel;
beforeAll(async () => {
  s = await startScenario();
  carrier = await s.addChannel();
});
afterAll(() => s?.stop());

const act = async (action: string, body: object) =>
  (await s.platform.call('POST', `/v1/messages/${action}`, body)).count;
const addCategory = (settings = {}) => s.addCategory({ channels: [carrier.name], ...settings });
const tomorrow = () => new Date(Date.now() + DAY_MS).toISOString();

test("a payment cancels that account's pending reminder, after a count that changes nothing", async () => {
  const [arrears, other] = [await addCategory(), await addCategory()];
  const old = await s.send({ category: arrears, account: 'A1' });
  await s.untilStatus(old.id, 'delivered');
  const pending = await s.send({ category: arrears, account: 'A1', sendAt: tomorrow() });
  const neighbour = await s.send({ category: arrears, account: 'A2', sendAt: tomorrow() });
  const outage = await s.send({ category: other, account: 'A1', sendAt: tomorrow() });
  const workflow = await s.workflow(pending.id);

  const filter = { account: 'A1', category: arrears };
  expect(await act('cancel', { ...filter, dryRun: true })).toBe(1);
  expect((await s.read(pending.id)).status).toBe('scheduled');
  expect(await act('cancel', { ...filter, to: pending.to })).toBe(1);
  expect(await act('cancel', filter)).toBe(0);

  const statuses = await Promise.all(
    [old, pending, neighbour, outage].map(async ({ id }) => (await s.read(id)).status),
  );
  expect(statuses).toEqual(['delivered', 'canceled', 'scheduled', 'scheduled']);
  expect(await workflow.result()).toMatchObject({ status: 'canceled', reason: 'requested' });
  expect(
    await s.sql('SELECT actor, action, after FROM audit_log WHERE action LIKE $1 ORDER BY id', ['bulk.%']),
  ).toEqual([
    { actor: 'admin', action: 'bulk.cancel', after: { ...filter, to: `+86139****${pending.to.slice(-4)}` } },
    { actor: 'admin', action: 'bulk.cancel.done', after: { count: 1, ids: [pending.id] } },
    { actor: 'admin', action: 'bulk.cancel', after: filter },
    { actor: 'admin', action: 'bulk.cancel.done', after: { count: 0, ids: [] } },
  ]);
});

test('a request that could mean more than was meant is refused', async () => {
  const { id } = await s.send({ category: await addCategory(), sendAt: tomorrow() });
  const refused = [
    ['', {}, 'all'],
    ['', { all: false, dryRun: false }, 'all'],
    ['', { acount: 'A1', all: true }, 'acount'],
    ['', { account: null, client: 'admin' }, 'account'],
    ['', { account: '' }, 'account'],
    ['', { id: [] }, 'id'],
    ['', { all: true, dryRun: 'true' }, 'dryRun'],
    ['?dryRun=true', { all: true }, 'dryRun'],
  ] as const;
  for (const [query, filter, field] of refused) {
    const { status, body } = await s.platform.request('POST', `/v1/messages/cancel${query}`, filter);
    expect([status, body.errors[0].field]).toEqual([422, field]);
  }
  const { body } = await s.platform.request('POST', '/v1/messages/retry', { includeUnconfirmed: true });
  expect(body.errors[0].field).toBe('all');
  expect(await act('cancel', { all: true, dryRun: true })).toBeGreaterThan(0);
  expect((await s.read(id)).status).toBe('scheduled');
});

test('a retried message gets a new workflow run and new resends, and a delivered one is left alone', async () => {
  const category = await addCategory({ resend: { max: 1 } });
  const fail = { delivery: 'failed' } as const;
  const [failed, good] = [await s.send({ category, script: [fail, fail, fail] }), await s.send({ category })];
  const workflow = await s.workflow(failed.id);
  expect(await workflow.result()).toMatchObject({ status: 'failed' });
  const { runId } = await workflow.describe();
  await s.untilStatus(good.id, 'delivered');

  expect(await act('retry', { category, status: 'delivered' })).toBe(0);
  expect(await act('retry', { category, dryRun: true })).toBe(1);
  expect(await act('retry', { category })).toBe(1);
  const { attempts } = await s.untilStatus(failed.id, 'delivered');
  expect(attempts.map(({ outcome }: any) => outcome)).toEqual(['failed', 'failed', 'failed', 'delivered']);
  expect((await workflow.describe()).runId).not.toBe(runId);
  expect([carrier.handset(failed.to).length, carrier.submitsTo(good.to).length]).toEqual([1, 1]);
});

test('what may have arrived is retried only on request', async () => {
  const category = await addCategory({ receiptTimeout: '500ms', resend: { max: 0 } });
  const silent = await s.sendMany(2, { category, script: [{ receipt: 'lost' }] });
  for (const { id } of silent) await s.untilMessage(id, { status: 'failed', reason: 'unconfirmed' });
  expect(await act('retry', { category })).toBe(0);
  expect(await act('retry', { id: silent[0]!.id, reason: 'unconfirmed' })).toBe(1);
  expect(await act('retry', { id: silent[1]!.id, includeUnconfirmed: true })).toBe(1);
  await s.untilCounts({ delivered: 2 }, category);
});

test('"power is off" is not retried after "power restored"', async () => {
  const category = await addCategory({ resend: { max: 0 } });
  const fail = { delivery: 'failed' } as const;
  const off = await s.send({ category, topic: 'supply', text: 'Power is off', script: [fail, fail] });
  await s.untilStatus(off.id, 'failed');
  const restored = await s.send({ category, topic: 'supply', text: 'Power restored', to: off.to });
  await s.untilStatus(restored.id, 'failed');

  expect(await act('retry', { category, dryRun: true })).toBe(1);
  expect(await act('retry', { category })).toBe(1);
  await s.untilStatus(restored.id, 'delivered');
  expect(carrier.handset(off.to)).toEqual(['Power restored']);
});

test('held resends go when released, and end as unconfirmed when dropped', async () => {
  const deaf = await s.addChannel({}, { faults: { lostReceipts: 1 } });
  const category = await s.addCategory({ channels: [deaf.name], receiptTimeout: '2s' });
  const sent = await s.sendMany(60, { category });
  const filter = { channel: deaf.name };
  await until('all to be held', async () => (await act('release', { ...filter, dryRun: true })) === 60);
  deaf.setFaults({});

  const [released, dropped] = [sent[0]!, sent[1]!];
  expect(await act('release', { to: released.to })).toBe(1);
  await s.untilStatus(released.id, 'delivered');
  expect(await act('drop', filter)).toBe(59);
  expect(await s.read(dropped.id)).toMatchObject({ status: 'failed', reason: 'unconfirmed' });
  expect(await (await s.workflow(dropped.id)).result()).toMatchObject({ status: 'failed' });
  expect(deaf.counters.submits).toBe(61);
});

test('two cancels of one held backlog share its pages, and leave nothing to send', async () => {
  const category = await addCategory();
  await s.platform.call('PUT', '/v1/holds/mistake', { category });
  await s.sendMany(1200, { category });
  const counts = await Promise.all([act('cancel', { category }), act('cancel', { category })]);
  expect(counts[0] + counts[1]).toBe(1200);
  expect(await s.counts(category)).toEqual({ canceled: 1200 });
  expect(await s.sql('SELECT 1 FROM pool WHERE lane LIKE $1', [`${category}/%`])).toEqual([]);
});
