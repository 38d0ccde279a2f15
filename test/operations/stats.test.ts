import { parse } from 'csv-parse/sync';
import { DateTime } from 'luxon';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

// Half an hour off UTC, so that neither its hours nor its days are UTC's.
const ZONE = 'Asia/Kolkata';
const NONE = { scheduled: 0, queued: 0, sent: 0, delivered: 0, failed: 0, canceled: 0 };

let s: Scenario;
let carrier: TestChannel;
beforeAll(async () => {
  s = await startScenario({ env: { POSTRIDER_TIME_ZONE: ZONE } });
  carrier = await s.addChannel({ name: 'main' });
});
afterAll(() => s?.stop());

const get = (route: string) => s.platform.call('GET', `/v1/stats${route}`);
const breakdown = async (query: string) => (await get(`/breakdown?${query}`)).items;

test('a breakdown gives volume, parts, rate, resends, causes and time to delivery', async () => {
  const category = await s.addCategory({ resend: { max: 1 } });
  const fail = { delivery: 'failed' } as const;
  const resent = await s.send({ category, script: [fail] });
  const long = await s.send({ category, text: '电'.repeat(100) });
  await s.send({ category, script: [{ response: 'refused' }] });
  await s.send({ category, to: '13012345678', script: [fail, fail] });
  await s.untilCounts({ delivered: 2, failed: 2 }, category);

  const rows = await breakdown(`category=${category}&by=carrier,channel,client,campaign`);
  const group = { channel: 'main', client: 'admin', campaign: null };
  expect(rows).toEqual([
    {
      ...{ carrier: 'mobile', ...group, messages: 3, parts: 5, resends: 1, deliveryRate: 2 / 3 },
      byStatus: { ...NONE, delivered: 2, failed: 1 },
      causes: { refused: 1 },
      meanDeliveryMs: expect.any(Number),
    },
    {
      ...{ carrier: 'unicom', ...group, messages: 1, parts: 2, resends: 1, deliveryRate: 0 },
      byStatus: { ...NONE, failed: 1 },
      causes: { unclassified: 1 },
      meanDeliveryMs: null,
    },
  ]);
  const times = await s.sql(
    "SELECT id, (progress::json->>'firstDueAt')::float8 AS due FROM messages WHERE id = ANY($1)",
    [[resent.id, long.id]],
  );
  let totalMs = 0;
  for (const { id, due } of times) totalMs += Date.parse((await s.read(id)).deliveredAt) - due;
  expect(rows[0].meanDeliveryMs).toBe(Math.round(totalMs / 2));

  expect(await get(`?category=${category}&carrier=unicom`)).toEqual({ byStatus: { ...NONE, failed: 1 } });
  expect(await get('?client=nobody')).toEqual({ byStatus: NONE });
  expect(parse(await get(`/export?category=${category}&by=carrier`), { columns: true })).toMatchObject([
    { carrier: 'mobile', messages: '3', delivered: '2', cause_refused: '1', cause_unclassified: '0' },
    { carrier: 'unicom', deliveryRate: '0', meanDeliveryMs: '', cause_unclassified: '1' },
  ]);
});

test("hours, days and months are the platform's own", async () => {
  const category = await s.addCategory();
  const turn = DateTime.now().setZone(ZONE).plus({ months: 2 }).startOf('month');
  const at = (minutes: number) => turn.plus({ minutes }).toISO()!;
  await s.sendMany(4, (index) => ({ category, sendAt: at([-1, 1, 59, 61][index]!) }));
  const counts = async (query: string) =>
    (await breakdown(`category=${category}&${query}`)).map(({ start, messages }: any) => `${start} ${messages}`);

  expect(await counts('per=hour')).toEqual([`${at(-60)} 1`, `${at(0)} 2`, `${at(60)} 1`]);
  expect(await counts('per=day')).toEqual([`${at(-24 * 60)} 1`, `${at(0)} 3`]);
  expect(await counts('per=month')).toEqual([`${turn.minus({ months: 1 }).toISO()} 1`, `${at(0)} 3`]);
  expect(await counts(`per=day&from=${at(30)}&until=${at(60)}`)).toEqual([`${at(0)} 2`]);
});

test('a late receipt moves a message from failed to delivered, and its cause goes', async () => {
  const category = await s.addCategory({ receiptTimeout: '500ms', resend: { max: 0 } });
  carrier.holdReceipts();
  const { id } = await s.send({ category });
  await s.untilStatus(id, 'failed');
  await until('the roll-ups to be folded', async () => (await s.sql('SELECT 1 FROM tally_changes')).length === 0);
  const query = `category=${category}&per=hour&by=channel`;
  const before = await breakdown(query);
  expect(before).toMatchObject([{ messages: 1, deliveryRate: 0, causes: { unconfirmed: 1 } }]);

  carrier.releaseReceipts();
  await s.untilStatus(id, 'delivered');
  const after = await breakdown(query);
  expect(after).toEqual([
    {
      ...before[0],
      byStatus: { ...NONE, delivered: 1 },
      deliveryRate: 1,
      causes: {},
      meanDeliveryMs: expect.any(Number),
    },
  ]);
  expect(after[0].meanDeliveryMs).toBeGreaterThanOrEqual(500);
  const byStatus = { ...NONE, ...(await s.counts()) };
  expect([await get(''), await get('?client=admin')]).toEqual([{ byStatus }, { byStatus }]);
});

test.each([
  ['?categry=bill', 'categry'],
  ['/breakdown?per=week', 'per'],
  ['/export?by=category,text', 'by.1'],
])('%s is refused, naming %s', async (route, field) => {
  const { status, body } = await s.platform.request('GET', `/v1/stats${route}`);
  expect([status, body.errors[0].field]).toEqual([422, field]);
});
