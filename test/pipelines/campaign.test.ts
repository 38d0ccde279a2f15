import { purgeFeeds } from '../../core/store/pipelines/feeds';
import { addColleagueKey } from '../support/users';
import { DATE, startJobServer, startSite, type Site } from './helpers';

let site: Site;

beforeAll(async () => {
  site = await startSite();
  await site.scenario.addChannel();
  await site.sql('CREATE TABLE bills (tag text, account text, phone text, yuan numeric(8, 2), due date)');
});
afterAll(() => site?.scenario.stop());

/** Returns the category, which is the pipeline's own. */
async function define(name: string, rows: number, campaign: object = {}, settings = {}) {
  const category = await site.scenario.addCategory(settings);
  for (let n = 1; n <= rows; n++) await addBill(name, `00${n}`);
  const query = 'SELECT * FROM bills WHERE tag = ${tag} ORDER BY account';
  await site.define(name, [
    { campaign: { query, key: 'account', category, text: 'Pay ${yuan} by ${due}', ...campaign } },
  ]);
  return category;
}

const addBill = (tag: string, account: string, phone = site.scenario.number()) =>
  site.sql('INSERT INTO bills VALUES ($1, $2, $3, 58.2, $4)', [tag, account, phone, DATE]);
const rerun = (name: string) => site.run(name, 'succeeded', { rerun: true });
const delivered = (count: number, category: string) => site.scenario.untilCounts({ delivered: count }, category);

test.concurrent('a rerun texts no one twice, and sends changed rows only on a word', async () => {
  const category = await define('bills', 3);
  await addBill('bills', '004', 'none');
  const [first] = (await site.run('bills')).steps;
  expect(first.report).toMatchObject({ rows: 4, fresh: 4, rejected: 1 });
  await delivered(3, category);
  const { items } = await site.call('GET', `/v1/messages?category=${category}&account=001`);
  expect(await site.scenario.read(items[0].id)).toMatchObject({
    text: 'Pay 58.20 by 2027-01-31',
    reference: `bills/${DATE}/s1/001`,
  });

  await site.sql(`UPDATE bills SET yuan = 60 WHERE tag = 'bills' AND account = '002'`);
  await site.sql(`UPDATE bills SET phone = $1 WHERE tag = 'bills' AND account = '004'`, [site.scenario.number()]);
  const second = await rerun('bills');
  expect(second.steps[0].report).toMatchObject({ fresh: 1, unchanged: 2, changed: 1 });
  await delivered(4, category);
  const { id } = await rerun('bills');
  expect((await site.request('POST', `/v1/runs/${second.id}/steps/s1/changes/send`)).status).toBe(409);
  expect((await site.call('GET', `/v1/runs/${id}/steps/s1/changes`)).items).toEqual([
    { id: '2', key: '002', reason: 'changed' },
  ]);
  for (let times = 0; times < 2; times++) await site.call('POST', `/v1/runs/${id}/steps/s1/changes/send`);
  await delivered(5, category);
  expect((await rerun('bills')).steps[0]).toMatchObject({ message: '4 sent before' });
});

test.concurrent('the rows of a campaign that was canceled are reported, and not sent by themselves', async () => {
  const category = await define('stopped', 2);
  await site.call('PUT', '/v1/holds/stopped', { category });
  const { campaign } = (await site.run('stopped')).steps[0];
  expect((await rerun('stopped')).steps[0].report).toMatchObject({ unchanged: 2 });
  await site.call('POST', `/v1/campaigns/${campaign}/cancel`);
  await site.call('DELETE', '/v1/holds/stopped');
  const { id, steps } = await rerun('stopped');
  expect(steps[0].report).toMatchObject({ fresh: 0, canceled: 2 });
  expect(await site.scenario.counts(category)).toEqual({});
  await site.call('POST', `/v1/runs/${id}/steps/s1/changes/send`);
  await delivered(2, category);

  // These went under references of their own, which a rerun does not use.
  await site.scenario.sql(`UPDATE feeds SET created_at = now() - interval '91 days' WHERE scope LIKE 'stopped/%'`);
  await purgeFeeds({ query: (sql, values) => site.scenario.sql(sql, values) }, 90);
  const late = await rerun('stopped');
  expect(late.steps[0].report).toMatchObject({ fresh: 0, forgotten: 2 });
  expect(await site.scenario.counts(category)).toEqual({ delivered: 2 });
});

test.concurrent.each([
  ['many', 'more than 1', { rows: { max: 1 } }, {}],
  ['few', 'fewer than 3', { rows: { min: 3 } }, {}],
  [
    'stale',
    'over 100ms old',
    { staleAfter: '100ms', query: 'SELECT bills.* FROM bills, pg_sleep(0.2) WHERE tag = ${tag}' },
    {},
  ],
  ['large', 'its category', {}, { approvalAbove: 1 }],
  ['backfill', 'backfill', {}, {}],
])('a campaign waits for approval: %s', async (name, why, campaign, settings) => {
  const category = await define(name, 2, campaign, settings);
  const backfill = async () =>
    (await site.call('POST', `/v1/pipelines/${name}/backfill`, { from: DATE, to: DATE })).items[0].id;
  const id = await (name === 'backfill' ? backfill() : site.start(name));
  await site.untilRun(id, { status: 'waiting', reason: expect.stringContaining(why) });
  await site.untilAlert('run_needs_approval', name);
  expect(await site.scenario.counts(category)).toEqual({});
  const approve = (headers = {}) =>
    site.scenario.platform.request('POST', `/v1/runs/${id}/approve`, undefined, headers);
  const own = await approve();
  expect(own.body.code).toBe(name === 'large' ? 'second_person_required' : undefined);
  if (name === 'large')
    await approve({ authorization: `Bearer ${await addColleagueKey(site.scenario.platform, 'second')}` });
  await site.untilRun(id, 'succeeded');
  await delivered(2, category);
});

test.concurrent('a text that its category may not send is refused on saving, not at the end of the run', async () => {
  await expect(define('free', 0, {}, { requireTemplate: true })).rejects.toThrow('steps.0.campaign.template');
});

test.concurrent('a key that two rows share fails the step, with nothing sent', async () => {
  const category = await define('twice', 2);
  await addBill('twice', '002');
  expect((await site.run('twice', 'failed')).steps[0].message).toBe('key must tell the rows apart, and two have "002"');
  expect(await site.scenario.counts(category)).toEqual({});
});

test.concurrent('rows can come over HTTP, a page at a time', async () => {
  const row = (account: string) => ({ account, phone: site.scenario.number(), yuan: 0.1 + 0.2, due: DATE });
  const { url } = await startJobServer((_, { cursor }) =>
    cursor ? { code: 0, rows: [row('b')] } : { code: 0, rows: [row('a')], cursor: 'a' },
  );
  const category = await define('oracle', 0, { query: undefined, http: url });
  await site.run('oracle');
  await delivered(2, category);
  const text = `Pay 0.3 by ${DATE}`;
  expect((await site.call('GET', `/v1/messages?category=${category}`)).items).toMatchObject([{ text }, { text }]);
});
