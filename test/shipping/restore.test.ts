// One platform is backed up with work of every kind unfinished, finishes it, and is then restored, on a Temporal that
// remembers what the database has forgotten.
import fs from 'node:fs';
import path from 'node:path';
import { newId } from '../../core/domain/message-id';
import { draft, submitsTo } from '../campaigns/helpers';
import { postrider } from '../cli/helpers';
import { sharedServers, startPlatform, tempDir } from '../support/platform';
import { Scenario, type TestChannel } from '../support/scenario';
import { freshDatabase, query } from '../support/servers';
import { until } from '../support/until';

const dir = tempDir();
const [backup, newDataDir] = [path.join(dir, 'backup'), path.join(dir, 'new')];
let scenario: Scenario;
let carrier: TestChannel;
let category: string;
let held: { id: string; to: string }[];
let silent: { id: string; to: string };
let brief: { id: string };
let campaign: Awaited<ReturnType<typeof draft>>;
let lostCampaign: Awaited<ReturnType<typeof draft>>;
let run: string;
let lastEvent: number;
const question = { id: newId(), from: '+8613700000001' };

const call = (method: string, route: string, body?: unknown) => scenario.platform.call(method, route, body);
const submits = (messages: { to: string }[]) =>
  submitsTo(
    carrier,
    messages.map(({ to }) => to),
  );
const cli = (...args: string[]) => postrider([...args, '--data-dir', scenario.platform.dataDir]);
const openAlerts = async () => (await call('GET', '/v1/alerts?open=true')).items.map(({ kind }: any) => kind);
const untilHas = (route: string, fields: object) =>
  until(`${route} to have ${JSON.stringify(fields)}`, async () => {
    expect(await call('GET', route)).toMatchObject(fields);
    return true;
  });

beforeAll(async () => {
  const servers = await sharedServers();
  const POSTRIDER_ADMIN_KEY = 'the-same-key-before-and-after';
  scenario = new Scenario(await startPlatform({ env: { ...servers, POSTRIDER_ADMIN_KEY } }));
  carrier = await scenario.addChannel();
  category = await scenario.addCategory();
  const impatient = await scenario.addCategory({ receiptTimeout: '60s', name: 'impatient' });
  silent = await scenario.send({ category: impatient, script: [{ receipt: 'lost' }] });
  await scenario.untilStatus(silent.id, 'sent');

  await call('PUT', '/v1/holds/all', {});
  held = await scenario.sendMany(6, { category });
  brief = await scenario.send({ category });
  campaign = await draft(scenario, { category, sendAt: new Date(Date.now() + 3_600_000).toISOString() }, 3);
  await campaign.post('start');
  const source = await freshDatabase();
  await query(source, 'CREATE TABLE ready (); CREATE TABLE done (n int)');
  await call('PUT', '/v1/sources/billing', { url: source });
  const steps = [
    { name: 'wait', stage: 1, wait: { query: 'SELECT true FROM ready', every: '200ms' } },
    { name: 'work', stage: 2, sql: 'INSERT INTO done VALUES (1)' },
  ];
  await call('PUT', '/v1/pipelines/bills', { source: 'billing', steps });
  run = (await call('POST', '/v1/pipelines/bills/runs', { dataDate: '2027-01-31' })).id;
  await Promise.all([campaign.workflow(), scenario.workflow(held[0].id)]);
  expect(await cli('backup', backup)).toMatchObject({ code: 0, stderr: '' });

  await call('DELETE', '/v1/holds/all');
  await call('POST', `${campaign.path}/schedule`, { sendAt: null });
  await query(source, 'INSERT INTO ready DEFAULT VALUES');
  lostCampaign = await draft(scenario, { category, sendAt: new Date(Date.now() + 3_600_000).toISOString() }, 1);
  await lostCampaign.post('start');
  await Promise.all([
    (await campaign.workflow()).result(),
    lostCampaign.workflow(),
    untilHas(`/v1/runs/${run}`, { status: 'succeeded' }),
  ]);
  await scenario.untilCounts({ delivered: 10 });
  lastEvent = Number((await call('GET', '/v1/events?cursor=latest')).nextCursor);
  await scenario.platform.stop();

  const DATABASE_URL = await freshDatabase();
  expect(await postrider(['restore', backup, '--data-dir', newDataDir], { DATABASE_URL })).toMatchObject({ code: 0 });
  // As if the back-up had had no hold of its own, a message near its expiry, an overdue receipt and an open question.
  await query(
    DATABASE_URL,
    `DELETE FROM settings WHERE kind = 'holds';
    UPDATE settings SET value = value || '{"receiptTimeout": "1s"}' WHERE name = 'impatient';
    UPDATE messages SET progress = (progress::jsonb || '{"expiresAt": 1}')::text WHERE id = '${brief.id}';
    INSERT INTO inbound_notes (id) VALUES ('${question.id}');
    INSERT INTO inbound_messages (id, channel, sender, recipient, text, incomplete, deadline, held_until)
    VALUES ('${question.id}', '${carrier.name}', '${question.from}', '10690001', 'Hello', false, now(), now())`,
  );
  const env = { ...servers, DATABASE_URL, POSTRIDER_ADMIN_KEY };
  Object.assign(scenario, { platform: await startPlatform({ env, dataDir: newDataDir }) });
  scenario.platform.key = POSTRIDER_ADMIN_KEY;
});

afterAll(async () => {
  await scenario?.stop();
  fs.rmSync(dir, { recursive: true, force: true });
});

test('all that was unfinished is held, with an alert, while new messages go', async () => {
  const fresh = await scenario.send({ category });
  await scenario.untilStatus(fresh.id, 'delivered');
  await until('the alert', async () => (await openAlerts()).includes('restored'));
  await scenario.untilMessage(silent.id, { status: 'queued', reason: 'restored' });
  const { reply } = await until('the reply', async () =>
    (await scenario.sql('SELECT reply FROM inbound_messages WHERE reply IS NOT NULL')).at(0),
  );
  expect(await scenario.read(reply)).toMatchObject({ reason: 'restored', attempts: [] });
  await scenario.untilStatus((await scenario.send({ category })).id, 'delivered');

  expect([submits(held), submits([silent]), submits([{ to: question.from }])]).toEqual([6, 1, 0]);
  expect(submitsTo(carrier, campaign.numbers)).toBe(3);
  expect((await call('GET', '/v1/restore')).held).toMatchObject({ messages: 8, campaigns: [campaign.id], runs: [run] });
});

test('one that expires in the hold may have arrived, so a retry of the failed leaves it out', async () => {
  await scenario.untilMessage(brief.id, { status: 'failed', reason: 'unconfirmed' });
  expect(await call('POST', '/v1/messages/retry', { all: true })).toMatchObject({ count: 0 });
});

test('new events come after every position that was given out before', async () => {
  // An event gets its position a moment after its status shows.
  await until('both deliveries', async () => {
    const { items } = await call('GET', `/v1/events?cursor=${lastEvent}`);
    expect(items.filter(({ data }: any) => data.status === 'delivered')).toHaveLength(2);
    return true;
  });
});

test('the workflow of a campaign that the restore lost ends', async () => {
  const workflow = scenario.platform.temporal().workflow.getHandle(`campaign-${lostCampaign.id}`);
  await workflow.signal('review');
  await expect(workflow.result()).rejects.toMatchObject({ cause: { cause: { type: 'CampaignGone' } } });
});

test('a scheduled run waits for the hold to end', async () => {
  const steps = [{ name: 'work', stage: 1, sql: 'SELECT 1' }];
  await call('PUT', '/v1/pipelines/daily', {
    source: 'billing',
    steps,
    schedule: { cron: '0 0 29 2 *', dataDate: 'today' },
  });
  await until('the schedule', () =>
    scenario.platform
      .temporal()
      .schedule.getHandle('pipeline-daily')
      .trigger()
      .then(() => true),
  );
  await untilHas('/v1/runs?pipeline=daily', {
    items: [{ status: 'waiting', reason: expect.stringContaining('restore') }],
  });
});

test('an operator releases or cancels some by a filter, and then releases the rest', async () => {
  expect(await call('POST', '/v1/messages/release', { all: true })).toMatchObject({ count: 0 });
  expect(await call('POST', '/v1/messages/cancel', { reason: 'restored', id: held[0].id })).toMatchObject({ count: 1 });
  expect(await call('POST', '/v1/messages/release', { reason: 'restored', to: held[1].to })).toMatchObject({
    count: 1,
  });
  await scenario.untilStatus(held[1].id, 'delivered');
  expect(submits(held)).toBe(7);

  const key = ['--key', scenario.platform.key];
  expect((await cli('restored', ...key)).stdout).toMatch(/Messages +6\n/);
  expect(await cli('restored', 'release', ...key)).toMatchObject({ code: 0 });
  expect(await call('GET', campaign.path)).toMatchObject({ status: 'scheduled' });
  await call('POST', `${campaign.path}/schedule`, { sendAt: null });
  await Promise.all([
    ...[...held.slice(1), silent].map(({ id }) => scenario.untilStatus(id, 'delivered')),
    untilHas(campaign.path, { status: 'completed' }),
    untilHas('/v1/runs', { items: [{ status: 'succeeded' }, { status: 'succeeded' }] }),
    until('the alert to clear', async () => !(await openAlerts()).includes('restored')),
  ]);
  expect([submits(held), submits([silent]), submitsTo(carrier, campaign.numbers)]).toEqual([11, 2, 6]);
  expect((await scenario.platform.request('POST', '/v1/restore/release')).status).toBe(409);
});

test('data that turns up elsewhere under running processes is held too, and can be canceled', async () => {
  const late = await scenario.send({ category, sendAt: new Date(Date.now() + 3_600_000).toISOString() });
  await scenario.sql(`UPDATE restore_state SET timeline = 'earlier';
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`);
  await untilHas('/v1/restore', { held: { messages: 1, cause: expect.stringContaining('point in time') } });
  expect(await until('the cancel', () => call('POST', '/v1/restore/cancel'))).toMatchObject({ messages: 1 });
  await scenario.untilStatus(late.id, 'canceled');
});

test('a restore overwrites nothing, and takes no damaged back-up and no other secret', async () => {
  const target = ['--data-dir', path.join(dir, 'refused')];
  const restore = async (env: Record<string, string>) => (await postrider(['restore', backup, ...target], env)).stderr;
  const DATABASE_URL = scenario.platform.databaseUrl;
  expect(await restore({ DATABASE_URL })).toContain('not empty');
  expect(await restore({ DATABASE_URL, POSTRIDER_SECRET: 'x'.repeat(20) })).toContain("not the back-up's");
  fs.appendFileSync(path.join(backup, 'database.dump'), '!');
  expect(await restore({ DATABASE_URL })).toContain('database.dump is missing or damaged');
  expect((await cli('backup', backup)).stderr).toContain('exists already');
});
