import { Client, Connection } from '@temporalio/client';
import type { RunView } from '../../api/run-view';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';

const STAGES = 21;
const TIMED = { units: 1000, ms: 100, parallel: 10 };
const MANY_UNITS = 10_000;
/** Where Temporal begins to warn. */
const HISTORY_EVENTS = 10_240;

async function runSteps(run: Run, { api }: Postrider, steps: object[], source = 'bench'): Promise<RunView> {
  const { id } = await api.call<{ id: string }>('POST', '/v1/runs', { source, steps });
  for (; ; await run.sleep(500)) {
    const view = await api.call<RunView>('GET', `/v1/runs/${id}`);
    if (view.status === 'succeeded') return view;
    if (view.endedAt) throw new Error(`a run failed: ${JSON.stringify(view.steps.map(({ message }) => message))}`);
  }
}

function fanOut(units: number, sql: string): object[] {
  const forEach = `SELECT n FROM generate_series(1, ${units}) n`;
  return [{ name: 'units', stage: 1, sql, forEach, parallel: TIMED.parallel }];
}

async function measureStages(run: Run, postrider: Postrider): Promise<Figure[]> {
  const stages = Array.from({ length: STAGES }, (_, stage) => ({ name: `s${stage}`, stage, sql: 'SELECT 1' }));
  const units = (await runSteps(run, postrider, stages)).steps.map(({ units }) => units[0]);
  const gaps = units
    .slice(1)
    .map((unit, before) => Date.parse(unit?.startedAt ?? '') - Date.parse(units[before]?.endedAt ?? ''))
    .sort((a, b) => a - b);
  const note = "from one stage's commit to the next one's transaction";
  return [
    { name: 'between stages, median', value: gaps[gaps.length / 2], unit: 'ms', note },
    { name: `between stages, longest of ${gaps.length}`, value: gaps.at(-1), unit: 'ms', target: { under: 200 } },
  ];
}

async function measureUnits(run: Run, postrider: Postrider): Promise<Figure[]> {
  const write = 'INSERT INTO done SELECT ${n}::int';
  const timed = await runSteps(run, postrider, fanOut(TIMED.units, `${write} FROM pg_sleep(${TIMED.ms / 1000})`));
  const many = await runSteps(run, postrider, fanOut(MANY_UNITS, write));
  const check = `SELECT (count(*) <> ${TIMED.units + MANY_UNITS})::int AS code, count(*) || ' commits' AS message FROM done`;
  await runSteps(run, postrider, [{ name: 'check', stage: 1, sql: check }]);

  const { address, namespace } = postrider.running.temporal;
  const connection = await Connection.connect({ address });
  run.defer(() => connection.close());
  const { historyLength } = await new Client({ connection, namespace }).workflow
    .getHandle(many.workflowId ?? '')
    .describe();
  const [tookMs = NaN, idealMs] = [timed.durationMs, (TIMED.units * TIMED.ms) / TIMED.parallel];
  return [
    {
      name: '1,000 units of 100 ms, 10 at a time',
      value: (100 * tookMs) / idealMs,
      unit: '%',
      target: { atMost: 125 },
      note: `${tookMs} ms, against ${idealMs}`,
    },
    { name: '10,000 units, history events', value: historyLength, unit: '', target: { under: HISTORY_EVENTS } },
    { name: '10,000 units, rate', value: (MANY_UNITS * 1000) / (many.durationMs ?? NaN), unit: '/s' },
  ];
}

/** With no channel, the campaign starts and releases nothing, so the memory is that of reading the rows. */
async function measureCampaign(run: Run, postrider: Postrider): Promise<Figure[]> {
  await postrider.addCategory('bench', 'medium');
  const query = `SELECT 3700000000 + n AS account, 13900000000 + n AS phone, round(n % 30000 / 100.0, 2) AS yuan
    FROM generate_series(1, ${run.count}) n`;
  const campaign = { query, key: 'account', category: 'bench', text: '户号${account}，本月电费${yuan}元。' };
  const [step] = (await runSteps(run, postrider, [{ name: 'notices', stage: 1, campaign }])).steps;
  const { byStatus } = await postrider.api.call<{ byStatus: Record<string, number> }>(
    'GET',
    `/v1/campaigns/${step?.campaign}`,
  );
  if (byStatus.queued !== run.count) throw new Error(`the campaign has ${JSON.stringify(byStatus)}`);
  return [{ name: 'rows into a campaign', value: (run.count * 1000) / (step?.durationMs ?? NaN), unit: '/s' }];
}

export const pipeline: Scenario = {
  name: 'pipeline',
  summary: 'rows from a query into a campaign, after stages and units on a second database',
  defaultCount: 1_000_000,
  async measure(run) {
    const postrider = await startPostrider(run);
    const { databaseUrl } = postrider.running;
    await postrider.api.call('PUT', '/v1/sources/server', { url: databaseUrl });
    await runSteps(
      run,
      postrider,
      [{ name: 'create', stage: 1, sql: 'CREATE DATABASE bench', commitsItself: true }],
      'server',
    );
    await postrider.api.call('PUT', '/v1/sources/bench', {
      url: Object.assign(new URL(databaseUrl), { pathname: 'bench' }).href,
    });
    await runSteps(run, postrider, [{ name: 'create', stage: 1, sql: 'CREATE TABLE done (n int)' }]);
    return [
      ...(await measureStages(run, postrider)),
      ...(await measureUnits(run, postrider)),
      ...(await measureCampaign(run, postrider)),
      ...postrider.peakMemory(),
    ];
  },
};
