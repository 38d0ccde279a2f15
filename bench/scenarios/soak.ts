// Ordinary traffic for a long time, to see whether anything grows that should not.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { MINUTE_MS } from '../../core/domain/duration';
import { ALL_DAY } from '../../core/domain/hours';
import type { Progress } from '../../core/domain/message';
import { firstIdAt } from '../../core/domain/message-id';
import { readTotals } from '../../core/store/tallies';
import { QUEUES } from '../../core/store/vacuum';
import { billOf } from '../bills';
import { startCarrier } from '../carrier';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';
import { mean, percentile } from '../statistics';

const PER_SECOND = 25;
const FAULTS = { failedDeliveries: 0.05, lateReceipts: 0.05, lateReceiptMs: 15_000 };
/** One in ten has three parts. */
const LONG = { every: 10, more: '如已缴费请忽略本短信，详情可登录网上营业厅查询。'.repeat(5) };
/** As shares of the run. Each third has one, so that the last two can be compared. */
const BURSTS = [1 / 6, 3 / 6, 5 / 6];
const SAMPLE_MS = 2000;
const LIVE_AFTER_MS = { least: 1000, most: 1250 };
const SHOWN_POINTS = 10;
const MOST_GROWTH = { memory: 10, queues: 50 };

/** Each gauge's readings, in order. */
type Series = Record<string, number[]>;

const residentMb = (pid: number | undefined): number =>
  Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 0.001024;

const folderMb = (dir: string): number =>
  readdirSync(dir).reduce((sum, name) => sum + statSync(path.join(dir, name)).size, 0) / 1e6;

async function readGauges({ db, dataDir, running }: Postrider): Promise<[string, number][]> {
  const tables = await db.query<{ name: string; kb: number; dead: number }>(
    `SELECT relname AS name, pg_total_relation_size(relid)::float8 / 1000 AS kb, n_dead_tup::float8 AS dead
    FROM pg_stat_user_tables WHERE relname = ANY($1::text[]) ORDER BY 1`,
    [QUEUES],
  );
  const unstarted = await db.query<{ category: string; count: number }>(
    'SELECT category, sum(unstarted)::float8 AS count FROM tallies GROUP BY 1',
  );
  const backlogOf = (name: string): number => unstarted.find(({ category }) => category === name)?.count ?? 0;
  const processes = process.platform === 'linux' ? ['api', 'gateway', 'worker', 'temporal'] : [];
  return Object.entries({
    steady: backlogOf('steady'),
    burst: backlogOf('burst'),
    queues: tables.reduce((sum, { kb }) => sum + kb, 0),
    store: folderMb(path.join(dataDir, 'temporal')),
  }).concat(
    tables.map(({ name, kb }) => [`table ${name}, kB`, kb]),
    tables.map(({ name, dead }) => [`table ${name}, dead rows`, dead]),
    processes.map((name) => [`memory, ${name}`, residentMb(running.pids[name])]),
  );
}

/** Whether each steady message that was accepted just over a second ago has its workflow. */
async function readLive({ db }: Postrider): Promise<boolean[]> {
  const rows = await db.query<{ progress: string }>(
    `SELECT progress FROM messages WHERE id >= $1 AND id < $2 AND category = 'steady'`,
    [firstIdAt(Date.now() - LIVE_AFTER_MS.most), firstIdAt(Date.now() - LIVE_AFTER_MS.least)],
  );
  return rows.map(({ progress }) => (JSON.parse(progress) as Progress).workflowStarted === true);
}

async function watch(run: Run, postrider: Postrider, until: number): Promise<Series> {
  const series: Series = {};
  while (performance.now() < until) {
    for (const [name, value] of await readGauges(postrider)) (series[name] ??= []).push(value);
    (series.live ??= []).push(...(await readLive(postrider)).map(Number));
    await run.sleep(SAMPLE_MS);
  }
  return series;
}

/** By the clock, whether earlier ones are answered or not. */
async function sendSteadily(run: Run, postrider: Postrider, count: number): Promise<void> {
  const start = performance.now();
  let refusal: Error | undefined;
  for (let serial = 0; serial < count; serial++) {
    await run.sleep(start + (serial * 1000) / PER_SECOND - performance.now());
    if (refusal) throw refusal;
    const bill = billOf(serial);
    const text = serial % LONG.every === 0 ? bill.text + LONG.more : bill.text;
    postrider.api
      .call('POST', '/v1/messages', { ...bill, text, category: 'steady' })
      .catch((error: Error) => (refusal = error));
  }
}

function slices(values: number[], count: number): number[][] {
  const edge = (index: number): number => Math.round((index * values.length) / count);
  return Array.from({ length: count }, (_, index) => values.slice(edge(index), edge(index + 1)));
}

const highest = (values: number[]): number => percentile(values, 100);

function peak(name: string, values: number[], unit: Figure['unit'] = ''): Figure {
  const points = slices(values, SHOWN_POINTS).map((slice) => highest(slice).toFixed(0));
  return { name: `most: ${name}`, value: highest(values), unit, note: `in each tenth: ${points.join(' ')}` };
}

/** The first third is left to warming up. */
function growth(name: string, values: number[], atMost: number): Figure {
  const [, middle = NaN, last = NaN] = slices(values, 3).map((slice) => percentile(slice, 90));
  const note = 'last third over the middle one, at p90';
  return { name: `growth: ${name}`, value: (last / middle - 1) * 100, unit: '%', target: { atMost }, note };
}

function figuresOf(series: Series, messages: number): Figure[] {
  const { live = [], steady = [], burst = [], queues = [], store = [], ...rest } = series;
  const tenths = slices(live, SHOWN_POINTS).map((slice) => (mean(slice) * 100).toFixed(0));
  return [
    {
      name: 'steady messages with a workflow after a second',
      value: mean(live) * 100,
      unit: '%',
      target: { atLeast: 99 },
      note: `in each tenth: ${tenths.join(' ')}`,
    },
    peak('steady messages without a workflow', steady),
    peak('burst messages without a workflow', burst),
    growth('pools and outboxes', queues, MOST_GROWTH.queues),
    ...Object.entries(rest).flatMap(([name, values]) =>
      name.startsWith('memory')
        ? [peak(name, values, 'MB'), growth(name, values, MOST_GROWTH.memory)]
        : peak(name, values),
    ),
    peak("Temporal's store", store, 'MB'),
    { name: 'its bytes a message', value: (((store.at(-1) ?? NaN) - (store[0] ?? NaN)) * 1e6) / messages, unit: '' },
  ];
}

export const soak: Scenario = {
  name: 'soak',
  summary: `messages in each of ${BURSTS.length} bursts, amid ${PER_SECOND} a second for --minutes; only when named`,
  defaultCount: 2000,
  onlyWhenNamed: true,
  async measure(run) {
    const carrier = await startCarrier(run, FAULTS);
    const postrider = await startPostrider(run);
    for (const name of ['steady', 'burst']) {
      const category = { priority: 'medium', resend: { every: '5s', hours: ALL_DAY } };
      await postrider.api.call('PUT', `/v1/categories/${name}`, category);
    }
    await postrider.addChannel('main', carrier);

    const lastsMs = run.minutes * MINUTE_MS;
    const steady = run.minutes * 60 * PER_SECOND;
    const [series] = await Promise.all([
      watch(run, postrider, performance.now() + lastsMs),
      sendSteadily(run, postrider, steady),
      ...BURSTS.map(async (share, index) => {
        await run.sleep(share * lastsMs);
        await postrider.sendBatches('burst', run.count, steady + index * run.count);
      }),
    ]);
    const messages = steady + BURSTS.length * run.count;
    const countEnded = async (): Promise<number> => {
      const { byStatus } = await readTotals(postrider.db);
      return byStatus.delivered + byStatus.failed;
    };
    await run.reach('ended messages', messages, countEnded, 500);
    // It throws if a process was restarted.
    postrider.peakMemory();
    const { resends } = await readTotals(postrider.db);
    return [
      { name: 'messages ended', value: messages, unit: '', note: `in ${run.minutes} min, with ${resends} resends` },
      ...figuresOf(series, messages),
    ];
  },
};
