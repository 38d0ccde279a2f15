import { findLikelySpans } from '../../core/store/campaign-search';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { addColleagueKey } from '../support/users';
import { campaignOf, csv, draft } from './helpers';

let scenario: Scenario;
let carrier: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel();
  category = await scenario.addCategory();
});
afterAll(() => scenario?.stop());

const many = (count: number) => Array.from({ length: count }, () => `${scenario.number()}\n`).join('');

test.concurrent('rows become personal messages, and the others are named with their reasons', async () => {
  const campaign = await draft(scenario, { category, text: '${姓名}，电费${金额}元' });
  const [shared, other] = [scenario.number(), scenario.number()];
  const list = await campaign.upload(
    csv(
      '一月电费',
      '户号,手机号, 姓名 ,金额',
      `0012,${shared},张三,58.20`,
      `0013,${shared},张三,58.20`,
      `0012,${shared},张三,58.20`,
      '',
      '0014,1.39E+10,李四,1',
      `0015,${other},王五,`,
      `0016,${other},=1+1,\${姓名}`,
    ),
  );
  expect(list).toMatchObject({
    ...{ accepted: 3, repeatedCount: 1, rejectedCount: 2, parts: 3, expectedSeconds: 1, accountColumn: '户号' },
    repeated: [{ row: 5, reason: 'repeats row 3' }],
    rejected: [
      { row: 7, reason: expect.stringContaining('Excel') },
      { row: 8, reason: 'column "金额" is empty' },
    ],
  });
  expect(list.samples[0]).toMatchObject({ row: 3, to: shared, text: '张三，电费58.20元', encoding: 'ucs2', parts: 1 });
  expect((await campaign.download('rejects')).map(({ row, status }) => `${row} ${status}`)).toEqual([
    '5 repeated',
    '7 rejected',
    '8 rejected',
  ]);
  expect(await campaign.read()).toMatchObject({ status: 'draft', byStatus: { scheduled: 3 } });

  await Promise.all([campaign.post('start'), campaign.post('start')]);
  await campaign.until({ status: 'completed', byStatus: { delivered: 3, queued: 0 } });
  expect(await campaign.post('start')).toMatchObject({ status: 'completed' });
  expect(carrier.handset(shared)).toEqual(['张三，电费58.20元', '张三，电费58.20元']);
  expect(carrier.handset(other)).toEqual(['=1+1，电费${姓名}元']);

  const report = await campaign.download('report');
  expect(report.map(({ status }) => status)).toEqual([
    'delivered',
    'delivered',
    'repeated',
    'rejected',
    'rejected',
    'delivered',
  ]);
  const message = await scenario.read(report[0]!.messageId!);
  expect(message).toMatchObject({ account: '0012', campaign: campaign.id, deliveredAt: report[0]!.deliveredAt });
  expect(report[0]).toMatchObject({ account: "'0012", channel: carrier.name, receipts: 'DELIVRD' });
  expect(report[5]!.text).toMatch(/^'=1\+1/);
  await (await scenario.workflow(message.id)).result();
});

test.concurrent('a refusal reaches a client that is still sending, and keeps the old list', async () => {
  const campaign = await draft(scenario, { category, text: 'Pay ${sum}' });
  await campaign.upload(csv('phone,sum', '13900000001,5'));
  const refusal = await campaign.upload(Buffer.from(`phone,amount\n${'13900000001,5\n'.repeat(2_000_000)}`));
  expect(refusal).toMatchObject({ status: 422, detail: expect.stringMatching(/"sum".*"phone", "amount"/) });
  expect(await campaign.read()).toMatchObject({ recipients: 1 });
});

test.concurrent('a broken upload leaves nothing, and a new one replaces the list', async () => {
  const campaign = await draft(scenario, { category }, 2);
  const upload = campaign.beginUpload();
  upload.write(`phone\n${many(20_000)}`);
  await until('some rows to be stored', async () => (await campaign.storedRows()) > 2);
  upload.destroy();
  await until('its rows to go', async () => (await campaign.storedRows()) === 2);
  expect(await campaign.read()).toMatchObject({ recipients: 2 });
  expect(await campaign.upload(csv('phone', scenario.number()))).toMatchObject({ accepted: 1 });
  await until('the old rows to go', async () => (await campaign.storedRows()) === 1);
});

test.concurrent.each(['start', 'upload', 'edit'])('an upload that a(n) %s overtakes is refused', async (other) => {
  const campaign = await draft(scenario, { category }, 1);
  const upload = campaign.beginUpload();
  upload.write(`phone\n${many(20_000)}`);
  await until('some rows to be stored', async () => (await campaign.storedRows()) > 1);
  if (other === 'start') await campaign.post('start');
  else if (other === 'upload') await campaign.upload(csv('phone', scenario.number()));
  else await scenario.platform.call('PUT', campaign.path, { name: 'Notice', category, text: 'Other words' });
  upload.end(many(10));
  expect(await upload.status).toBe(409);
  expect(await campaign.read()).toMatchObject({ recipients: 1 });
});

test.concurrent('JSON pages can come twice and in any order, and are one list', async () => {
  const campaign = await draft(scenario, { category, text: '${account} owes ${sum}' });
  const to = scenario.number();
  const first = { to, account: 'A1', params: { sum: 5 } };
  const put = (page: number, recipients: object[]) =>
    scenario.platform.call('PUT', `${campaign.path}/recipients/pages/${page}`, { recipients });
  await put(2, [
    first,
    { to: '12', params: { sum: 1 } },
    { to, account: 'A2' },
    { to, account: 'A\0', params: { sum: 1 } },
  ]);
  expect(await campaign.post('recipients', { pages: 2 })).toMatchObject({ detail: expect.stringContaining('page 1') });
  await put(1, [first]);
  await put(1, [first]);
  const list = await campaign.post('recipients', { pages: 2 });
  expect(list).toMatchObject({ accepted: 1, repeated: [{ row: 2 }], rejected: [{ row: 3 }, { row: 4 }, { row: 5 }] });
  expect(await campaign.post('recipients', { pages: 2 })).toEqual(list);
  await campaign.post('start');
  await campaign.until({ status: 'completed' });
  expect(carrier.handset(to)).toEqual(['A1 owes 5']);
});

test.concurrent('a new text is checked against the stored rows, or changes nothing', async () => {
  const campaign = await draft(scenario, { category, text: 'Pay ${old}' });
  await campaign.upload(csv('phone,old,new', '13900000001,,5', '13900000002,4,', '139,1,1', '13900000003,1,2,3'));
  const edit = (text: string) => scenario.platform.request('PUT', campaign.path, { name: 'Notice', category, text });
  expect((await edit('Pay ${nothing}')).status).toBe(422);
  expect(await campaign.read()).toMatchObject({ text: 'Pay ${old}' });
  await edit('Pay ${new}');
  expect(await scenario.platform.call('GET', `${campaign.path}/recipients`)).toMatchObject({
    samples: [{ row: 2, text: 'Pay 5' }],
    rejected: [{ row: 3 }, { row: 4 }, { row: 5 }],
  });
});

test.concurrent('a test goes first, and a large campaign needs a second person for what it now holds', async () => {
  const { platform } = scenario;
  const guarded = await scenario.addCategory({ approvalAbove: 1, requireTemplate: true, repeatWindow: '1h' });
  const key = await addColleagueKey(platform, 'second');
  await platform.call('PUT', '/v1/templates/outage', { text: 'No power', signature: 'Grid' });
  await expect(draft(scenario, { category: guarded, template: 'outage' })).rejects.toThrow('template_not_approved');
  await platform.call('POST', '/v1/templates/outage/approve');
  const campaign = await draft(scenario, { category: guarded, template: 'outage' }, 2);

  const tester = campaign.numbers[0]!;
  await scenario.untilStatus((await campaign.post('test', { to: [tester] })).items[0].id, 'delivered');
  expect(await campaign.read()).toMatchObject({ waitingFor: 'approval', testedAt: expect.any(String), released: 0 });
  expect(await campaign.post('start')).toMatchObject({ code: 'approval_required' });
  expect(await campaign.post('approve')).toMatchObject({ code: 'second_person_required' });
  const { revision, approvedBy } = await campaign.post('approve', undefined, key);
  expect(approvedBy).toBe('second');

  await campaign.upload(csv('phone', ...campaign.numbers, scenario.number()));
  expect(await campaign.post('start')).toMatchObject({ code: 'approval_required' });
  expect(await campaign.post(`approve?revision=${revision}`, undefined, key)).toMatchObject({ code: 'wrong_state' });
  await campaign.post('approve', undefined, key);
  await platform.call('PUT', '/v1/templates/outage', { text: 'No power today' });
  await platform.call('POST', '/v1/templates/outage/approve');
  await platform.call('PUT', campaign.path, { name: 'Notice', category: guarded, template: 'outage' });
  expect(await campaign.post('start')).toMatchObject({ code: 'approval_required' });
  await campaign.post('approve', undefined, key);
  await campaign.post('start');
  await campaign.until({ status: 'completed', template: 'outage@2', byStatus: { delivered: 3 } });
  expect(carrier.handset(tester)).toEqual(['【Grid】No power', 'No power today']);
});

test.concurrent("the same list again within the category's repeat window sends only what is new", async () => {
  const windowed = await scenario.addCategory({ repeatWindow: '1h' });
  const first = await draft(scenario, { category: windowed }, 2);
  await first.post('start');
  await first.until({ status: 'completed' });
  const second = await draft(scenario, { category: windowed });
  await second.upload(csv('phone', ...first.numbers, scenario.number()));
  await second.post('start');
  await second.until({ status: 'completed', skipped: 2, byStatus: { delivered: 1, canceled: 2 } });
  expect(carrier.submitsTo(first.numbers[0]!)).toHaveLength(1);
  expect((await second.download('report'))[0]!.reason).toBe('repeats an earlier message, which is delivered');
});

test.concurrent('drafts are listed and can be deleted, and an empty one cannot start', async () => {
  const { platform } = scenario;
  expect(await (await draft(scenario, { category })).post('start')).toMatchObject({ status: 409 });
  await expect(draft(scenario, { category, sendAt: '2020-01-03T09:00:00+08:00' })).rejects.toThrow('in the past');
  const campaign = await draft(scenario, { category }, 3);
  const listed = async () => (await platform.call('GET', '/v1/campaigns?status=draft')).items.map(({ id }: any) => id);
  expect(await listed()).toContain(campaign.id);
  const { items, nextCursor } = await platform.call('GET', '/v1/campaigns?limit=1');
  expect((await platform.call('GET', `/v1/campaigns?limit=1&cursor=${nextCursor}`)).items[0].id < items[0].id).toBe(
    true,
  );
  await platform.call('DELETE', campaign.path);
  expect(await listed()).not.toContain(campaign.id);
  expect((await platform.request('GET', campaign.path)).status).toBe(404);
  await until('its rows to go', async () => (await campaign.storedRows()) === 0);
});

test.concurrent('search and cancel by filter reach recipients that are not released yet', async () => {
  const { platform } = scenario;
  const own = await scenario.addCategory();
  const [first, paid, last] = [scenario.number(), scenario.number(), scenario.number()];
  const file = csv('phone,account', `${first},U1`, `${paid},U2`, `${paid},U2`, `${last},U3`);
  const [running, waiting] = [
    await draft(scenario, { category: own, ratePerSecond: 0.01 }),
    await draft(scenario, { category: own }),
  ];
  for (const campaign of [running, waiting]) await campaign.upload(file);
  await running.post('start');
  await running.until({ byStatus: { delivered: 1 } });

  const search = (query: string) => platform.call('GET', `/v1/messages?category=${own}&${query}`);
  expect(await search('')).toMatchObject({
    items: [{ to: first }],
    unreleased: [{ to: paid, status: 'queued' }, { to: last }],
  });
  expect((await search('carrier=unicom')).unreleased).toBeUndefined();
  expect(await platform.call('GET', `/v1/messages/export?campaign=${running.id}`)).toContain(last);
  const cancel = (body: object) => platform.call('POST', '/v1/messages/cancel', { category: own, ...body });
  expect(await cancel({ dryRun: true })).toMatchObject({ count: 2 });
  expect(await cancel({ account: 'U2' })).toMatchObject({ count: 2 });
  expect(await cancel({ to: paid })).toMatchObject({ count: 0 });
  expect((await search('account=U2&status=canceled')).unreleased).toHaveLength(2);

  await running.post('schedule', { ratePerSecond: null });
  await running.until({ status: 'completed', byStatus: { delivered: 2, canceled: 1 } });
  expect(await running.post('follow-up', { to: 'rest' })).toMatchObject({ recipients: 0 });
  await platform.call('PUT', waiting.path, { name: 'Notice', category: own, text: 'Other words' });
  await waiting.post('start');
  await waiting.until({ status: 'completed', byStatus: { delivered: 2, canceled: 1 } });
  expect(carrier.submitsTo(paid)).toEqual([]);
});

test.concurrent.each(['page', 'name', 'schedule', 'rows'])(
  'whoever gave a draft its %s cannot approve it',
  async (what) => {
    const { platform } = scenario;
    const key = await addColleagueKey(platform, `gave-${what}`);
    const give = (method: string, route: string, body: unknown) =>
      platform.call(method, route, body, { authorization: `Bearer ${key}` });
    let campaign: ReturnType<typeof campaignOf> = await draft(scenario, { category }, 1);
    const { path } = campaign;
    if (what === 'page') {
      await give('PUT', `${path}/recipients/pages/1`, { recipients: [{ to: scenario.number() }] });
      await campaign.post('recipients', { pages: 1 });
      expect((await platform.call('GET', '/v1/audit?actor=gave-page')).items).toMatchObject([
        { action: 'campaigns.page', subject: campaign.id, after: { page: 1, rows: 1 } },
      ]);
    }
    if (what === 'name') await give('PUT', path, { name: 'Other', category, text: 'Power is off tomorrow' });
    if (what === 'schedule') await give('POST', `${path}/schedule`, { ratePerSecond: 1 });
    if (what === 'rows') {
      await give('PUT', `${path}/recipients`, csv('phone', scenario.number()));
      await campaign.post('cancel');
      campaign = campaignOf(scenario, (await campaign.post('follow-up', { to: 'rest' })).id);
    }
    expect(await campaign.post('approve', undefined, key)).toMatchObject({ code: 'second_person_required' });
  },
);

test.concurrent('a row whose earlier message still waits is not among the rest', async () => {
  const windowed = await scenario.addCategory({ repeatWindow: '24h' });
  const campaign = await draft(scenario, { category: windowed }, 1);
  const sendAt = new Date(Date.now() + 3_600_000).toISOString();
  await scenario.send({ category: windowed, to: campaign.numbers[0], text: 'Power is off tomorrow', sendAt });
  await campaign.post('start');
  await campaign.until({ status: 'completed', skipped: 1 });
  expect(await campaign.post('follow-up', { to: 'rest' })).toMatchObject({ recipients: 0 });
  expect(await campaign.post('follow-up', { to: ['uncertain'] })).toMatchObject({ recipients: 1 });
});

test.concurrent(
  'rows that were one message share its outcome, and are two if a follow-up tells them apart',
  async () => {
    const campaign = await draft(scenario, { category });
    const to = scenario.number();
    await campaign.upload(csv('phone,meter', `${to},M1`, `${to},M2`));
    await campaign.post('cancel');
    const count = async (body: object) => (await campaign.post('follow-up', body)).recipients;
    expect(await count({ to: 'rest', text: 'Meter ${meter}' })).toBe(2);
    expect(await count({ to: 'rest' })).toBe(1);
    expect(await count({ to: 'reached', text: 'Meter ${meter}' })).toBe(0);
  },
);

test.concurrent('a canceled row stays canceled under any new text, and no other row takes its place', async () => {
  const { platform } = scenario;
  const campaign = await draft(scenario, { category, text: 'Pay ${a}' });
  const [paid, other] = [scenario.number(), scenario.number()];
  await campaign.upload(csv('phone,a,b,c', `${paid},,1,1`, `${paid},5,,2`, `${paid},5,3,3`, `${other},5,4,4`));
  await platform.call('POST', '/v1/messages/cancel', { to: paid });
  for (const text of ['Pay ${b}', 'Pay ${c}']) {
    expect(await platform.call('PUT', campaign.path, { name: 'Notice', category, text })).toMatchObject({
      byStatus: { scheduled: 1, canceled: 3 },
    });
    const statuses = (await campaign.download('report')).map(({ status }) => status);
    expect(statuses).toEqual(['canceled', 'canceled', 'canceled', 'scheduled']);
  }
  await platform.call('POST', '/v1/messages/cancel', { to: other });
  expect(await campaign.post('test', { to: [paid] })).toMatchObject({ status: 422 });
});

test.concurrent('a number or an account is found anywhere in a list, by reading few of its rows', async () => {
  const { platform } = scenario;
  const campaign = await draft(scenario, { category });
  const rows = Array.from({ length: 5000 }, (_, n) => [scenario.number(), `far-${n % 4999}`] as const);
  await campaign.upload(csv('phone,account', ...rows.map((row) => row.join())));
  const found = async (query: Record<string, string>) =>
    (await platform.call('GET', `/v1/messages?${new URLSearchParams(query)}`)).unreleased?.map(({ row }: any) => row);
  for (const n of [0, 449, 450, 2000, 4999]) expect(await found({ to: rows[n]![0] })).toEqual([n + 2]);
  expect(await found({ account: 'far-0' })).toEqual([2, 5001]);
  expect(await found({ account: 'far-0', to: rows[0]![0] })).toEqual([2]);

  const [{ list }] = await scenario.sql('SELECT list FROM campaigns WHERE id = $1', [campaign.id]);
  const spans = await findLikelySpans({ query: (sql, values) => scenario.sql(sql, values) }, list, ['far-7']);
  expect(spans.reduce((sum, [after, upTo]) => sum + upTo - after, 0)).toBeLessThan(1000);
});
