import { startScenario, type Scenario, type TestChannel } from '../support/scenario';

let scenario: Scenario;
let carrier: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel({ addsSignature: '国网电力' });
  category = await scenario.addCategory();
});
afterAll(() => scenario?.stop());

const call = (method: string, route: string, body?: unknown) => scenario.platform.call(method, route, body);
const send = async (message: object) =>
  (await scenario.platform.request('POST', '/v1/messages', { to: scenario.number(), category, ...message })).body;
const textOf = async (message: object) => (await scenario.read((await send(message)).id)).text;

test('versions go from draft to approved to retired, and a category can insist on approval', async () => {
  const strict = await scenario.addCategory({ requireTemplate: true });
  const message = { category: strict, template: 'bill', params: { 金额: '58.20' } };
  await call('PUT', '/v1/templates/bill', { text: '电费${金额}元', signature: '供电公司' });
  expect(await send(message)).toMatchObject({ status: 422, code: 'template_not_approved' });
  expect(await send({ category: strict, text: 'free' })).toMatchObject({ code: 'template_not_approved' });
  expect(await textOf({ ...message, category })).toBe('【供电公司】电费58.20元');

  await call('POST', '/v1/templates/bill/approve');
  const same = await call('PUT', '/v1/templates/bill', { text: '电费${金额}元', signature: '供电公司' });
  expect(same).toMatchObject({ version: 1, state: 'approved', variables: ['金额'] });
  const second = await call('PUT', '/v1/templates/bill', { text: '应缴${金额}元' });
  expect(second).toMatchObject({ version: 2, state: 'draft', inUse: 1 });
  expect(await textOf(message)).toBe('【供电公司】电费58.20元');
  await call('POST', '/v1/templates/bill@2/approve');
  expect(await textOf(message)).toBe('应缴58.20元');
  expect(await textOf({ ...message, template: 'bill@1' })).toBe('【供电公司】电费58.20元');

  expect((await call('POST', '/v1/templates/bill/retire')).inUse).toBeUndefined();
  expect(await send({ ...message, category })).toMatchObject({ detail: 'template is retired' });
  const audited = await scenario.sql(`SELECT action FROM audit_log WHERE subject = 'bill@1' ORDER BY id`);
  expect(audited.map(({ action }) => action)).toEqual(['templates.put', 'templates.approve', 'templates.retire']);
});

test('a reference is still a repeat after its template has changed', async () => {
  await call('PUT', '/v1/templates/note', { text: 'Pay ${sum}' });
  const message = { to: scenario.number(), template: 'note', params: { sum: 5 }, reference: 'once' };
  const { id } = await send(message);
  for (const text of ['Please pay ${sum}', 'Pay ${sum} by ${day}']) {
    await call('PUT', '/v1/templates/note', { text });
    expect(await send(message)).toMatchObject({ id });
    expect(await send({ ...message, params: { sum: 6 } })).toMatchObject({ code: 'reference_conflict' });
  }
});

test('in a batch, each bad use of a template is named and stops no other', async () => {
  await call('PUT', '/v1/templates/hello', { text: 'Hello ${name}' });
  const messages = [
    { template: 'hello', params: { name: 'Li' } },
    { template: 'hello', params: { name: '' } },
    { template: 'nothing' },
    { template: 'hello', text: 'Hello' },
    { text: 'Hello ${name}', params: { name: 'Li' } },
    {},
  ].map((message) => ({ to: scenario.number(), category, ...message }));
  const { results } = await call('POST', '/v1/messages/batch', { messages });
  const fields = results.map(({ error }: any) => error?.errors[0].field);
  expect(fields).toEqual([undefined, 'params.name', 'template', 'text', 'params', 'text']);
});

test("the preview and the wire agree on the room for the carrier's signature", async () => {
  const text = '电'.repeat(66);
  const preview = await call('POST', '/v1/preview', { text: '${a}', params: { a: text } });
  const expected = { text: `【国网电力】${text}`, encoding: 'ucs2', characters: 72, parts: 2 };
  expect(preview).toEqual({ ...expected, channels: [{ name: carrier.name, ...expected }] });
  const { id } = await scenario.send({ category, text });
  expect((await scenario.untilStatus(id, 'delivered')).attempts[0].parts).toHaveLength(2);
});

test('a settings file carries the version in use, and never brings back retired words', async () => {
  const apply = async (file: object, query = '') =>
    (await scenario.platform.request('POST', `/v1/settings/apply${query}`, file)).body;
  const first = { text: 'Due: ${sum}', signature: 'Grid', approved: true };
  const users = {
    keywords: { due: { action: 'reply', words: ['DUE'], arguments: ['sum'], template: 'due' } },
    pipelines: {
      due: {
        steps: [
          { name: 's', stage: 1, campaign: { http: scenario.platform.url, key: 'k', category, template: 'due' } },
        ],
      },
    },
  };
  expect((await apply({ keywords: users.keywords })).errors).toMatchObject([{ field: 'keywords.due.template' }]);
  const file = { templates: { due: first }, ...users };
  expect((await apply(file, '?dryRun=true')).changes).toHaveLength(3);
  expect((await scenario.platform.request('GET', '/v1/templates/due')).status).toBe(404);
  await apply(file);
  expect(await textOf({ template: 'due', params: { sum: 5 } })).toBe('【Grid】Due: 5');

  const second = { text: 'Owed: ${sum}' };
  await apply({ templates: { due: second } });
  const { templates } = await call('GET', '/v1/settings');
  expect(templates.due).toEqual(first);
  for (const same of [templates, { due: second }]) expect((await apply({ templates: same })).changes).toEqual([]);
  expect((await apply({ templates: { due: { ...second, approved: true } } })).changes).toMatchObject([
    { action: 'update', kind: 'templates', name: 'due', fields: [{ field: 'state', after: 'approved' }] },
  ]);
  expect(await call('GET', '/v1/templates/due')).toMatchObject({ version: 2, inUse: 2 });

  await apply({ templates: {} }, '?prune=true');
  expect((await call('GET', '/v1/settings')).templates).toEqual({});
  expect((await apply(file)).errors).toMatchObject([
    { field: 'templates.due.text', message: expect.stringContaining('retired') },
  ]);
});
