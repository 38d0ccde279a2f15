import { addClient } from '../clients/helpers';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { handsetOf, untilAnswered } from './helpers';

let scenario: Scenario;
let channel: TestChannel;
const handset = () => handsetOf(scenario, channel);
const get = (route: string, number: string) =>
  scenario.platform.call('GET', `/v1/${route}?number=${encodeURIComponent(number)}`);

/** A message's reason for failing, or `delivered`. */
async function fateOf({ id }: { id: string }) {
  const { status, reason } = await scenario.untilMessage(id, { status: expect.stringMatching(/delivered|failed/) });
  return reason ?? status;
}
const send = async (category: string, to: string, account?: string) =>
  fateOf(await scenario.send({ category, to, account }));

beforeAll(async () => {
  scenario = await startScenario();
  await Promise.all([
    scenario.addCategory({ name: 'bills', kind: 'subscribed' }),
    scenario.addCategory({ name: 'offers', kind: 'promotional' }),
    scenario.addCategory({ name: 'strict', kind: 'subscribed', requireSubscription: true }),
    scenario.addCategory({ name: 'legal', kind: 'subscribed', legallyRequired: true }),
    scenario.addCategory({ name: 'notices' }),
  ]);
  await scenario.platform.call('POST', '/v1/settings/apply', {
    'inbound-rules': { default: { texts: { stopped: 'Stopped', started: 'Started', notBound: 'Not yours' } } },
    keywords: {
      join: { action: 'subscribe', words: ['DY'], category: 'strict', text: 'Joined for ${account}' },
      joinAll: { action: 'subscribe', words: ['ALL'], public: true, category: 'strict', text: 'Joined' },
      leave: { action: 'unsubscribe', words: ['QX'], category: 'offers', text: 'No more offers' },
    },
  });
  channel = await scenario.addChannel();
});
afterAll(() => scenario?.stop());

test.concurrent('an opt-out stops what is queued or in a campaign, never a notice, and can be undone', async () => {
  const call = scenario.platform.call.bind(scenario.platform);
  const [customer, other] = [handset(), scenario.number()];
  const to = customer.number;
  const held = await scenario.addCategory({ kind: 'subscribed' });
  await call('PUT', '/v1/holds/run', { category: held });
  const queued = await scenario.send({ category: held, to });
  const { id } = await call('POST', '/v1/campaigns', { name: 'Bills', category: held, text: 'A bill' });
  await call('PUT', `/v1/campaigns/${id}/recipients`, `phone\n${to}\n${other}`);
  await call('POST', `/v1/campaigns/${id}/start`);

  expect(await customer.ask('退订')).toBe('Stopped');
  await call('DELETE', '/v1/holds/run');
  expect(await fateOf(queued)).toBe('opted_out');
  await scenario.untilCounts({ failed: 2, delivered: 1 }, held);
  expect(channel.handset(to)).toEqual(['Stopped']);
  expect(await customer.bind('37', 'bills')).toMatchObject({ binds: true, stopped: true });
  const fates = await Promise.all(['bills', 'offers', 'legal', 'notices'].map((category) => send(category, to)));
  expect(fates).toEqual(['opted_out', 'opted_out', 'delivered', 'delivered']);

  expect(await customer.ask('hf')).toBe('Started');
  expect(await customer.ask('QX')).toBe('No more offers');
  expect([await send('bills', to), await send('offers', to)]).toEqual(['delivered', 'opted_out']);
  expect((await get('consents', to)).items.reverse()).toMatchObject([
    { action: 'stop', via: 'keyword', category: null, evidence: '退订' },
    { action: 'subscribe', via: 'api', actor: 'admin', account: '37', category: 'bills' },
    { action: 'start', via: 'keyword', evidence: 'hf' },
    { action: 'stop', via: 'keyword', category: 'offers' },
  ]);
});

test.concurrent('the ready-made bill categories can be opted out of, and an operator can note a request', async () => {
  for (const name of ['bill', 'direct-debit'])
    expect(await scenario.platform.call('GET', `/v1/categories/${name}`)).toMatchObject({
      kind: 'subscribed',
      requireSubscription: false,
    });
  const to = scenario.number();
  await scenario.platform.call('PUT', `/v1/opt-outs/${to}?evidence=call-17`);
  expect(await scenario.platform.call('DELETE', `/v1/opt-outs/${to}?category=bills`)).toEqual({
    stopped: true,
    categories: { bills: { stopped: false } },
  });
  expect([await send('bills', to), await send('offers', to)]).toEqual(['delivered', 'opted_out']);
});

test.concurrent('a keyword subscribes a bound number, and neither makes nor keeps a binding', async () => {
  const customer = handset();
  const to = customer.number;
  expect(await customer.ask('DY 41')).toBe('Not yours');
  expect((await get('subscriptions', to)).items).toEqual([]);
  expect([await send('strict', to, '41'), await send('bills', to, '41')]).toEqual(['not_subscribed', 'delivered']);

  await customer.bind('41', 'bills');
  expect(await customer.ask('DY')).toBe('Joined for 41');
  expect([await send('strict', to, '41'), await send('strict', to, '42')]).toEqual(['delivered', 'not_subscribed']);
  await scenario.platform.call('DELETE', `/v1/subscriptions?number=${to.slice(3)}&account=41&category=bills`);
  expect((await get('subscriptions', to)).items).toEqual([]);
  expect(await customer.ask('ALL')).toBe('Joined');
  expect(await customer.ask('DY 41')).toBe('Not yours');
  expect((await get('subscriptions', to)).items).toMatchObject([{ account: null, binds: false }]);
});

test.concurrent('a file binds its good rows once, and names the others', async () => {
  const [first, second] = [scenario.number().slice(3), scenario.number().slice(3)];
  const upload = (file: string, more = '') =>
    scenario.platform.request('POST', `/v1/subscriptions/import?category=bills${more}`, file);
  const file = `户号,手机号\n0051,${first}\n0052,${first}\n0051,${first}\n,${second}\n3.7E+12,${second}\n53,123`;
  expect((await upload(file, '&evidence=forms')).body).toMatchObject({
    accepted: 2,
    added: 2,
    rejected: [{ row: 5 }, { row: 6 }, { row: 7 }],
  });
  expect((await upload(file)).body).toMatchObject({ accepted: 2, added: 0 });
  expect((await get('subscriptions', first)).items).toMatchObject([
    { account: '0052', binds: true },
    { account: '0051' },
  ]);
  expect((await get('consents', first)).items).toMatchObject(Array(2).fill({ via: 'file', evidence: 'forms' }));

  expect((await upload(`phone,meter\n${second},9`)).body.errors).toMatchObject([{ field: 'accountColumn' }]);
  expect((await get('subscriptions', second)).items).toEqual([]);
  expect((await upload(`phone\n${second}`, '&withoutAccounts=true')).body).toMatchObject({ added: 1 });
});

test.concurrent('a business system can neither make nor see a binding', async () => {
  const client = await addClient(scenario.platform, { categories: ['offers'] });
  const customer = handset();
  const number = customer.number.slice(3);
  await customer.bind('61', 'bills');
  const refused = await Promise.all([
    client.request('POST', '/v1/subscriptions', { number, account: '62', category: 'offers' }),
    client.request('GET', `/v1/subscriptions?number=${number}`),
    client.request('POST', '/v1/subscriptions', { number, account: '63', category: 'bills' }),
    client.request('DELETE', `/v1/subscriptions?number=${number}&account=61&category=bills`),
    client.request('POST', '/v1/subscriptions/import?category=bills', `phone,account\n${number},63`),
    client.request('DELETE', `/v1/opt-outs/${number}`),
    client.request('GET', '/v1/inbound'),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(Array(7).fill(403));
  expect((await get('subscriptions', number)).items).toMatchObject([{ account: '61' }]);
});

describe('the order of consent', () => {
  const isStopped = async (number: string) => (await scenario.platform.call('GET', `/v1/opt-outs/${number}`)).stopped;

  test('on a healthy link, the last of a quick run counts', async () => {
    const ends = ['TD HF TD', 'HF TD HF'].map(async (run) => {
      const { number, text } = handset();
      run.split(' ').forEach(text);
      await untilAnswered(scenario, number, 3);
      return isStopped(number);
    });
    expect(await Promise.all(ends)).toEqual([true, false]);
  });

  test('an opt-in that comes again after a break lifts no newer opt-out', async () => {
    const runs = [
      { before: 'HF TD', again: 'HF', keywords: '_start _stop _doubted' },
      { before: 'HF TD', again: 'HF TD', keywords: '_start _stop _doubted _stop' },
      { before: 'HF', again: 'TD HF', keywords: '_start _stop _doubted' },
      { before: 'ALL TD', again: 'ALL', keywords: 'joinAll _stop _doubted' },
    ].map((run) => ({ ...run, ...handset() }));
    for (const { before, text } of runs) before.split(' ').forEach(text);
    for (const { before, number } of runs) await untilAnswered(scenario, number, before.split(' ').length);
    channel.dropLinks();
    for (const { again, text } of runs) again.split(' ').forEach(text);
    for (const { keywords, number } of runs) {
      const texts = await untilAnswered(scenario, number, keywords.split(' ').length);
      expect(texts.map(({ keyword }: any) => keyword).join(' ')).toBe(keywords);
      expect(texts[2]).toMatchObject({ outcome: 'fallback', error: expect.stringContaining('opt-out') });
      expect(await scenario.platform.call('GET', `/v1/opt-outs/${number}`)).toEqual({ stopped: true, categories: {} });
    }
  });
});

describe('with no workflow running', () => {
  test('a text is answered, and an opt-out holds', async () => {
    const customer = handset();
    await scenario.platform.kill('worker', 'SIGSTOP');
    try {
      expect(await customer.ask('STOP')).toBe('Stopped');
      expect(await send('bills', customer.number)).toBe('opted_out');
    } finally {
      await scenario.platform.kill('worker', 'SIGCONT');
    }
    const [{ workflowId }] = (await get('inbound', customer.number)).items;
    await until('its workflow', () => scenario.platform.temporal().workflow.getHandle(workflowId).result());
  });
});
