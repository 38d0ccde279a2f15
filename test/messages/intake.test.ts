import { z } from 'zod';
import { routes } from '../../api/routes';
import { DAY_MS } from '../../core/domain/duration';
import { firstIdAt } from '../../core/domain/message-id';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

const PASSWORD = 'pw7Hq2xZ';

let scenario: Scenario;
let carrier: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel({ name: 'main', password: PASSWORD }, { password: PASSWORD });
  category = await scenario.addCategory();
});
afterAll(() => scenario?.stop());

const good = (fields: object = {}) => ({ to: scenario.number(), category, text: 'Your bill is ready', ...fields });
const post = (body: unknown, headers = {}) => scenario.platform.request('POST', '/v1/messages', body, headers);
const postBatch = (messages: unknown, headers = {}) =>
  scenario.platform.request('POST', '/v1/messages/batch', { messages }, headers);
const fromNow = (ms: number) => new Date(Date.now() + ms).toISOString();
const stored = () =>
  scenario.sql('SELECT (SELECT count(*) FROM messages) AS messages, count(*) AS keys FROM message_keys');

test('a message is stored as given, with its number as E.164, and reaches the handset so', async () => {
  const fields = { text: ` 电费 '$1'; "\\n" 🙂\n`, account: '0012', reference: "o'clock" };
  const { status, body } = await post(good({ to: '139 1234 5678', sendAt: null, ...fields }));
  expect([status, body]).toEqual([202, { id: expect.any(String), status: 'queued' }]);
  await scenario.untilMessage(body.id, { status: 'delivered', to: '+8613912345678', ...fields });
  expect(carrier.handset('13912345678')).toEqual([fields.text]);
});

test('a batch answers in order, and a bad item stops no other', async () => {
  const messages = [good(), good({ to: '12' }), null, good({ category: 'none' }), good()];
  const { results } = (await postBatch(messages)).body;
  const fields = results.map(({ error }) => error?.errors[0].field);
  expect(fields).toEqual([undefined, 'to', 'message', 'category', undefined]);
  for (const index of [0, 4]) expect((await scenario.read(results[index].id)).to).toBe(messages[index]!.to);
});

describe('bad input is named, and stores nothing', () => {
  let before: unknown;
  beforeAll(async () => void (before = await stored()));
  afterEach(async () => expect(await stored()).toEqual(before));

  test.each([
    ['to', 'missing', undefined],
    ['to', 'a number', 13900000001],
    ['to', 'too short', '1390000'],
    ['category', 'missing', undefined],
    ['category', 'unknown', 'none'],
    ['category', 'with a NUL', 'a\0'],
    ['text', 'blank', ' \n'],
    ['text', 'too long', 'a'.repeat(2001)],
    ['text', 'with a NUL', 'a\0b'],
    ['text', 'with half a character', 'a\ud83d'],
    ['reference', 'too long', 'r'.repeat(256)],
    ['account', 'a list', ['1']],
    ['sendAt', 'without an offset', '2027-01-31T09:00:00'],
    ['sendAt', 'on no such day', '2027-02-30T09:00:00Z'],
    ['sendAt', 'years ahead', fromNow(800 * DAY_MS)],
    ['expiresAt', 'in the past', fromNow(-1000)],
    ['expiresAt', 'years ahead', '9999-01-01T00:00:00Z'],
    ['sendat', 'misspelt', fromNow(DAY_MS)],
  ])('%s %s', async (field, _, value) => {
    const { status, headers, body } = await post(good({ reference: 'unused', [field]: value }));
    expect([status, headers.get('content-type')]).toEqual([422, 'application/problem+json']);
    expect(body).toMatchObject({ status: 422, detail: expect.stringContaining(field), errors: [{ field }] });
  });

  test('an expiry before sendAt', async () => {
    const { body } = await post(good({ sendAt: fromNow(DAY_MS), expiresAt: fromNow(60_000) }));
    expect(body.errors).toEqual([{ field: 'expiresAt', message: 'must come after sendAt' }]);
  });

  test('a body that is not JSON, not UTF-8 or not an object', async () => {
    const gbk = Buffer.from(JSON.stringify(good({ text: '\xb5\xe7\xb7\xd1' })), 'latin1');
    expect((await post('{"to":')).body).toMatchObject({ status: 400, code: 'bad_json' });
    expect((await post(gbk)).body).toMatchObject({ status: 400, detail: expect.stringContaining('UTF-8') });
    expect((await post([good()])).body).toMatchObject({ status: 422, errors: [{ field: 'body' }] });
  });

  test('a body or a batch over its limit', async () => {
    expect((await post(good({ text: 'a'.repeat(70_000) }))).body).toMatchObject({ status: 413, code: 'too_large' });
    expect((await postBatch(['a'.repeat(33 * 2 ** 20)])).body).toMatchObject({ status: 413, code: 'too_large' });
    const { body } = await postBatch(Array(10_001).fill(good()));
    expect(body.errors).toEqual([{ field: 'messages', message: 'must have at most 10000 items' }]);
  });

  test.each([undefined, 'Bearer wrong'])('the key %s', async (authorization) => {
    expect((await post(good(), { authorization })).body).toMatchObject({ status: 401, code: 'unauthorized' });
  });

  test.each(['nonsense', firstIdAt(0)])('the id %s', async (id) => {
    expect((await scenario.platform.request('GET', `/v1/messages/${id}`)).status).toBe(404);
    expect((await scenario.platform.request('POST', `/v1/messages/${id}/cancel`)).status).toBe(404);
  });
});

test('the longest text arrives whole', async () => {
  const { id, to, text } = await scenario.send({ category, text: '电'.repeat(2000) });
  await scenario.untilStatus(id, 'delivered');
  expect(carrier.handset(to)).toEqual([text]);
});

describe('a repeated reference', () => {
  test('gives the first message, at once or later, in the body, the header or a batch', async () => {
    const message = good();
    const referenced = { ...message, reference: 'again' };
    const replies = await Promise.all(
      Array.from({ length: 30 }, async (_, index) => {
        if (index % 3 === 0) return (await postBatch([referenced, referenced])).body.results;
        return (await (index % 3 === 1 ? post(referenced) : post(message, { 'Idempotency-Key': 'again' }))).body;
      }),
    );
    const [id, ...others] = new Set(replies.flat().map(({ id }) => id));
    expect(others).toEqual([]);
    await scenario.untilStatus(id, 'delivered');
    expect((await post({ ...referenced, to: message.to.slice(3) })).body).toEqual({ id, status: 'delivered' });
    expect(carrier.submitsTo(message.to)).toHaveLength(1);
  });

  test("in a batch's header gives the same messages", async () => {
    const messages = [good(), good()];
    const ids = async () => (await postBatch(messages, { 'Idempotency-Key': 'run' })).body.results.map(({ id }) => id);
    const first = await ids();
    expect([new Set(first).size, await ids()]).toEqual([2, first]);
  });

  test('with another recipient or text is a conflict', async () => {
    const message = good({ reference: 'taken' });
    await post(message);
    for (const change of [{ to: scenario.number() }, { text: 'Another' }]) {
      expect((await post({ ...message, ...change })).body).toMatchObject({ status: 409, code: 'reference_conflict' });
    }
    expect((await post(message, { 'Idempotency-Key': 'other' })).body.errors).toMatchObject([{ field: 'reference' }]);
  });

  test('is known in a full batch that would be refused as new', async () => {
    const [same, changed] = [good({ reference: 'late-0' }), good({ reference: 'late-1' })];
    const [{ id }] = (await postBatch([same, changed])).body.results;
    const fresh = Array.from({ length: 9998 }, (_, index) => good({ reference: `new-${index}` }));
    const late = [same, { ...changed, text: 'Another' }, ...fresh].map((one) => ({
      ...one,
      expiresAt: fromNow(-1000),
    }));
    const [first, second, ...rest] = (await postBatch(late)).body.results;
    expect([first.id, second.error.code]).toEqual([id, 'reference_conflict']);
    expect(new Set(rest.map(({ error }) => error.detail))).toEqual(new Set(['expiresAt is in the past']));
  });

  test("is known across a month's end", async () => {
    const message = good({ reference: 'last-month' });
    const { id } = (await post(message)).body;
    await (await scenario.workflow(id)).result();
    await scenario.untilRelayed(id);

    const monthStart = Date.parse(new Date().toISOString().slice(0, 7));
    const oldId = firstIdAt(monthStart - 1000).slice(0, 14) + id.slice(14);
    await scenario.sql(`UPDATE messages SET id = '${oldId}' WHERE id = '${id}';
      UPDATE message_contents SET id = '${oldId}' WHERE id = '${id}';
      UPDATE message_keys SET message_id = '${oldId}' WHERE message_id = '${id}'`);
    expect((await post(message)).body).toEqual({ id: oldId, status: 'delivered' });
  });
});

test('keys and passwords are in no table, reply or log, and a PUT without the password keeps it', async () => {
  const { platform } = scenario;
  const binds = carrier.counters.binds;
  const replies = [
    await platform.call('PUT', '/v1/channels/main', { ...carrier.settings, window: 8, password: undefined }),
    await platform.call('GET', '/v1/channels'),
    await platform.request('PUT', '/v1/channels/main', { ...carrier.settings, password: `${PASSWORD}电` }),
  ];
  await until('a new bind', () => carrier.counters.binds > binds);
  const tables = await scenario.sql(
    `SELECT query_to_xml(format('TABLE %I', tablename), true, false, '')::text FROM pg_tables WHERE schemaname = 'public'`,
  );
  const everything = JSON.stringify([replies, tables]);
  expect(JSON.stringify(tables)).toContain('10690001');
  expect(everything + platform.log()).not.toContain(PASSWORD);
  expect(everything).not.toContain(platform.key);
});

test('the OpenAPI document has every route, and replies fit its schemas', async () => {
  const { paths, components } = await scenario.platform.call('GET', '/openapi.json');
  expect(routes.filter(({ method, path }) => !paths[path]?.[method.toLowerCase()])).toEqual([]);

  const { id } = await scenario.send({ category, script: [{ delivery: 'failed' }] });
  await scenario.untilStatus(id, 'delivered');
  const lists = ['stats', 'system', 'alerts', 'channels', 'categories', 'prefixes', 'receipt-codes'];
  const calls: [string, string, unknown?][] = [
    ['post', '/v1/messages', good()],
    ['post', '/v1/messages', {}],
    ['post', '/v1/messages/batch', { messages: [good(), {}] }],
    ['get', '/v1/messages/{id}'],
    ['post', '/v1/messages/{id}/cancel'],
    ['get', '/readyz'],
    ...lists.map((name): [string, string] => ['get', `/v1/${name}`]),
  ];
  for (const [method, path, body] of calls) {
    const reply = await scenario.platform.request(method, path.replace('{id}', id), body);
    const { content } = reply.status < 300 ? paths[path][method].responses[reply.status] : components.responses.Problem;
    const { schema } = content[reply.headers.get('content-type')!.split(';')[0]];
    // Zod reads a pattern without Unicode classes, which JSON Schema has.
    const plain = JSON.parse(JSON.stringify(schema).replace(/\\\\p\{[LN]\}/g, 'a-z0-9'));
    expect([path, z.fromJSONSchema(plain).safeParse(reply.body).error?.issues]).toEqual([path, undefined]);
  }
});
