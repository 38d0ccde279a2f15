import { setTimeout as sleep } from 'node:timers/promises';
import { addClient, type TestClient } from '../clients/helpers';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { freshDatabase, query } from '../support/servers';
import { until } from '../support/until';
import { addPartCarrier, handsetOf, inboundFrom, startBusinessSystem, untilAnswered } from './helpers';

let scenario: Scenario;
let mobile: TestChannel;
let unicom: TestChannel;
let client: TestClient;
let system: Awaited<ReturnType<typeof startBusinessSystem>>;
const handset = (channel = mobile) => handsetOf(scenario, channel);
const FALLBACK = '【供电】Please try later';

beforeAll(async () => {
  scenario = await startScenario();
  system = await startBusinessSystem(({ arguments: { what } }, response, call) => {
    if (what === 'hang' || (what === 'crash' && call === 1)) return;
    if (what === 'broken' || (what === 'flaky' && call === 1)) return response.writeHead(503).end();
    if (what === 'quiet') return response.writeHead(204).end();
    response.end(what === 'odd' ? '{"ok":true}' : JSON.stringify({ text: `Noted: ${what}` }));
  });
  client = await addClient(scenario.platform, { categories: [] });
  const url = await freshDatabase();
  await query(
    url,
    `CREATE TABLE bills AS SELECT * FROM (VALUES ('0371', date '2027-01-01', 12.50), ('0371', '2026-12-01', 9.00),
      ('A372', '2027-01-01', 80.10)) AS t (account, month, yuan)`,
  );
  const forward = { action: 'forward', public: true, arguments: ['what'], url: system.url };
  await scenario.platform.call('PUT', '/v1/templates/charges', { text: '${account}: ${yuan} for ${month}' });
  await scenario.platform.call('POST', '/v1/settings/apply', {
    sources: { billing: { url } },
    'inbound-rules': {
      default: {
        signature: '供电',
        joinWithin: '3s',
        repeatWithin: '2s',
        replyLimit: { max: 8 },
        helpLimit: { max: 2 },
        texts: {
          fallback: 'Please try later',
          help: 'Try ${keywords}',
          notBound: 'Not yours',
          whichAccount: 'Which of ${accounts}?',
        },
      },
    },
    keywords: {
      echo: { action: 'reply', words: ['ECHO'], arguments: ['words'], text: 'You said ${words}', client: client.name },
      charges: {
        action: 'query',
        words: ['DF'],
        description: 'charges',
        arguments: ['before'],
        source: 'billing',
        sql: "SELECT * FROM bills WHERE account = ${account} AND month < coalesce(${before}::date, 'infinity') ORDER BY month DESC;",
        template: 'charges',
        notFound: 'No bill',
      },
      slow: {
        action: 'query',
        words: ['SLOW'],
        public: true,
        source: 'billing',
        sql: 'SELECT pg_sleep(60)',
        text: 'Never',
        deadline: '500ms',
      },
      repair: { ...forward, words: ['BX'], password: 'shared-secret', deadline: '60s' },
      hurried: { ...forward, words: ['FAST'], deadline: '2s' },
    },
  });
  [mobile, unicom] = await Promise.all([
    scenario.addChannel({ carriers: ['mobile'] }),
    scenario.addChannel({ carriers: ['unicom'] }),
  ]);
});

afterAll(async () => {
  system?.stop();
  await scenario?.stop();
});

test.concurrent('a query answers only a number that is bound to the account', async () => {
  const [owner, stranger] = [handset(), handset()];
  await owner.bind('0371');
  expect(await owner.ask('ｄｆ')).toBe('【供电】0371: 12.50 for 2027-01-01');
  expect(await owner.ask('DF 0371 2027-01-01')).toBe('【供电】0371: 9.00 for 2026-12-01');
  expect(await owner.ask('DF 0371 2020-01-01')).toBe('【供电】No bill');
  expect(await owner.ask("DF 0371 2020-01-01' OR '1'='1")).not.toContain('12.50');
  expect(await owner.ask('DF A372')).toBe('【供电】Not yours');
  expect(await stranger.ask('DF 0371')).toBe('【供电】Not yours');
  await owner.bind('A372');
  expect(await owner.ask('DF')).toBe('【供电】Which of 0371、A372?');
  expect(await owner.ask('df a372')).toBe('【供电】A372: 80.10 for 2027-01-01');
});

test.concurrent('a text is an event and a workflow, whose history holds neither number nor words', async () => {
  const customer = handset();
  await customer.ask('ECHO swordfish');
  const [message] = await inboundFrom(scenario, customer.number);
  expect(message).toMatchObject({
    from: customer.number,
    to: '95598',
    keyword: 'echo',
    outcome: 'answered',
    incomplete: false,
  });
  expect(await scenario.platform.call('GET', `/v1/inbound/${message.id}`)).toMatchObject({
    reply: { text: '【供电】You said swordfish' },
  });
  expect(await scenario.read(message.reply.id)).toMatchObject({ category: 'query-reply' });

  const workflow = scenario.platform.temporal().workflow.getHandle(`inbound-${message.id}`);
  expect(await until('the workflow', () => workflow.result())).toMatchObject({
    outcome: 'answered',
    reply: message.reply.id,
  });
  const history = JSON.stringify(await workflow.fetchHistory(), (key, value) =>
    key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value,
  );
  expect(history).toContain(message.reply.id);
  expect(history).not.toMatch(new RegExp(`swordfish|${customer.number.slice(3)}`));

  await customer.ask('DF');
  const eventsOf = async (caller: Pick<TestClient, 'call'>) =>
    (await caller.call('GET', '/v1/events?types=message.received&limit=1000')).items
      .map(({ data }: any) => data)
      .filter(({ from }: any) => from === customer.number);
  await until("the administrators' events", async () => (await eventsOf(scenario.platform)).length === 2);
  expect(await eventsOf(client)).toMatchObject([{ id: message.id, to: '95598', text: 'ECHO swordfish' }]);
});

test.concurrent('a forwarded text carries its key and secret, is tried again, and falls back politely', async () => {
  const customer = handset();
  expect(await customer.ask('BX flaky')).toBe('【供电】Noted: flaky');
  const [first, second] = system.callsFrom(customer.number);
  expect(first!.body).toMatchObject({ text: 'BX flaky', keyword: 'repair', account: null });
  expect(second!.headers).toMatchObject({ authorization: 'Bearer shared-secret', 'idempotency-key': first!.body.id });
  for (const text of ['BX broken', 'BX odd', 'FAST hang', 'SLOW']) expect(await customer.ask(text)).toBe(FALLBACK);
  customer.text('BX quiet');
  expect((await untilAnswered(scenario, customer.number, 6)).slice(1)).toMatchObject([
    { outcome: 'fallback', error: expect.stringContaining('503') },
    { outcome: 'fallback', error: 'text is required' },
    { outcome: 'fallback', error: expect.stringContaining('deadline') },
    { outcome: 'fallback', error: expect.stringContaining('deadline') },
    { outcome: 'no_reply', reply: null },
  ]);
  expect(mobile.handset(customer.number)).toHaveLength(5);
  expect(JSON.stringify(await scenario.platform.call('GET', '/v1/settings'))).not.toContain('shared-secret');
});

test.concurrent('a repeated delivery counts once, and the same question a little later is answered again', async () => {
  const customer = handset();
  customer.text('ECHO twice');
  await customer.ask('ECHO twice');
  await sleep(2100);
  await customer.ask('ECHO twice');
  expect(await inboundFrom(scenario, customer.number)).toHaveLength(2);
  expect(mobile.handset(customer.number)).toEqual(Array(2).fill('【供电】You said twice'));
});

test.concurrent('help and every other reply are limited, so that a robot is not answered for ever', async () => {
  const robot = handset();
  for (let turn = 0; turn < 5; turn++) robot.text(`Out of office ${turn}`);
  await untilAnswered(scenario, robot.number, 5);
  for (let turn = 0; turn < 10; turn++) robot.text(`ECHO ${turn}`);
  const outcomes = (await untilAnswered(scenario, robot.number, 15)).map(({ outcome }: any) => outcome).sort();
  expect(outcomes).toEqual([...Array(6).fill('answered'), 'help', 'help', ...Array(7).fill('limited')]);
  expect(await until('the help', () => mobile.handset(robot.number)[0])).toBe('【供电】Try DF charges；TD 退订');

  mobile.sendInbound({ from: '10690001234', to: '95598', text: 'Offer of the day' });
  expect(await untilAnswered(scenario, '10690001234', 1)).toMatchObject([{ outcome: 'unanswerable', reply: null }]);
});

test.concurrent(
  'a reply returns by the channel of its question, and by another only when that one is down',
  async () => {
    const ported = handset(unicom);
    expect(await ported.ask('ECHO ported')).toBe('【供电】You said ported');
    expect(mobile.handset(ported.number)).toEqual([]);

    const paused = handset(await scenario.addChannel({ carriers: ['telecom'], paused: true }));
    paused.text('ECHO elsewhere');
    expect(await until('the reply', () => mobile.handset(paused.number)[0])).toBe('【供电】You said elsewhere');
  },
);

test.concurrent('parts are joined across channels, and a text that lacks one is passed on, marked', async () => {
  const [whole, torn] = [scenario.number(), scenario.number()];
  const text = `ECHO ${'长'.repeat(61)}😀${'文'.repeat(80)}`;
  const [one, other] = await Promise.all([addPartCarrier(scenario), addPartCarrier(scenario)]);
  await Promise.all([
    ...[3, 2].map((part) => one.deliver(whole, text, part)),
    ...[2, 1].map((part) => other.deliver(whole.slice(3), text, part)),
    ...[3, 1].map((part) => one.deliver(torn, text, part)),
  ]).finally(() => [one, other].forEach((carrier) => carrier.stop()));
  expect(await untilAnswered(scenario, torn, 1)).toMatchObject([
    { incomplete: true, keyword: null, outcome: 'help', text: expect.stringMatching(/^ECHO 长+.…文+$/) },
  ]);
  expect(await inboundFrom(scenario, whole)).toMatchObject([{ incomplete: false, text, outcome: 'answered' }]);
});

test.concurrent('a rule that could never work is refused', async () => {
  const put = async (rule: object) =>
    (await scenario.platform.request('PUT', '/v1/keywords/bad', { action: 'reply', words: ['X'], text: 'Hi', ...rule }))
      .body.detail;
  expect(await put({ words: ['ｔｄ'] })).toContain('kept for opting out');
  expect(await put({ words: ['d f'] })).toContain('the rule "charges" has too');
  expect(await put({ action: 'query', source: 'nowhere', sql: 'SELECT ${account}' })).toContain(
    'source names "nowhere"',
  );
  expect(await put({ action: 'unsubscribe', category: 'fault-outage' })).toContain('category must be a subscribed');
  for (const used of ['sources/billing', 'categories/query-reply'])
    expect((await scenario.platform.request('DELETE', `/v1/${used}`)).body.detail).toContain('is used by');
});

describe('when the gateway dies while it answers', () => {
  test('the workflow answers, or sends the fallback at the deadline, and each text gets one reply', async () => {
    const [served, unserved] = [handset(), handset()];
    served.text('BX crash');
    unserved.text('FAST hang');
    await until('both calls', () => system.callsFrom(served.number)[0] && system.callsFrom(unserved.number)[0]);
    await scenario.platform.kill('gateway');
    await until('both replies', () => mobile.handset(served.number)[0] && mobile.handset(unserved.number)[0], 60_000);
    expect([mobile.handset(served.number), mobile.handset(unserved.number)]).toEqual([
      ['【供电】Noted: crash'],
      [FALLBACK],
    ]);
    const sql = 'SELECT count(*)::int FROM message_contents WHERE recipient = ANY($1)';
    expect(await scenario.sql(sql, [[served.number, unserved.number]])).toEqual([{ count: 2 }]);
  });
});
