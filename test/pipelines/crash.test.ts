import { until } from '../support/until';
import { series, startSite, type Site } from './helpers';

let site: Site;
beforeAll(async () => {
  site = await startSite();
  // A deferred trigger runs within COMMIT, which lets a test hold a unit there.
  await site.sql(`
    CREATE FUNCTION hold_commit() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      PERFORM set_config('application_name', 'postrider-test ' || new.tag, true);
      PERFORM pass_gate(new.tag);
      RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON done DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (new.date = 'held') EXECUTE FUNCTION hold_commit()`);
});
afterAll(() => site?.scenario.stop());

const HELD_IN_COMMIT = {
  sql: `WITH row AS (INSERT INTO done (tag, date) VALUES (\${tag}, 'held'))
    SELECT set_config('postrider.set', jsonb_build_object('mark', \${mark}::int + 1)::text, true)`,
};

const HELD_IN_SECOND_PAGE = `SELECT n AS account, 13900000000 + n AS phone, CASE WHEN n = 2100
  THEN set_config('application_name', 'postrider-test feed', true) || pass_gate('feed') END FROM generate_series(1, 2200) n`;

async function begin(tag: string, step: object, atWork = 1) {
  await Promise.all([site.define(tag, [step], { params: { mark: 0 } }), site.close(tag)]);
  const id = await site.start(tag);
  await site.untilAtWork(tag, atWork);
  return id;
}

const unitOf = async (id: string, status: string) => (await site.untilRun(id, status)).steps[0].units[0];

test('kill -9 before, during and after a commit leaves each unit done once', async () => {
  const { platform } = site.scenario;
  const [before, during, after, restarted, itself, sly, feed] = await Promise.all([
    begin('before', { call: 'work', forEach: series(20), parallel: 3 }, 3),
    begin('during', HELD_IN_COMMIT),
    begin('after', HELD_IN_COMMIT),
    begin('restarted', HELD_IN_COMMIT),
    begin('itself', { call: 'work_and_commit', commitsItself: true }),
    begin('sly', { sql: `INSERT INTO done (tag) VALUES ('sly'); COMMIT; CALL work('{"tag": "sly"}', 0, '')` }),
    begin('feed', { campaign: { query: HELD_IN_SECOND_PAGE, key: 'account', category: 'bill', text: 'Hello' } }),
  ]);
  // Frozen, the worker cannot record the commits that now go through.
  await platform.kill('worker', 'SIGSTOP');
  for (const tag of ['after', 'restarted']) {
    await site.open(tag);
    await until('the commit', async () => (await site.done(tag)).length === 1);
  }
  await site.scenario.sql(`UPDATE run_units SET source_life = 'before a crash' WHERE run = $1`, [restarted]);
  await platform.kill('worker');
  for (const tag of ['before', 'during', 'itself', 'sly', 'feed']) {
    await site.untilAtWork(tag, 0);
    await site.open(tag);
  }

  expect(await unitOf(before, 'succeeded')).toMatchObject({ attempts: 2 });
  expect(await site.numbers('before')).toEqual(Array.from({ length: 20 }, (_, n) => n + 1));
  expect(await unitOf(during, 'succeeded')).toMatchObject({ attempts: 2 });
  expect(await unitOf(after, 'succeeded')).toMatchObject({ attempts: 1 });
  for (const id of [during, after]) await site.untilRun(id, { params: { mark: 1 } });

  expect(await unitOf(sly, 'failed')).toMatchObject({ status: 'unknown', attempts: 1 });

  await site.untilRun(feed, 'succeeded');
  expect(await site.scenario.sql('SELECT accepted FROM campaigns')).toEqual([{ accepted: 2200 }]);

  for (const [id, unknown] of [
    [restarted, 'done'],
    [itself, 'rerun'],
  ] as const) {
    expect(await unitOf(id, 'failed')).toMatchObject({ status: 'unknown', attempts: 1 });
    expect((await site.request('POST', `/v1/runs/${id}/resume`)).body.detail).toMatch('may have committed');
    await site.call('POST', `/v1/runs/${id}/resume`, { unknown });
    await site.untilRun(id, { status: 'succeeded', params: { mark: Number(unknown === 'done') } });
  }
  const commits = await Promise.all(
    ['during', 'after', 'restarted', 'itself'].map(async (tag) => (await site.done(tag)).length),
  );
  expect(commits).toEqual([1, 1, 1, 2]);
});

test('a frozen worker that wakes after another has taken over commits nothing', async () => {
  const { platform } = site.scenario;
  const ids = await Promise.all([
    begin('frozen', { call: 'work', forEach: series(6), parallel: 2 }, 2),
    begin('open', HELD_IN_COMMIT),
  ]);
  const [holder] = await site.sessions('open');
  await platform.kill('worker', 'SIGSTOP');
  try {
    await site.open('frozen');
    const second = await platform.startRole('worker');
    await site.untilRun(ids[0], 'succeeded');
    await until('the transaction in progress to be ended', async () =>
      (await site.sessions('open')).some(({ pid }) => pid !== holder.pid),
    );
    await platform.kill('worker', 'SIGCONT');
    await site.open('open');
    await site.untilRun(ids[1], 'succeeded');
    await second.stop();
  } finally {
    await platform.kill('worker', 'SIGCONT');
  }
  expect(await site.numbers('frozen')).toEqual([1, 2, 3, 4, 5, 6]);
  expect(await site.done('open')).toHaveLength(1);
});

test("a statement outlasts Temporal's giving up on its activity", async () => {
  const id = await begin('kept', { call: 'work' });
  const temporal = site.scenario.platform.temporal();
  const pending = async () => (await temporal.workflow.getHandle(`run-${id}`).describe()).raw.pendingActivities![0]!;
  await temporal.activity.fail(
    { workflowId: `run-${id}`, activityId: (await pending()).activityId! },
    new Error('lost'),
  );
  await until('the retry to start', async () => {
    const { attempt, lastStartedTime } = await pending();
    return attempt! > 1 && lastStartedTime;
  });
  await site.open('kept');
  expect(await unitOf(id, 'succeeded')).toMatchObject({ attempts: 1 });
});

test('a unit whose connection is cut during its commit is asked about, and retried', async () => {
  const id = await begin('cut', { ...HELD_IN_COMMIT, retries: 1, retryDelay: '100ms' });
  await site.sql('SELECT pg_terminate_backend($1, 5000)', [(await site.sessions('cut'))[0].pid]);
  await site.open('cut');
  expect(await unitOf(id, 'succeeded')).toMatchObject({ attempts: 2 });
  expect(await site.done('cut')).toHaveLength(1);
});

test('a worker that is told to stop hands its units on', async () => {
  const id = await begin('stop', { call: 'work' });
  await site.scenario.platform.kill('worker', 'SIGTERM');
  await site.untilRun(id, { steps: [{ units: [{ attempts: 2 }] }] });
  await site.open('stop');
  await site.untilRun(id, 'succeeded');
  expect(await site.done('stop')).toHaveLength(1);
});
