import { Client } from 'pg';
import { reserveFreePort } from '../../cli/processes/ports';
import { Database } from '../../core/store/database';
import { forgetEvents } from '../../core/store/event-log';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { addClient, startReceiver, statusesOf, verify } from './helpers';

let s: Scenario;
let carrier: TestChannel;
let category: string;
const receivers: { stop(): void }[] = [];

beforeAll(async () => {
  s = await startScenario();
  carrier = await s.addChannel();
  category = await s.addCategory({ resend: { max: 0 } });
});

afterAll(async () => {
  for (const receiver of receivers) receiver.stop();
  await s.stop();
});

/** A client, with a webhook of its own to a new receiver. */
async function connect(settings = {}) {
  const client = await addClient(s.platform, { categories: [category] });
  const receiver = await startReceiver();
  receivers.push(receiver);
  const route = `/v1/webhooks/${client.name}`;
  const webhook = { url: receiver.url, events: ['message.status'], client: client.name, ...settings };
  const { secret } = await s.platform.call('PUT', route, webhook);
  return {
    client,
    receiver,
    route,
    webhook,
    secret,
    async send(count: number, fields = {}): Promise<string[]> {
      const messages = Array.from({ length: count }, () => ({ to: s.number(), category, text: 'Bill', ...fields }));
      return (await client.call('POST', '/v1/messages/batch', { messages })).results.map(({ id }: any) => id);
    },
    heard: (count: number) =>
      until(`${count} events`, () => receiver.events(secret).length >= count && receiver.events(secret)),
  };
}

describe('webhooks', () => {
  test.concurrent("a client's webhook is told, signed, of its own messages' ends and of a new life", async () => {
    const { client, send, heard } = await connect();
    await s.untilStatus((await s.send({ category })).id, 'delivered');
    const to = s.number();
    s.script(to, [{ delivery: 'failed' }]);
    const [id] = await send(1, { to, reference: '账单"1"', account: '3700001234' });
    await heard(1);
    await s.platform.call('POST', '/v1/messages/retry', { id });

    const events = await heard(3);
    const common = { id, reference: '账单"1"', account: '3700001234', client: client.name, category };
    expect(events).toMatchObject([
      {
        type: 'message.status',
        data: { ...common, status: 'failed', reason: 'undeliverable', carrierCode: 'UNDELIV' },
      },
      { data: { ...common, status: 'queued' } },
      {
        data: { ...common, status: 'delivered', carrierCode: 'DELIVRD', deliveredAt: (await s.read(id!)).deliveredAt },
      },
    ]);
    const sequences = events.map(({ data }) => data.sequence);
    expect(sequences).toEqual([...new Set(sequences)].sort((a, b) => a - b));
  });

  test.concurrent(
    'a failed delivery is logged, and repeated as it was after 5 s; a redirect is a failure',
    async () => {
      const { receiver, route, send, heard } = await connect();
      receiver.answer = (response) => {
        receiver.answer = (next) => next.end();
        response.writeHead(307, { location: '/elsewhere' }).end();
      };
      await send(1);
      await until(
        'the failure',
        async () => (await s.platform.call('GET', route)).failures === 1 || receiver.taken.length,
      );
      await send(1);
      await heard(2);

      const [first, retry] = receiver.heard;
      expect(receiver.heard.map(({ path }) => path)).toEqual(['/hook', '/hook', '/hook']);
      expect([retry!.body, retry!.headers['webhook-id']]).toEqual([first!.body, first!.headers['webhook-id']]);
      expect(retry!.at - first!.at).toBeGreaterThanOrEqual(5000);
      const log = () => s.platform.call('GET', `${route}/deliveries`);
      await until('the log', async () => (await log()).items.length === 3);
      expect((await log()).items).toMatchObject([
        { outcome: 'delivered', status: 200, events: 1 },
        { outcome: 'delivered', webhookId: first!.headers['webhook-id'] },
        { outcome: 'failed', status: 307, error: expect.stringContaining('redirect') },
      ]);
      expect(await s.platform.call('GET', route)).toMatchObject({ failures: 0 });
    },
  );

  test.concurrent('a receiver that hangs delays no other, and a new address gets what it missed', async () => {
    const { receiver, route, webhook, secret, send, heard } = await connect();
    const hanging = await startReceiver();
    receivers.push(hanging);
    hanging.answer = () => undefined;
    const stuck = await s.platform.call('PUT', `${route}-b`, { ...webhook, url: hanging.url, timeout: '1m' });
    await send(1);
    await until('the hanging call', () => hanging.heard.length);
    await send(2);
    await heard(3);
    expect(hanging.heard).toHaveLength(1);

    receiver.taken.length = 0;
    expect((await s.platform.call('PUT', `${route}-b`, webhook)).secret).toBe(stuck.secret);
    await until('the missed events', () => receiver.events(stuck.secret).length === 3);
    expect(stuck.secret).not.toBe(secret);
  });

  test.concurrent('a receiver that does not answer in time has failed', async () => {
    const { receiver, route, send } = await connect({ timeout: '200ms' });
    receiver.answer = () => undefined;
    await send(1);
    await until(
      'the failure',
      async () => (await s.platform.call('GET', route)).lastError === 'No answer within 200ms',
    );
  });

  test.concurrent('deliveries shrink for a receiver that finds them too large, and keep their order', async () => {
    const { client, receiver, send, heard } = await connect();
    receiver.answer = (response, { events }) => response.writeHead(events.length > 20 ? 413 : 204).end();
    const ids = await send(70, { sendAt: new Date(Date.now() + 3_600_000).toISOString() });
    await client.call('POST', '/v1/messages/cancel', { all: true });
    const events = await heard(70);
    expect(statusesOf(events)).toEqual(Object.fromEntries(ids.map((id) => [id, 'canceled'])));
    expect(events.map(({ id }) => id - events[0].id)).toEqual(ids.map((_, index) => index));
  });

  test.concurrent('a replay repeats events, and a rotation signs with both secrets', async () => {
    const { receiver, route, secret, send, heard } = await connect();
    const from = new Date().toISOString();
    await send(2);
    const first = await heard(2);
    const rotated = await s.platform.call('POST', `${route}/rotate`);
    await s.platform.call('POST', `${route}/replay`, { from });
    expect((await heard(4)).slice(2)).toEqual(first);
    await s.platform.call('POST', `${route}/replay`, { after: first[0].id });
    expect((await heard(5)).slice(4)).toEqual([first[1]]);
    expect(verify(rotated.secret, receiver.taken.at(-1)!).events).toEqual([first[1]]);
    expect(() => verify(rotated.secret, receiver.taken[0]!)).toThrow('No matching signature');

    const shown = [await s.platform.call('GET', route), await s.platform.call('GET', '/v1/audit?action=webhooks')];
    const stored = JSON.stringify([
      shown,
      await s.sql('SELECT * FROM webhook_states'),
      await s.sql('SELECT * FROM settings'),
    ]);
    for (const one of [secret, rotated.secret]) expect(stored).not.toContain(one.slice(6));
  });

  test.concurrent.each([
    [{ url: 'ftp://127.0.0.1/' }, 'url'],
    [{ url: 'http://127.0.0.1/', events: ['message.sent'] }, 'events.0'],
    [{ url: 'http://127.0.0.1/', client: 'nobody' }, 'client'],
  ])('%j is refused', async (webhook, field) => {
    expect((await s.platform.request('PUT', '/v1/webhooks/bad', webhook)).body).toMatchObject({
      status: 422,
      errors: [{ field }],
    });
    expect(await s.sql(`SELECT 1 FROM webhook_states WHERE name = 'bad'`)).toEqual([]);
  });
});

const feed = (query: string) => s.platform.call('GET', `/v1/events?${query}`);

async function readFeed(query: string, cursor: string) {
  const items = [];
  for (let more = true; more;) {
    const page = await feed(`${query}&cursor=${cursor}`);
    items.push(...page.items);
    ({ more, nextCursor: cursor } = page);
  }
  return { items, cursor };
}

const APPEND = `INSERT INTO new_events (at, type, client, count, records) SELECT now(), $1, '', 1, $2`;

test('the feed gives the same events as a webhook, in pages of any size', async () => {
  const { client, send, heard } = await connect();
  await send(25);
  const events = await heard(25);
  for (const limit of [1, 7, 25])
    expect((await readFeed(`client=${client.name}&limit=${limit}`, '0')).items).toEqual(events);
  const { items } = await readFeed('limit=11', '0');
  expect(items.map(({ id }) => Number(id))).toEqual(items.map((_, index) => index + 1));
});

test('an event that commits late is not skipped, and holds up no other', async () => {
  const { nextCursor: start } = await feed('cursor=latest');
  const slow = new Client(s.platform.databaseUrl);
  await slow.connect();
  await slow.query('BEGIN');
  await slow.query(APPEND, ['message.received', '[{"text":"late"}]']);
  const { id } = await s.send({ category });
  const { cursor } = await until('the later event', async () => {
    const read = await readFeed('', start);
    return read.items.some(({ data }) => data.id === id) && read;
  });
  await slow.query('COMMIT');
  await slow.end();
  expect(
    await until('the late one', async () => (await readFeed('types=message.received', cursor)).items[0]),
  ).toMatchObject({
    data: { text: 'late' },
  });
});

test("a handset's text is an event, for administrators and not for any client", async () => {
  const [all, own] = [await connect({ client: undefined, events: ['message.received'] }), await connect()];
  const from = s.number();
  carrier.sendInbound({ from, to: '10690001', text: '你好' });
  expect(await all.heard(1)).toMatchObject([{ data: { id: expect.any(String), from, to: '10690001', text: '你好' } }]);
  expect((await own.client.call('GET', '/v1/events')).items).toEqual([]);
});

test('a rare type is found behind more rows than one read scans', async () => {
  const { nextCursor: start } = await feed('cursor=latest');
  await s.sql(`${APPEND} FROM generate_series(1, 2100)`, ['alert', '[{}]']);
  await s.sql(APPEND, ['message.received', '[{"text":"rare"}]']);
  const found = await until('it', async () => (await readFeed('types=message.received', start)).items[0]);
  expect(found.data.text).toBe('rare');
});

test('an alert is an event when it opens and when it clears', async () => {
  const { heard } = await connect({ client: undefined, events: ['alert'] });
  await s.platform.call('PUT', '/v1/alert-rules/default', { channelDown: { after: '100ms' } });
  const channel = {
    protocol: 'smpp',
    host: '127.0.0.1',
    account: 'a',
    password: 'b',
    sender: '1069',
    ratePerSecond: 1,
    window: 1,
  };
  await s.platform.call('PUT', '/v1/channels/dead', { ...channel, port: await reserveFreePort() });
  await heard(1);
  await s.platform.call('DELETE', '/v1/channels/dead');
  expect(await heard(2)).toMatchObject(
    ['opened', 'cleared'].map((state) => ({
      type: 'alert',
      data: { state, kind: 'channel_down', subject: 'dead' },
    })),
  );
});

test('a receiver that has failed for a quarter of an hour is an alert, until it takes a delivery', async () => {
  const [{ client, receiver, route, send }, recent] = [await connect(), await connect()];
  for (const one of [receiver, recent.receiver]) one.answer = (response) => response.writeHead(503).end();
  await Promise.all([send(1), recent.send(1)]);
  for (const one of [route, recent.route])
    await until('a failure', async () => (await s.platform.call('GET', one)).failures);
  await s.sql(`UPDATE webhook_states SET failing_since = failing_since - interval '15 min' WHERE name = $1`, [
    client.name,
  ]);
  const failing = async () =>
    (await s.platform.call('GET', '/v1/alerts')).items.filter(({ kind }: any) => kind === 'webhook_failing');
  await until('the alert', async () => (await failing()).length);
  expect(await failing()).toMatchObject([{ subject: client.name }]);
  receiver.answer = (response) => response.end();
  await s.platform.call('POST', `${route}/replay`);
  await until('it to clear', async () => (await failing())[0].clearedAt);
});

test('a cursor from before the log is refused, and a webhook says what it lost', async () => {
  const { receiver, route, send, heard } = await connect();
  receiver.answer = (response) => response.writeHead(503).end('down for repair');
  await send(1);
  await until(
    'the failure',
    async () => (await s.platform.call('GET', route)).lastError === 'HTTP 503: down for repair',
  );
  const db = new Database(s.platform.databaseUrl, 'test', 'quick');
  expect(await db.transaction((tx) => forgetEvents(tx, Date.now() - 3_600_000))).toBe(false);
  expect((await feed('cursor=0')).items[0].id).toBe('1');
  while (await db.transaction((tx) => forgetEvents(tx, Date.now() + 1)));
  await db.close();

  expect((await s.platform.request('GET', '/v1/events?cursor=1')).body).toMatchObject({
    status: 410,
    code: 'cursor_expired',
  });
  expect((await s.platform.request('GET', '/v1/events?cursor=99999999')).body).toMatchObject({ status: 422 });
  receiver.answer = (response) => response.end();
  const [id] = await send(1);
  await s.platform.call('POST', `${route}/replay`);
  expect(await heard(1)).toMatchObject([{ data: { id } }]);
  expect((await feed('')).items).toContainEqual(receiver.taken[0]!.events[0]);
  await until(
    'the loss',
    async () => (await s.platform.call('GET', `${route}/deliveries?outcome=expired`)).items.length === 1,
  );
});
