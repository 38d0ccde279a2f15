import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { CLIENT_ROUTES } from '../../api/access';
import { routes } from '../../api/routes';
import { reserveFreePort } from '../../cli/processes/ports';
import { Intake } from '../../core/services/accept';
import { createCampaign } from '../../core/services/campaigns/drafts';
import { openCore } from '../messages/own-core';
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';
import { addClient, noonZone, type TestClient } from './helpers';

let s: Scenario;
let bills: string;
let outages: string;
const later = () => new Date(Date.now() + 3_600_000).toISOString();
const bill = (fields = {}) => ({ to: s.number(), category: bills, text: 'Your bill', sendAt: later(), ...fields });

beforeAll(async () => {
  s = await startScenario({ env: { POSTRIDER_TIME_ZONE: noonZone() } });
  await s.addChannel();
  [bills, outages] = [await s.addCategory(), await s.addCategory()];
});

afterAll(() => s.stop());

async function draft(client: TestClient, rows: number) {
  const { id } = await client.call('POST', '/v1/campaigns', {
    name: 'March',
    category: bills,
    text: 'Hi',
    sendAt: later(),
  });
  const numbers = Array.from({ length: rows }, () => s.number());
  await client.call('PUT', `/v1/campaigns/${id}/recipients`, ['phone', ...numbers].join('\n'));
  return { id: id as string, numbers };
}

test("no route shows or changes another client's things", async () => {
  const [owner, other] = [
    await addClient(s.platform, { categories: [bills] }),
    await addClient(s.platform, { categories: [bills] }),
  ];
  const waiting = bill({ reference: 'r1', account: 'a1' });
  const message = await owner.call('POST', '/v1/messages', waiting);
  const ended = await owner.call('POST', '/v1/messages', bill());
  await owner.call('POST', `/v1/messages/${ended.id}/cancel`);
  const campaign = await draft(owner, 2);
  await owner.call('POST', `/v1/campaigns/${campaign.id}/start`);
  await until("the owner's event", async () => (await owner.call('GET', '/v1/events')).items.length);
  const secrets = [message.id, ended.id, campaign.id, owner.name, waiting.to, ...campaign.numbers];
  const filters = [
    {},
    { id: message.id },
    { reference: 'r1' },
    { account: 'a1' },
    { to: waiting.to },
    { campaign: campaign.id },
    { to: campaign.numbers[0] },
  ];
  const before = await s.sql('SELECT max(id) FROM audit_log WHERE action NOT LIKE $1', ['bulk.%']);

  const names = routes.map(({ method, path }) => `${method} ${path}`);
  expect(names).toEqual(expect.arrayContaining(Object.keys(CLIENT_ROUTES)));
  for (const { method, path, open } of routes) {
    const scope = CLIENT_ROUTES[`${method} ${path}`];
    const ask = async (id: string, query = {}, body = {}) => {
      const address = `${path.replace('{id}', id).replace(/\{\w+\}/g, '1')}?${new URLSearchParams(query)}`;
      const reply = await other.request(method, address, method === 'GET' ? undefined : body);
      for (const secret of secrets) expect(`${path} ${JSON.stringify(reply.body)}`).not.toContain(secret);
      return { path, status: reply.status, body: reply.body };
    };
    if (open) {
      expect(path).toMatch(/^\/(readyz|openapi\.json|soap|docs|demo|v1\/session)/);
    } else if (!scope || scope === 'subscriptions') {
      expect(await ask(message.id)).toMatchObject({ path, status: 403, body: { code: 'forbidden' } });
    } else if (path.includes('{') && scope !== 'self') {
      const reply = await ask(scope === 'message' ? message.id : campaign.id);
      expect(reply).toMatchObject({ path, status: 404 });
      expect(reply).toEqual(await ask(randomUUID()));
    } else if (scope !== 'self') {
      const withFilter = (filter: object) =>
        scope === 'query' ? ask('', filter) : ask('', {}, { all: true, ...filter });
      expect(await withFilter({ client: owner.name })).toMatchObject({ path, status: 403 });
      expect(await withFilter({})).toMatchObject({ path, status: 200 });
      for (const filter of filters) {
        const { status, body } = await withFilter(filter);
        if (status !== 200) expect(body.detail).toContain('is not a known field');
        else if (typeof body === 'string') expect(body.trim()).not.toMatch(/\n.*[1-9]/);
        else expect(JSON.stringify({ ...body, nextCursor: 0 })).not.toMatch(/[1-9]/);
      }
    }
  }

  expect(await s.sql('SELECT max(id) FROM audit_log WHERE action NOT LIKE $1', ['bulk.%'])).toEqual(before);
  expect(await owner.call('GET', `/v1/messages/${message.id}`)).toMatchObject({ status: 'scheduled' });
  expect((await owner.call('GET', '/v1/campaigns')).items).toMatchObject([
    { id: campaign.id, byStatus: { scheduled: 2 } },
  ]);
  expect((await owner.call('GET', '/v1/messages?reference=r1')).items).toMatchObject([{ id: message.id }]);
  expect((await owner.call('GET', '/v1/stats')).byStatus).toMatchObject({ scheduled: 1, canceled: 1 });
  expect((await other.call('POST', '/v1/messages', bill({ reference: 'r1' }))).id).not.toBe(message.id);
});

test('a client keeps to its categories, in messages and in campaigns', async () => {
  const client = await addClient(s.platform, { categories: [bills] });
  const refused = { status: 403, code: 'category_not_allowed' };
  const ask = async (method: string, route: string, body?: object) => (await client.request(method, route, body)).body;
  expect(await ask('POST', '/v1/messages', bill({ category: outages }))).toMatchObject(refused);
  expect(await ask('POST', '/v1/messages/batch', { messages: [bill({ category: outages }), bill()] })).toMatchObject({
    results: [{ error: refused }, { status: 'scheduled' }],
  });
  const campaign = { name: 'April', category: outages, text: 'Hi' };
  const { id } = await draft(client, 1);
  expect(await ask('POST', '/v1/campaigns', campaign)).toMatchObject(refused);
  expect(await ask('PUT', `/v1/campaigns/${id}`, campaign)).toMatchObject(refused);
  expect(await ask('POST', `/v1/campaigns/${id}/test`, { to: [s.number()], category: outages })).toMatchObject(refused);
  await s.platform.call('PUT', `/v1/clients/${client.name}`, { categories: [outages] });
  expect(await ask('POST', `/v1/campaigns/${id}/start`)).toMatchObject(refused);
  await client.call('POST', `/v1/campaigns/${id}/cancel`);
  expect(await ask('POST', `/v1/campaigns/${id}/follow-up`, { to: 'rest' })).toMatchObject(refused);
  expect(await client.call('GET', '/v1/me')).toEqual({ name: client.name, admin: false, categories: [outages] });
});

test('a client that is removed in the middle of its request can use no category', async () => {
  const client = await addClient(s.platform, { categories: [bills] });
  const message = bill({ category: outages });
  const headers = { authorization: `Bearer ${client.key}`, expect: '100-continue' };
  const slow = request(`${s.platform.url}/v1/messages`, { method: 'POST', headers, agent: false });
  await once(slow, 'continue');
  await s.platform.call('DELETE', `/v1/clients/${client.name}`);
  const [reply] = await once(slow.end(JSON.stringify(message)), 'response');
  expect(reply.resume().statusCode).toBe(401);

  // A process can also learn of the removal after it has let the request in.
  const core = await openCore(s.platform);
  try {
    const refused = { code: 'category_not_allowed' };
    expect(await new Intake(core).accept(client.name, [message, bill()])).toMatchObject([refused, refused]);
    const campaign = { name: 'May', category: outages, text: 'Hi' };
    await expect(createCampaign(core, client.name, campaign)).rejects.toMatchObject(refused);
  } finally {
    await core.close();
  }
  expect(await s.sql('SELECT 1 FROM messages WHERE client = $1', [client.name])).toEqual([]);
});

test('keys overlap, are kept only as hashes, and end with their revocation or their client', async () => {
  const client = await addClient(s.platform, { categories: [] });
  const keys = `/v1/clients/${client.name}/keys`;
  const next = await s.platform.call('POST', keys);
  const statuses = () =>
    Promise.all(
      [client.key, next.key].map(
        async (key) => (await client.request('GET', '/v1/me', undefined, { authorization: `Bearer ${key}` })).status,
      ),
    );
  expect(await statuses()).toEqual([200, 200]);
  const kept = [
    await s.platform.call('GET', keys),
    await s.sql('SELECT * FROM client_keys'),
    await s.sql('SELECT * FROM audit_log'),
  ];
  expect(kept[0].items).toMatchObject([{ id: client.keyId }, { id: next.id, hint: next.key.slice(-4) }]);
  expect(JSON.stringify(kept)).not.toContain(next.key);

  await s.platform.call('DELETE', `${keys}/${client.keyId}`);
  expect(await statuses()).toEqual([401, 200]);
  await s.platform.call('DELETE', `/v1/clients/${client.name}`);
  await s.platform.call('PUT', `/v1/clients/${client.name}`, { categories: [] });
  expect(await statuses()).toEqual([401, 401]);
});

test("clients and administrators' keys cannot share a name", async () => {
  const client = await addClient(s.platform, { categories: [] });
  await s.platform.call('PUT', '/v1/keys/li');
  const put = async (route: string) => (await s.platform.request('PUT', route, { categories: [] })).body.code;
  expect([await put(`/v1/keys/${client.name}`), await put('/v1/clients/li'), await put('/v1/clients/System')]).toEqual([
    'name_taken',
    'name_taken',
    'invalid',
  ]);
});

test("an address list goes by the socket's address", async () => {
  const client = await addClient(s.platform, { categories: [], addresses: ['10.20.0.0/16'] });
  const reply = await client.request('GET', '/v1/me', undefined, { 'x-forwarded-for': '10.20.0.1' });
  expect(reply.body).toMatchObject({ status: 403, code: 'address_not_allowed' });
  await s.platform.call('PUT', `/v1/clients/${client.name}`, {
    categories: [],
    addresses: ['10.20.0.0/16', '127.0.0.0/8'],
  });
  expect((await client.request('GET', '/v1/me')).status).toBe(200);
});

test('a quota is exact across two APIs, and a repeat or a refusal spends none', async () => {
  const port = await reserveFreePort();
  await s.platform.startRole('api', { POSTRIDER_PORT: String(port) });
  const client = await addClient(s.platform, { categories: [bills], dailyQuota: 25 });
  const first = bill({ reference: 'first' });
  const { id } = await client.call('POST', '/v1/messages', first);
  await client.call('POST', '/v1/messages/batch', { messages: [first, first, bill({ to: '12' })] });
  expect((await client.call('GET', '/v1/me')).spentToday).toBe(1);

  const send = async (url: string, index: number) => {
    const body = JSON.stringify(bill({ reference: `r${index}` }));
    return (
      await fetch(`${url}/v1/messages`, { method: 'POST', headers: { authorization: `Bearer ${client.key}` }, body })
    ).status;
  };
  const urls = [s.platform.url, `http://127.0.0.1:${port}`];
  const statuses = await Promise.all(Array.from({ length: 60 }, (_, index) => send(urls[index % 2]!, index)));
  expect(statuses.sort()).toEqual([...Array(24).fill(202), ...Array(36).fill(429)]);
  expect(await s.sql('SELECT 1 FROM message_keys WHERE client = $1', [client.name])).toHaveLength(25);

  expect((await client.call('POST', '/v1/messages', first)).id).toBe(id);
  const over = await client.request('POST', '/v1/messages/batch', { messages: [bill(), bill()] });
  expect(over.body).toMatchObject({ status: 429, code: 'quota_exceeded' });
  expect(Number(over.headers.get('retry-after')) / 3600).toBeGreaterThan(10);
  await s.platform.call('PUT', `/v1/clients/${client.name}`, { categories: [bills], dailyQuota: 26 });
  expect((await client.call('POST', '/v1/messages/batch', { messages: [bill(), bill()] })).results).toMatchObject([
    { status: 'scheduled' },
    { error: { code: 'quota_exceeded' } },
  ]);
});

test('a campaign spends its quota when it starts, once, and its tests spend too', async () => {
  const client = await addClient(s.platform, { categories: [bills], dailyQuota: 5 });
  const [small, large] = [await draft(client, 3), await draft(client, 6)];
  expect((await client.request('POST', `/v1/campaigns/${large.id}/start`)).body.code).toBe('quota_exceeded');
  await client.call('POST', `/v1/campaigns/${small.id}/test`, { to: [s.number()] });
  for (let times = 0; times < 2; times++) await client.call('POST', `/v1/campaigns/${small.id}/start`);
  await client.call('POST', `/v1/campaigns/${small.id}/schedule`, { sendAt: null });
  await until(
    'the campaign',
    async () => (await client.call('GET', `/v1/campaigns/${small.id}`)).byStatus.delivered === 3,
  );
  expect((await client.call('GET', '/v1/me')).spentToday).toBe(4);
});

test('a batch passes the rate whole, and is paid for by waiting', async () => {
  const client = await addClient(s.platform, { categories: [bills], ratePerSecond: 0.1 });
  const messages = Array.from({ length: 30 }, (_, index) => bill({ reference: `r${index}` }));
  const first = await client.call('POST', '/v1/messages/batch', { messages });
  expect(first.results.filter(({ id }: any) => id)).toHaveLength(30);
  const next = await client.request('POST', '/v1/messages', bill());
  expect(next.body).toMatchObject({
    status: 429,
    code: 'rate_limited',
    retryAfter: Number(next.headers.get('retry-after')),
  });
  expect(next.body.retryAfter).toBeGreaterThan(200);
  expect(next.body.retryAfter).toBeLessThanOrEqual(300);
  expect(await client.call('POST', '/v1/messages/batch', { messages })).toEqual(first);
});
