// The tests follow one platform through its years, so their order matters.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from 'pg';
import { newId } from '../../core/domain/message-id';
import { monthAt } from '../../core/domain/retention';
import { csv, draft } from '../campaigns/helpers';
import { postrider } from '../cli/helpers';
import { untilAnswered } from '../inbound/helpers';
import { startSite, type Site } from '../pipelines/helpers';
import { tempDir } from '../support/platform';
import type { Scenario, TestChannel } from '../support/scenario';
import { freshDatabase } from '../support/servers';
import { until } from '../support/until';
import { archiveDir, archiveFiles, backdate, placesOf, proofOf, untilQuiet, untilSettled } from './helpers';

const [ANN, BOB, DEAD] = ['13712345678', '13787654321', '13700000404'];
const TEXT = '=欠费 "58.20"\n\\ 😀 '.repeat(6).trim();

let site: Site;
let scenario: Scenario;
let carrier: TestChannel;
let category: string;
let old: Awaited<ReturnType<typeof backdate>>;
let campaign: Awaited<ReturnType<typeof draft>>;
let before: { rows: unknown; stats: unknown; proof: Record<string, string>[]; report: unknown };

const cli = (...args: string[]) => postrider([...args, '--data-dir', scenario.platform.dataDir]);
const stats = () => site.call('GET', `/v1/stats?category=${category}`);
const untilWorkerWaits = (start: string) =>
  until(`a wait in ${start}`, async () => {
    const sql = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation' AND query LIKE $1`;
    return (await scenario.sql(sql, [`%${start}%`])).length;
  });

const untilCampaignsEnd = () =>
  until(
    'the campaigns',
    async () => (await scenario.sql(`SELECT FROM campaigns WHERE ended_at IS NULL AND status <> 'draft'`)).length === 0,
  );

/** Every row that goes with the month. */
const rowsOf = ({ firstId, endId }: typeof old) =>
  scenario.sql(
    `SELECT t::text FROM messages t WHERE id BETWEEN $1 AND $2 UNION ALL SELECT t::text FROM message_contents t WHERE id BETWEEN $1 AND $2
    UNION ALL SELECT t::text FROM inbound_messages t WHERE id BETWEEN $1 AND $2
    UNION ALL SELECT t::text FROM message_keys t WHERE message_id BETWEEN $1 AND $2
    UNION ALL SELECT t::text FROM campaign_rows t JOIN campaigns USING (list) WHERE ended_at < $3
    UNION ALL SELECT t::text FROM campaign_messages t WHERE message_id BETWEEN $1 AND $2
    UNION ALL SELECT t::text FROM audit_log t WHERE at < $3 ORDER BY 1`,
    [firstId, endId, new Date(old.end)],
  );

/** Stops the worker at the first statement that needs what this locks. */
async function holding(statement: string, work: (client: Client) => Promise<unknown>) {
  const client = new Client(scenario.platform.databaseUrl);
  await client.connect();
  try {
    await client.query(`BEGIN; ${statement}`);
    await work(client);
  } finally {
    await client.end();
  }
}

async function leaveTraces() {
  campaign = await draft(scenario, { category, text: 'Dear ${name}' });
  await campaign.upload(csv('phone,name', `${ANN},Annabel`, `${BOB},Robert`, `${ANN}x,Annabel`));
  await campaign.post('start');
  await campaign.until({ status: 'completed' });
  carrier.sendInbound({ from: `+86${ANN}`, to: '95598', text: 'Annabel here' });
  const texts = await until(
    'her text',
    async () =>
      (await untilAnswered(scenario, `+86${ANN}`, 1)).filter(({ id }: any) => id > monthAt(Date.now(), -1).firstId)[0],
  );
  if (texts.reply) await scenario.untilStatus(texts.reply.id, 'delivered');
  await site.call('PUT', `/v1/numbers/${ANN}`, { note: 'Annabel has moved' });
}

beforeAll(async () => {
  site = await startSite();
  ({ scenario } = site);
  carrier = await scenario.addChannel();
  category = await scenario.addCategory({ resend: { max: 0 } });
  await scenario.send({ category, to: ANN, text: TEXT, account: '0042', reference: 'ann-1', topic: 'bill' });
  await scenario.send({ category, to: BOB, account: '0042', reference: 'bob-1' });
  await scenario.send({ category, to: `+86${DEAD}`, script: [{ delivery: 'vacant' }] });
  const query = `SELECT 'k1' AS id, '${BOB}' AS phone`;
  await site.define('bills', [{ campaign: { query, key: 'id', category, text: 'Your bill' } }]);
  await site.run('bills');
  await leaveTraces();
  await scenario.untilCounts({ delivered: 5, failed: 1 }, category);
  await untilCampaignsEnd();
  old = await backdate(scenario, 9);
  const [rows, proof, report] = [
    await rowsOf(old),
    await proofOf(scenario, `number=${ANN}`),
    await campaign.download('report'),
  ];
  before = { rows, stats: await stats(), proof, report };
});
afterAll(() => scenario?.stop());

async function triggerSchedule() {
  const temporal = scenario.platform.temporal();
  const schedule = temporal.schedule.getHandle('archives');
  const { length } = (await until('the schedule', () => schedule.describe())).info.recentActions;
  await schedule.trigger('ALLOW_ALL');
  const { action } = await until('a run', async () => (await schedule.describe()).info.recentActions[length]);
  await temporal.workflow.getHandle(action.workflow.workflowId, action.workflow.firstExecutionRunId).result();
}

test('nothing leaves while no retention is set, and bad requests are refused', async () => {
  await triggerSchedule();
  expect((await site.request('POST', `/v1/archives/run?month=${old.name}`)).status).toBe(409);
  expect(await rowsOf(old)).toEqual(before.rows);
  expect((await site.request('PUT', '/v1/retention/default', { months: 0 })).body.errors[0].field).toBe('months');
  expect((await site.request('PUT', '/v1/retention/other', { months: 1 })).status).toBe(422);
  await site.call('POST', '/v1/settings/apply', { retention: { default: { months: 9 } } });
  expect(await site.call('POST', '/v1/archives/run')).toEqual({ items: [] });
  expect((await site.request('POST', `/v1/archives/run?month=${old.name}`)).status).toBe(409);
  expect((await site.request('POST', `/v1/archives/${old.name}/restore`)).status).toBe(409);
  expect((await site.request('POST', '/v1/archives/2001-01/restore')).status).toBe(404);
  expect((await site.request('GET', '/v1/archives/2026-13')).status).toBe(422);
  expect((await site.request('GET', '/v1/proof')).status).toBe(422);
  await site.call('PUT', '/v1/retention/default', { months: 8 });
});

test('a proof has every part, with its carrier id, submit time and raw receipt, and is safe in a spreadsheet', () => {
  const parts = before.proof.filter(({ reference }) => reference === 'ann-1');
  expect(parts.map(({ part }) => part)).toEqual(['1', '2']);
  for (const part of parts) {
    expect(part).toMatchObject({ text: `'${TEXT}`, account: "'0042", status: 'delivered', receiptState: 'delivered' });
    expect(part.rawReceipt).toContain(`id:${part.carrierId!.replace("'", '')}`);
    expect(Date.parse(part.submittedAt!)).toBeLessThanOrEqual(Date.parse(part.receiptAt!));
  }
});

test('a month with an unfinished message stays, and raises an alert', async () => {
  const setStatus = (from: string, to: string) =>
    scenario.sql('UPDATE messages SET status = $2 WHERE status = $1', [from, to]);
  await setStatus('failed', 'scheduled');
  await site.call('POST', '/v1/archives/run');
  expect(await untilSettled(scenario, old.name)).toMatchObject({
    state: 'live',
    problem: expect.stringContaining('unfinished'),
  });
  await setStatus('scheduled', 'failed');
  await site.untilAlert('archive_failed', old.name);
});

test('files that are not what the tables hold drop nothing', async () => {
  await holding('LOCK campaign_messages', async (client) => {
    await site.call('POST', '/v1/archives/run');
    await untilWorkerWaits('campaign_messages');
    await client.query(`UPDATE inbound_messages SET text = text || '!'; COMMIT`);
  });
  expect(await untilSettled(scenario, old.name)).toMatchObject({
    state: 'live',
    problem: expect.stringContaining('inbound_messages that were read back'),
  });
  expect(readdirSync(archiveDir(scenario))).toEqual([]);
  await scenario.sql(`UPDATE inbound_messages SET text = rtrim(text, '!')`);
  expect(await rowsOf(old)).toEqual(before.rows);
});

test('sending goes on while the drop waits, for a dump however long; a change or a kill after verifying loses nothing', async () => {
  const other = await scenario.addCategory();
  await holding('LOCK message_contents IN ACCESS SHARE MODE', async (client) => {
    await site.call('POST', '/v1/archives/run');
    await untilWorkerWaits('DROP TABLE');
    await scenario.platform.kill('worker');
    const [first] = readdirSync(archiveDir(scenario));
    await until('another try', () => !readdirSync(archiveDir(scenario)).includes(first!), 120_000);
    await untilWorkerWaits('DROP TABLE');
    await scenario.untilStatus((await scenario.send({ category: other })).id, 'delivered');
    await scenario.sql(`UPDATE messages SET progress = replace(progress, 'err:', 'late:') WHERE status = 'failed'`);
    before.rows = await rowsOf(old);

    await client.query(`SET application_name = 'pg_dump'`);
    const asking = `SELECT query_start::text AS at FROM pg_stat_activity
      WHERE datname = current_database() AND query LIKE 'SELECT FROM pg_stat_activity%''pg_dump'''`;
    const seen = new Set<string>();
    await until('it to look for the dump thrice, with no try between', async () => {
      const [row] = await scenario.sql(asking);
      if (!row) seen.clear();
      return row && seen.add(row.at).size === 3;
    });
  });
  const messages = 6 + before.proof.filter((line) => line.category !== category && line.part === '1').length;
  const { state, problem, ...archived } = await untilSettled(scenario, old.name);
  expect([state, problem, archived.messages]).toEqual(['archived', undefined, messages]);
  expect((await proofOf(scenario, `number=${DEAD}`))[0]!.rawReceipt).toContain('late:');
  expect(readdirSync(archiveDir(scenario))).toHaveLength(1);
  expect(await rowsOf(old)).toEqual([]);
  expect(await scenario.sql('SELECT * FROM topics')).toEqual([]);
  await site.untilAlert('archive_failed', old.name, false);
});

test('statistics and proofs outlive the month, and a rerun texts no one again', async () => {
  expect(await stats()).toEqual(before.stats);
  expect(await proofOf(scenario, `number=${ANN}`)).toEqual(before.proof);
  expect(await proofOf(scenario, `number=${ANN}&from=${new Date(old.end).toISOString()}`)).toEqual([]);
  const { stdout } = await cli('archive', 'proof', '--account', '0042');
  expect(stdout.match(/\w+-1(?=,category)/g)).toEqual(['ann-1', 'ann-1', 'bob-1']);
  expect((await site.call('GET', '/v1/audit?action=exports')).items[0]).toMatchObject({
    subject: '/v1/proof',
    after: { account: '0042' },
  });
  expect((await site.request('GET', `${campaign.path}/report`)).body.detail).toContain(`archive of ${old.name}`);
  expect((await site.run('bills', 'succeeded', { rerun: true })).steps[0].report).toMatchObject({
    fresh: 0,
    forgotten: 1,
  });
});

test('a back-up brings the archives back, and it and the doctor say when one is out of reach', async () => {
  const dir = tempDir();
  const [whole, lacking, restored] = ['whole', 'lacking', 'restored'].map((name) => path.join(dir, name));
  const files = archiveFiles(scenario);
  const unmounted = (...args: string[]) =>
    postrider([...args, '--data-dir', scenario.platform.dataDir], { POSTRIDER_ARCHIVE_DIR: dir });
  try {
    expect([await cli('backup', whole!), await unmounted('backup', lacking!), await unmounted('doctor')]).toMatchObject(
      [
        { code: 0 },
        { code: 1, stderr: expect.stringContaining(`lacks the archives ${old.name}`) },
        { code: 1, stdout: expect.stringMatching(new RegExp(`Not whole in .*${old.name}`)) },
      ],
    );
    expect(readdirSync(lacking!)).toContain('database.dump');
    await postrider(['restore', whole!, '--data-dir', restored!], { DATABASE_URL: await freshDatabase() });
    for (const file of files) {
      expect(readFileSync(file.replace(scenario.platform.dataDir, restored!))).toEqual(readFileSync(file));
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
});

test('a damaged archive gives an error, and neither a shorter proof nor half a month', async () => {
  const files = archiveFiles(scenario).filter((file) => file.includes('/messages.'));
  const contents = files.map((file) => readFileSync(file));
  files.forEach((file, index) => writeFileSync(file, contents.at(index - 1)!));
  expect((await site.request('GET', `/v1/proof?number=${ANN}`)).body).toMatchObject({ code: 'archive_unavailable' });
  await site.call('POST', `/v1/archives/${old.name}/restore`);
  expect(await untilSettled(scenario, old.name)).toMatchObject({
    state: 'archived',
    problem: expect.stringContaining('damaged'),
  });
  files.forEach((file, index) => writeFileSync(file, contents[index]!));
});

test('a restored month is as it was, is not sent or counted again, and stays', async () => {
  expect(await cli('archive', 'restore', old.name)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('kept until'),
  });
  expect(await rowsOf(old)).toEqual(before.rows);
  expect(await campaign.download('report')).toEqual(before.report);
  expect((await scenario.send({ category, to: BOB, account: '0042', reference: 'bob-1' })).id < old.endId).toBe(true);
  expect(await site.call('POST', '/v1/messages/retry', { category })).toMatchObject({ count: 0 });
  expect(await stats()).toEqual(before.stats);
  expect(await proofOf(scenario, `number=${ANN}`)).toEqual(before.proof);
  await triggerSchedule();
  expect(await untilSettled(scenario, old.name)).toMatchObject({ state: 'restored' });

  await scenario.sql(`UPDATE archives SET keep_until = now() - interval '1 day'`);
  await triggerSchedule();
  expect((await cli('archive', 'list')).stdout).toContain(`${old.name}  archived`);
  expect(readdirSync(archiveDir(scenario))).toHaveLength(1);
});

test('an erasure leaves only the block and the opt-out, and a restore brings nothing back', async () => {
  await leaveTraces();
  const query = `SELECT ${Number(ANN) - 1} + 1 AS phone`;
  await site.define('by-phone', [{ campaign: { query, key: 'phone', category, text: 'Your reading' } }]);
  await site.run('by-phone');
  await untilCampaignsEnd();
  await site.call('POST', '/v1/subscriptions', { number: ANN, account: '0042', category: 'bill' });
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
  const waiting = await scenario.send({ category, to: ANN, reference: `r-${ANN}`, topic: 'bill', sendAt: tomorrow });
  const unsent = await draft(scenario, { category });
  await unsent.upload(csv('phone', ANN, BOB));
  await site.call('PUT', `/v1/opt-outs/${ANN}`, {});
  await site.call('POST', '/v1/numbers/block-list', `phone\n${ANN}\n${DEAD}`);
  await site.call('PUT', `/v1/numbers/${ANN}`, { blocked: true, note: 'Annabel asked' });
  // As a restore that was cut short leaves it, and as notes that were made while their messages were being erased.
  await scenario.sql(`INSERT INTO message_contents (id, recipient, text) VALUES ($1, $2, 'Annabel')`, [
    newId(),
    `+86${ANN}`,
  ]);
  await scenario.sql('INSERT INTO relay_notes SELECT gen_random_uuid(), now(), 0 FROM generate_series(1, 20)');
  await untilQuiet(scenario);
  const [bobs, { byStatus }] = [await proofOf(scenario, `number=${BOB}`), await stats()];
  expect(await placesOf(scenario, ANN)).toEqual(
    expect.arrayContaining([
      'archive:accounts',
      'archive:audit_log',
      'archive:campaign_rows',
      'campaign_lists',
      'consents',
      'topics',
    ]),
  );

  // With the archives out of reach it is not done, and says so.
  expect((await cli('erase', ANN)).code).toBe(2);
  renameSync(archiveDir(scenario), `${archiveDir(scenario)}.away`);
  const { id } = await site.call('POST', '/v1/erasures', { number: ANN });
  await until('its problem', async () => (await site.call('GET', `/v1/erasures/${id}`)).problem);
  renameSync(`${archiveDir(scenario)}.away`, archiveDir(scenario));
  await scenario.sql('UPDATE erasures SET retry_at = now()');
  const done = await until('the erasure', async () => {
    const erasure = await site.call('GET', `/v1/erasures/${id}`);
    return erasure.status === 'done' && erasure;
  });
  expect(done.archivedMessages).toBe(new Set(before.proof.map(({ messageId }) => messageId)).size);

  expect(await placesOf(scenario, ANN)).toEqual(['numbers', 'opt_outs']);
  expect(await placesOf(scenario, 'Annabel')).toEqual([]);
  expect((await site.request('GET', `/v1/messages/${waiting.id}`)).status).toBe(404);
  expect((await stats()).byStatus).toEqual({ ...byStatus, scheduled: 0, canceled: 1 });
  expect(await unsent.read()).toMatchObject({ status: 'draft' });
  expect((await site.call('GET', '/v1/audit?action=numbers.erase')).items.map(({ subject }: any) => subject)).toEqual([
    id,
    id,
  ]);
  expect((await site.request('GET', '/v1/events')).status).toBe(200);

  await site.call('POST', `/v1/archives/${old.name}/restore`);
  expect(await untilSettled(scenario, old.name)).toMatchObject({ state: 'restored' });
  expect(await placesOf(scenario, ANN)).toEqual(['numbers', 'opt_outs']);
  expect(await proofOf(scenario, `number=${BOB}`)).toEqual(bobs);
  expect((await site.run('by-phone', 'succeeded', { rerun: true })).steps[0].report).toMatchObject({
    fresh: 0,
    forgotten: 1,
  });
  expect(scenario.platform.log()).not.toContain(ANN);
});
