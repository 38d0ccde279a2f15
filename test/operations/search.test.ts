import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import { DAY_MS } from '../../core/domain/duration';
import { startScenario, type Scenario } from '../support/scenario';

let s: Scenario;
beforeAll(async () => {
  s = await startScenario();
  await s.addChannel({ name: 'main' });
});
afterAll(() => s?.stop());

const search = (query: string) => s.platform.call('GET', `/v1/messages?${query}`);
const idsOf = async (query: string) => (await search(query)).items.map(({ id }: { id: string }) => id);
const daysAhead = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

test('each field finds its messages and no others', async () => {
  const category = await s.addCategory({ resend: { max: 0 } });
  const good = await s.send({ category, to: '13012345678', account: '0042', reference: "it's 50%+" });
  const refused = await s.send({ category, account: '0042', script: [{ response: 'refused' }] });
  const failed = await s.send({ category, script: [{ delivery: 'failed' }] });
  const later = await s.send({ category, sendAt: daysAhead(300) });
  await s.untilCounts({ delivered: 1, failed: 2, scheduled: 1 }, category);

  const expected = {
    '': [later, failed, refused, good],
    'to=130 1234 5678': [good],
    'account=0042': [refused, good],
    'account=0042&status=failed': [refused],
    'account=42': [],
    [`reference=${encodeURIComponent("it's 50%+")}`]: [good],
    [`id=${good.id},${later.id}`]: [later, good],
    'status=scheduled': [later],
    'status=scheduled,delivered': [later, good],
    'status=canceled': [],
    'reason=refused': [refused],
    'reason=undeliverable': [failed],
    'reason=refused&status=delivered': [],
    'channel=main': [failed, refused, good],
    'channel=other': [],
    'carrier=unicom': [good],
    'client=admin&limit=1': [later],
    'client=billing': [],
    [`campaign=${randomUUID()}`]: [],
  };
  for (const [query, messages] of Object.entries(expected)) {
    expect([query, await idsOf(`category=${category}&${query}`)]).toEqual([query, messages.map(({ id }) => id)]);
  }
  expect(await search(`id=${good.id}`)).toEqual({ items: [await s.read(good.id)] });
});

test('a + that was not encoded still finds the number, and the instant', async () => {
  const category = await s.addCategory();
  const chicago = await s.send({ category, to: '+13125550123' });
  await sleep(5);
  const chinese = await s.send({ category, to: '+8613812345678' });
  expect(await idsOf('to=+13125550123')).toEqual([chicago.id]);
  expect(await idsOf('to=+86+138+1234+5678')).toEqual([chinese.id]);

  const { createdAt } = await s.read(chinese.id);
  expect(createdAt).toContain('+');
  expect(await idsOf(`category=${category}&from=${createdAt}`)).toEqual([chinese.id]);
  expect(await idsOf(`category=${category}&until=${createdAt}`)).toEqual([chicago.id]);
});

test('pages neither skip nor repeat while more messages arrive', async () => {
  const category = await s.addCategory();
  const sent = await s.sendMany(12, (index) => ({ category, sendAt: daysAhead(1 + (index % 5) * 40) }));
  const pages: string[][] = [];
  for (let cursor = ''; pages.length === 0 || cursor;) {
    const { items, nextCursor } = await search(`category=${category}&limit=4${cursor}`);
    pages.push(items.map(({ id }: { id: string }) => id));
    cursor = nextCursor ? `&cursor=${nextCursor}` : '';
    await s.send({ category });
  }
  expect(pages).toHaveLength(3);
  expect(pages.flat()).toEqual(sent.map(({ id }) => id).reverse());
});

test('an export has every match, over several pages, safe for a spreadsheet', async () => {
  const category = await s.addCategory();
  const first = await s.send({ category, account: '0012', text: '=电费,"12"\n元' });
  const { createdAt, deliveredAt } = await s.untilStatus(first.id, 'delivered');
  const rest = await s.sendMany(600, { category, sendAt: daysAhead(2) });

  const reply = await s.platform.request('GET', `/v1/messages/export?category=${category}`);
  expect(reply.headers.get('content-type')).toBe('text/csv; charset=utf-8');
  const rows = parse<Record<string, string>>(reply.body, { columns: true });
  expect(rows.map(({ id }) => id)).toEqual([first, ...rest].map(({ id }) => id).reverse());
  expect(rows.at(-1)).toMatchObject({
    to: `'${first.to}`,
    account: "'0012",
    text: `'${first.text}`,
    client: 'admin',
    channel: 'main',
    status: 'delivered',
    attempts: '1',
    createdAt,
    deliveredAt,
  });
});

test.each([
  ['acount=1', 'acount'],
  ['account=', 'account'],
  ['account=%00', 'account'],
  ['to=139', 'to'],
  ['status=lost', 'status.0'],
  ['campaign=7', 'campaign'],
  ['from=2027-01-31', 'from'],
  ['from=2027-02-01T00:00:00Z&until=2027-01-01T00:00:00Z', 'until'],
  ['limit=1001', 'limit'],
  ['cursor=abc', 'cursor'],
])('%s is refused, naming %s', async (query, field) => {
  for (const route of ['/v1/messages', '/v1/messages/export']) {
    const { status, body } = await s.platform.request('GET', `${route}?${query}`);
    expect([status, body.errors[0].field]).toEqual([422, field]);
  }
});

test('the OpenAPI document lists the filter', async () => {
  const { paths } = await s.platform.call('GET', '/openapi.json');
  const names = paths['/v1/messages'].get.parameters.map(({ name }: { name: string }) => name);
  expect(names).toEqual(expect.arrayContaining(['to', 'status', 'from', 'cursor']));
});
