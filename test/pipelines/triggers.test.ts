import { DateTime } from 'luxon';
import { addClient } from '../clients/helpers';
import { freshDatabase } from '../support/servers';
import { until } from '../support/until';
import { DATE, startJobServer, startSite, type Site } from './helpers';

let site: Site;
beforeAll(async () => (site = await startSite()));
afterAll(() => site?.scenario.stop());

const WORK = [{ call: 'work' }];
const scheduleOf = (name: string) => site.scenario.platform.temporal().schedule.getHandle(`pipeline-${name}`);
const firstRun = (name: string) => until(`a run of ${name}`, async () => (await site.runs(name))[0]);
const local = (instant: string) => DateTime.fromISO(instant, { zone: 'Asia/Shanghai' });

test.concurrent('a data date runs once unless a rerun is asked for, and runs do not overlap', async () => {
  await Promise.all([site.define('once', WORK), site.close('once')]);
  const post = (body: object) => site.request('POST', '/v1/pipelines/once/runs', { dataDate: DATE, ...body });
  const replies = await Promise.all([post({}), post({}), post({})]);
  expect(replies.map(({ status }) => status).sort()).toEqual([202, 409, 409]);
  expect((await post({ rerun: true })).body.code).toBe('already_run');
  const next = await site.start('once', { dataDate: '2027-02-01' });
  await site.untilRun(next, { status: 'waiting', reason: expect.stringContaining('another run') });
  await site.open('once');
  await site.untilRun(next, 'succeeded');
  await site.run('once', 'succeeded', { rerun: true });
  expect((await site.done('once')).map(({ date }) => date)).toEqual([DATE, '2027-02-01', DATE]);
});

test.concurrent('runs overlap where that is allowed', async () => {
  await Promise.all([site.define('both', WORK, { allowOverlap: true }), site.close('both')]);
  const ids = [await site.start('both'), await site.start('both', { dataDate: '2027-02-01' })];
  await site.untilAtWork('both', 2);
  await site.open('both');
  for (const id of ids) await site.untilRun(id, 'succeeded');
});

test.concurrent(
  'a cron time is a Schedule in the zone, which gives the data date and follows the definition',
  async () => {
    await site.define('cron', WORK, { schedule: { cron: '*/2 * * * * *', dataDate: 'last-month' } });
    const run = await site.untilRun((await firstRun('cron')).id, { status: 'succeeded', trigger: 'schedule' });
    expect(run.dataDate).toBe(local(run.dueAt).startOf('month').minus({ days: 1 }).toISODate());
    await until('further times', async () => (await scheduleOf('cron').describe()).info.numActionsTaken > 2);
    expect((await site.done('cron')).filter(({ date }) => date === run.dataDate)).toHaveLength(1);

    await site.define('cron', WORK, { schedule: { cron: '30 2 * jan-dec sun,7', dataDate: 'yesterday' } });
    await until('the new time', async () => {
      const { nextAt } = await site.call('GET', '/v1/pipelines/cron/state');
      return nextAt.endsWith('T02:30:00.000+08:00') && local(nextAt).weekday === 7;
    });
    const alert = await until('the alert', async () => {
      // Each time, since a tick of the old cron can still come and end the silence.
      await site.scenario.sql(
        `UPDATE pipeline_schedules SET next_at = now() - interval '1h', ticked_at = NULL WHERE pipeline = 'cron'`,
      );
      const { items } = await site.call('GET', '/v1/alerts');
      return items.find(
        ({ kind, subject, clearedAt }: any) => kind === 'run_missed' && subject === 'cron' && !clearedAt,
      );
    });
    expect(alert.detail).toMatch('Temporal has not started');
    await site.call('DELETE', '/v1/pipelines/cron');
    await until('the Schedule to go', () =>
      scheduleOf('cron')
        .describe()
        .then(
          () => false,
          () => true,
        ),
    );
  },
);

test.concurrent(
  'a time that comes too late is missed and alerts, and holds up the next date until it is run',
  async () => {
    const at = DateTime.now().setZone('Asia/Shanghai').minus({ hours: 2 }).startOf('minute');
    const schedule = {
      cron: `${at.minute} ${at.hour} * * *`,
      dataDate: 'today',
      requirePrevious: true,
      finishWithin: '1h',
    };
    await site.define('outage', WORK, { schedule });
    await until('the Schedule', () => scheduleOf('outage').describe());
    // Temporal delivers a past time just as it does after an outage.
    const deliver = (time: DateTime) =>
      scheduleOf('outage').backfill({ start: time.minus(1000).toJSDate(), end: time.plus(1000).toJSDate() });
    await deliver(at.minus({ days: 1 }));
    const missed = await firstRun('outage');
    expect(missed).toMatchObject({ status: 'canceled', reason: 'missed' });
    await site.untilAlert('run_missed', 'outage');

    await deliver(at);
    const { id } = await until('the next run', async () => (await site.runs('outage'))[1]);
    await site.untilRun(id, { status: 'waiting', reason: `Waits for ${missed.dataDate} to succeed` });
    await site.untilAlert('run_late', 'outage');
    await site.start('outage', { dataDate: missed.dataDate });
    await site.untilRun(id, 'succeeded');
    expect((await site.done('outage')).map(({ date }) => date)).toEqual([missed.dataDate, at.toISODate()]);
    await Promise.all(['run_missed', 'run_late'].map((kind) => site.untilAlert(kind, 'outage', false)));
  },
);

test.concurrent('a run waits for its data, and fails with an alert at the deadline', async () => {
  const wait = { query: 'SELECT count(*) FROM readings WHERE month = ${dataDate}', every: '100ms' };
  await site.define('data', [{ wait }, ...WORK]);
  const id = await site.start('data');
  await site.untilRun(id, { status: 'waiting', reason: expect.stringContaining('does not exist') });
  await site.sql('CREATE TABLE readings (month date)');
  await site.untilRun(id, { status: 'waiting', reason: 'Waits for data' });
  await site.sql('INSERT INTO readings VALUES ($1)', [DATE]);
  await site.untilRun(id, 'succeeded');

  await site.define('data', [{ wait: { ...wait, deadline: '300ms' } }, ...WORK]);
  const late = await site.run('data', 'failed', { dataDate: '2027-02-28' });
  expect(late.steps[0].message).toBe('The data did not arrive within 300ms');
  await site.untilAlert('run_failed', 'data 2027-02-28');
});

test.concurrent('a wait can ask over HTTP, and can be skipped', async () => {
  let asked = 0;
  const { url } = await startJobServer((path) => ({
    code: path === '/soon' && ++asked > 2 ? 0 : 1,
    message: 'not yet',
  }));
  await site.define(
    'ask',
    ['/soon', '/never'].map((path) => ({ wait: { http: url + path, every: '100ms' } })),
  );
  const id = await site.start('ask');
  await site.untilRun(id, {
    steps: [{ status: 'succeeded' }, { status: 'waiting', message: 'Waits for data: not yet' }],
  });
  await site.call('POST', `/v1/runs/${id}/steps/s2/skip`);
  await site.untilRun(id, { status: 'succeeded', steps: [{}, { status: 'skipped' }] });
});

test.concurrent(
  'an event starts its listeners once, and their success the pipeline after them, across sources',
  async () => {
    await site.call('PUT', '/v1/sources/other', { url: await freshDatabase() });
    await site.define('up1', WORK, { on: ['loaded'] });
    await site.define('up2', [{ sql: 'SELECT 1', source: 'other' }]);
    await site.define('down', WORK, { after: ['up1', 'up2'] });
    const post = async () => (await site.call('POST', '/v1/pipeline-events/loaded', { dataDate: DATE })).items;
    const [first] = await post();
    expect(await post()).toEqual([{ ...first, created: false }]);
    expect((await site.request('POST', '/v1/pipeline-events/lodaed', { dataDate: DATE })).status).toBe(404);
    await site.untilRun(first.id, { status: 'succeeded', trigger: 'event' });
    await site.run('up2', 'succeeded', { dataDate: '2027-02-28' });
    expect(await site.runs('down')).toEqual([]);
    await site.run('up2');
    await site.untilRun((await firstRun('down')).id, { status: 'succeeded', trigger: 'upstream', dataDate: DATE });
    await expect(site.define('up1', WORK, { after: ['down'] })).rejects.toThrow('in turn waits for');
  },
);

test.concurrent("a business system's event starts only the pipelines that name it", async () => {
  const add = () => addClient(site.scenario.platform, { categories: [] });
  const [named, other] = [await add(), await add()];
  await site.define('open', WORK, { on: ['read'], clients: [named.name] });
  await site.define('shut', WORK, { on: ['read'], params: { rate: 1 } });
  const post = async (client: typeof named, params = {}) =>
    (await client.request('POST', '/v1/pipeline-events/read', { dataDate: DATE, params })).body;
  expect(await post(other)).toMatchObject({ status: 404 });
  expect(await post(named, { rate: 2 })).toMatchObject({ status: 422 });
  const { items } = await post(named);
  expect(items).toMatchObject([{ pipeline: 'open', created: true }]);
  await site.untilRun(items[0].id, 'succeeded');
  expect(await site.runs('shut')).toEqual([]);
  await expect(site.define('shut', WORK, { on: ['read'], clients: ['nobody'] })).rejects.toThrow('does not exist');
  expect((await site.request('DELETE', `/v1/clients/${named.name}`)).body.detail).toMatch('"open"');
});

test.concurrent('a backfill runs the dates that have not run, oldest first', async () => {
  await site.define('back', WORK);
  await site.run('back');
  const { items } = await site.call('POST', '/v1/pipelines/back/backfill', {
    from: '2026-12-05',
    to: '2027-03-01',
    every: 'month',
  });
  expect(items.map(({ created }: any) => created)).toEqual([true, false, true, true]);
  await site.untilRun(items[3].id, 'succeeded');
  expect((await site.done('back')).map(({ date }) => date)).toEqual([DATE, '2026-12-31', '2027-02-28', '2027-03-31']);
  expect((await site.request('POST', '/v1/pipelines/back/backfill', { from: '2000-01-01', to: DATE })).status).toBe(
    422,
  );
});

test.concurrent('a one-off list of steps needs no pipeline', async () => {
  const steps = [{ name: 'fix', stage: 1, call: 'work' }];
  const { id } = await site.call('POST', '/v1/runs', { source: 'billing', params: { tag: 'one-off' }, steps });
  await site.untilRun(id, { status: 'succeeded', trigger: 'one-off' });
  expect(await site.done('one-off')).toHaveLength(1);
});
