import { launch } from '../support/platform';
import { DATE, series, startJobServer, startSite, type Site } from './helpers';

let site: Site;
beforeAll(async () => (site = await startSite()));
afterAll(() => site?.scenario.stop());

test.concurrent('stages run in order, their steps together, and a serial step alone', async () => {
  const part = (n: number, rest: object) => ({ call: 'work', forEach: `SELECT ${n} AS n;`, ...rest });
  await site.define('order', [
    part(4, { stage: 2 }),
    part(1, { stage: 1 }),
    part(2, { stage: 1 }),
    part(3, { stage: 1, serial: true }),
    part(9, { disabled: true }),
  ]);
  await site.close('order');
  const id = await site.start('order');
  await site.untilAtWork('order', 2);
  await site.define('order', [{ sql: 'SELECT 1 / 0' }]);
  await site.open('order');
  const run = await site.untilRun(id, 'succeeded');
  expect((await site.done('order')).map(({ n }) => n).slice(2)).toEqual([3, 4]);
  expect(run.steps.at(-1).status).toBe('skipped');
  expect(run.steps[0].units).toMatchObject([
    { row: { n: 1 }, status: 'succeeded', code: 0, message: 'worked', durationMs: expect.any(Number) },
  ]);
});

test.concurrent(
  'a failure rolls back, stops the run after its stage and alerts; a resume runs only the rest',
  async () => {
    await site.define('fail', [
      { call: 'work', forEach: series(250), parallel: 5, retries: 1, retryDelay: '100ms' },
      { call: 'work' },
    ]);
    await Promise.all([2, 3].map((n) => site.spoil('fail', n)));
    const { id, steps } = await site.run('fail', 'failed');
    expect(steps).toMatchObject([{ status: 'failed', byStatus: { succeeded: 248, failed: 2 } }, { status: 'pending' }]);
    expect(steps[0].units[0]).toMatchObject({ row: { n: 2 }, code: 7, message: 'out of undo space', attempts: 2 });
    expect((await site.call('GET', `/v1/runs/${id}/steps/s1/units?status=failed&limit=1`)).nextCursor).toBe('2');
    expect(await site.done('fail')).toHaveLength(248);
    await site.untilAlert('run_failed', 'fail ');

    await Promise.all([site.mend('fail'), site.close('fail')]);
    await site.call('POST', `/v1/runs/${id}/resume`, { parallel: 1 });
    await site.untilRun(id, { steps: [{ byStatus: { succeeded: 248, running: 1, pending: 1 } }, {}] });
    expect((await site.request('POST', `/v1/runs/${id}/resume`)).status).toBe(409);
    await site.open('fail');
    const { workflowId } = await site.untilRun(id, 'succeeded');
    expect(await site.numbers('fail')).toEqual([null, ...Array.from({ length: 250 }, (_, n) => n + 1)]);
    await site.untilAlert('run_failed', 'fail ', false);
    expect(await site.scenario.platform.temporal().workflow.getHandle(workflowId).result()).toBe('succeeded');
  },
);

test.concurrent('an operator can skip a step, and run again from a step', async () => {
  await site.define('skip', [{ call: 'work' }, { sql: 'SELECT 1 / 0' }, { call: 'work', forEach: series(1) }]);
  const { id, steps } = await site.run('skip', 'failed');
  expect(steps[1].units[0].message).toBe('division by zero (SQLSTATE 22012)');
  await site.call('POST', `/v1/runs/${id}/steps/s2/skip`);
  await site.call('POST', `/v1/runs/${id}/resume`);
  await site.untilRun(id, 'succeeded');
  expect((await site.request('POST', `/v1/runs/${id}/resume`, { from: 'nine' })).body.errors[0].field).toBe('from');
  await site.call('POST', `/v1/runs/${id}/resume`, { from: 's3' });
  await site.untilRun(id, 'succeeded');
  expect(await site.numbers('skip')).toEqual([null, 1, 1]);
  const { items } = await site.call('GET', `/v1/audit?subject=${id}`);
  expect(items.map(({ action }: any) => action)).toEqual(['runs.resume', 'runs.resume', 'runs.skip', 'runs.start']);
});

test.concurrent.each(['api', 'signal', 'cancellation'])('a cancel by %s stops the running statements', async (by) => {
  await site.define(by, [{ call: 'work', forEach: series(5), parallel: 2 }, { call: 'work' }]);
  await site.close(by);
  const id = await site.start(by);
  await site.untilAtWork(by, 2);
  const workflow = site.scenario.platform.temporal().workflow.getHandle(`run-${id}`);
  await (by === 'api'
    ? site.call('POST', `/v1/runs/${id}/cancel`)
    : by === 'signal'
      ? workflow.signal('cancel')
      : workflow.cancel());
  await site.untilAtWork(by, 0);
  const steps = [{ status: 'canceled', byStatus: { pending: 5 } }, { status: 'pending' }];
  await site.untilRun(id, { status: 'canceled', endedAt: expect.any(String), steps });
  expect(await site.done(by)).toEqual([]);
});

test.concurrent('a unit is stopped at its timeout', async () => {
  await site.define('slow', [{ call: 'work', timeout: '1s' }]);
  await site.close('slow');
  expect((await site.run('slow', 'failed')).steps[0].units[0].message).toBe('Timed out after 1 s');
  await site.untilAtWork('slow', 0);
});

test.concurrent("a source's cap bounds a step, and one that is down fails it with every unit left to do", async () => {
  await site.call('PUT', '/v1/sources/narrow', { url: `${site.url}_gone` });
  await site.define('cap', [{ call: 'work', source: 'narrow', forEach: series(6), parallel: 6 }]);
  const { id, steps } = await site.run('cap', 'failed');
  expect(steps[0].message).toMatch('does not exist');
  await site.call('PUT', '/v1/sources/narrow', { url: site.url, maxConnections: 2 });
  await site.close('cap');
  await site.call('POST', `/v1/runs/${id}/resume`);
  await site.untilRun(id, { steps: [{ byStatus: { running: 2, pending: 4 } }] });
  await site.open('cap');
  await site.untilRun(id, 'succeeded');
});

test.concurrent('parameters are bound, overridden by a run and updated by a job, for later runs too', async () => {
  const note = `'); DROP TABLE done; --`;
  const steps = [
    {
      sql: 'INSERT INTO done (tag, date, params) VALUES (${tag}, ${note}, to_jsonb(${big}::text))',
      forEach: 'SELECT 9007199254740993 AS big',
    },
    { sql: "SELECT set_config('postrider.set', jsonb_build_object('mark', ${mark}::int + 1)::text, true)" },
    { call: 'work' },
  ];
  await site.define('params', steps, { params: { note: 'none', mark: 1 } });
  await site.run('params', 'succeeded', { params: { note } });
  await site.run('params', 'succeeded', { dataDate: '2027-02-28' });
  expect(await site.done('params')).toMatchObject([
    { date: note, params: '9007199254740993' },
    { params: { dataDate: DATE, mark: 2, note } },
    { date: 'none' },
    { params: { mark: 3, note: 'none' } },
  ]);
  const mark = async () => (await site.call('GET', '/v1/pipelines/params/state')).params.mark;
  expect(await mark()).toBe(3);
  await site.define('params', steps, { params: { note: 'none', mark: 10 } });
  expect(await mark()).toBe(10);
  const typo = await site.request('POST', '/v1/pipelines/params/runs', { dataDate: DATE, params: { nose: 1 } });
  expect(typo.body.errors[0].field).toBe('params.nose');
});

test.concurrent('a job that commits without saying so, or fails at its commit, is not taken for done', async () => {
  await site.sql('CREATE TABLE late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)');
  const steps = [{ call: 'work_and_commit' }, { sql: 'SELECT 1; COMMIT' }, { sql: 'INSERT INTO late VALUES (1), (1)' }];
  await site.define(
    'sly',
    steps.map((step) => ({ ...step, stage: 1 })),
  );
  expect((await site.run('sly', 'failed')).steps.map(({ units }: any) => units[0])).toMatchObject([
    { status: 'failed', message: expect.stringContaining('commitsItself') },
    { status: 'unknown', message: expect.stringContaining('commitsItself') },
    { status: 'failed', message: expect.stringContaining('duplicate key') },
  ]);
});

test.concurrent('a job that commits and then fails is not run again without a word', async () => {
  const work = `INSERT INTO done (tag) VALUES ('half'); COMMIT;`;
  const retried = { retries: 1, retryDelay: '100ms' };
  const steps = [
    { sql: `${work} SELECT 1 / 0`, ...retried },
    { sql: `${work} SELECT pg_sleep(60)`, timeout: '3s', ...retried },
    { sql: `ROLLBACK; ${work} SELECT 1 / 0`, ...retried },
    { sql: `${work} SELECT 1 / 0`, commitsItself: true },
    { sql: `${work} SELECT 7 AS code, 'no' AS message`, commitsItself: true },
    { sql: `${work} SELECT set_config('postrider.set', '{"dataDate": 1}', false)`, commitsItself: true },
    { sql: `${work} SELECT set_config('postrider.set', 'no JSON', false)`, commitsItself: true },
    {
      sql: 'BEGIN; CREATE TEMP TABLE t (n int UNIQUE INITIALLY DEFERRED); INSERT INTO t VALUES (1), (1)',
      commitsItself: true,
    },
    { sql: 'SELECT CASE WHEN true THEN 1 / 0 END' },
  ];
  await site.define(
    'half',
    steps.map((step) => ({ ...step, stage: 1 })),
  );
  const run = await site.run('half', 'failed');
  expect(run.steps.map(({ units }: any) => units[0].status)).toEqual([...Array(8).fill('unknown'), 'failed']);
  expect(run.steps[4].units[0].code).toBe(7);
  expect((await site.request('POST', `/v1/runs/${run.id}/resume`)).status).toBe(409);
  expect(await site.done('half')).toHaveLength(7);
});

test.concurrent("a run sends a new password only to an address that is still the pipeline's", async () => {
  const { url, calls } = await startJobServer(() => 401);
  await site.define('moved', [{ http: `${url}/old` }], { password: 'first' });
  const { id } = await site.run('moved', 'failed');
  for (const [path, password] of [
    ['old', 'second'],
    ['new', 'third'],
  ]) {
    await site.define('moved', [{ http: `${url}/${path}` }], { password });
    await site.call('POST', `/v1/runs/${id}/resume`);
    await site.untilRun(id, 'failed');
  }
  expect(calls.map(({ authorization }) => authorization)).toEqual(['Bearer first', 'Bearer second', 'Bearer first']);
});

test.concurrent('an HTTP job keeps its idempotency key until it is asked to run again', async () => {
  const answers = [503, { code: 4, message: 'ORA-01555' }, { code: 0, params: { total: 5 } }, { code: 0 }];
  const { url, calls } = await startJobServer(() => answers.shift()!);
  const shown = await site.define('http', [{ http: url, retries: 1, retryDelay: '100ms' }], { password: 'hush-token' });
  const { id, steps } = await site.run('http', 'failed');
  expect(steps[0].units).toMatchObject([{ code: 4, message: 'ORA-01555', attempts: 2 }]);
  await site.call('POST', `/v1/runs/${id}/resume`);
  await site.untilRun(id, { status: 'succeeded', params: { total: 5 } });
  await site.call('POST', `/v1/runs/${id}/resume`, { from: 's1' });
  await site.untilRun(id, 'succeeded');
  expect(calls[0]).toMatchObject({
    body: { params: { tag: 'http', dataDate: DATE } },
    authorization: 'Bearer hush-token',
  });
  expect(calls.map(({ key }) => key === calls[0]!.key)).toEqual([true, true, true, false]);
  const stored = await site.scenario.sql(
    'SELECT s::text FROM settings s UNION SELECT a::text FROM audit_log a UNION SELECT r::text FROM runs r',
  );
  expect(JSON.stringify([shown, stored])).not.toContain('hush-token');
});

test.concurrent.each([
  ['steps.0.call', { steps: [{ call: 'wrok' }] }],
  ['steps.0.sql', { steps: [{ sql: 'COMMIT; SELEC 1' }] }],
  ['steps.0.sql', { steps: [{ sql: 'SELECT ${dataDate}; SELECT 2' }] }],
  ['steps.0.forEach', { steps: [{ call: 'work', forEach: 'SELECT FROM WHERE' }] }],
  ['steps.0.source', { steps: [{ call: 'work', source: 'nowhere' }] }],
  [
    'steps.0.campaign.category',
    { steps: [{ campaign: { query: 'SELECT 1', key: 'k', category: 'none', text: 'Hi' } }] },
  ],
  [
    'steps.0.campaign.template',
    { steps: [{ campaign: { query: 'SELECT 1', key: 'k', category: 'bill', template: 'none' } }] },
  ],
  ['after', { steps: [{ call: 'work' }], after: ['mistake'] }],
])('a mistake in %s is refused on saving', async (field, { steps, ...rest }) => {
  const body = { source: 'billing', ...rest, steps: [{ name: 'one', stage: 1, ...steps[0] }] };
  const reply = await site.request('PUT', '/v1/pipelines/mistake', body);
  expect([reply.status, reply.body.errors[0].field]).toEqual([422, field]);
  expect((await site.request('GET', '/v1/pipelines/mistake')).status).toBe(404);
});

test.concurrent(
  'a source and its pipeline are applied together, exported without secrets, and removed in order',
  async () => {
    const steps = (call: string) => [{ name: 'one', stage: 1, call }];
    const file = (call: string) => ({
      sources: { crm: { url: site.url } },
      pipelines: { applied: { source: 'crm', steps: steps(call), password: 'hush' } },
    });
    const apply = async (body: object) => (await site.request('POST', '/v1/settings/apply', body)).body;
    expect((await apply(file('wrok'))).errors[0].field).toBe('pipelines.applied.steps.0.call');
    expect((await apply(file('public.work'))).changes).toHaveLength(2);
    expect((await apply(file('public.work'))).changes).toEqual([]);
    const { sources, pipelines } = await site.call('GET', '/v1/settings');
    const exported = { sources: { crm: sources.crm }, pipelines: { applied: pipelines.applied } };
    expect(JSON.stringify(exported)).not.toMatch(new RegExp(`hush|${new URL(site.url).password}`));
    expect((await apply(exported)).changes).toEqual([]);
    expect((await site.request('DELETE', '/v1/sources/crm')).body.detail).toMatch('applied');
    await site.call('DELETE', '/v1/pipelines/applied');
    await site.call('DELETE', '/v1/sources/crm');
  },
);

test.concurrent('the command runs a pipeline, shows why it failed, and resumes it', async () => {
  const command = async (...args: string[]) => {
    const { exited, log } = launch(['pipeline', ...args, '--data-dir', site.scenario.platform.dataDir]);
    return [await exited, log()];
  };
  await site.define('cli', [{ call: 'work', forEach: series(3) }], { params: { rate: 1, account: '' } });
  await site.spoil('cli', 2);
  const failure = await command('run', 'cli', '--date', DATE, '-p', 'rate=2.5', '-p', 'account=007');
  expect(failure).toEqual([1, expect.stringContaining('n=2 failed, code 7: out of undo space')]);
  await site.mend('cli');
  expect(await command('resume', 'cli')).toEqual([0, expect.stringContaining('3/3')]);
  expect((await site.done('cli'))[0].params).toMatchObject({ rate: 2.5, account: '007' });
});
