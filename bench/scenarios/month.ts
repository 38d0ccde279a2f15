// A database that holds a peak month: sending, look-ups and statistics, and the archiving of a smaller month.
import { execFileSync } from 'node:child_process';
import { Writable } from 'node:stream';
import type { ArchiveView } from '../../api/routes/archives';
import { firstIdAt } from '../../core/domain/message-id';
import { monthAt } from '../../core/domain/retention';
import { billOf } from '../bills';
import { startCarrier, type Carrier } from '../carrier';
import { loadMonths, readSample, type Load, type Sample } from '../past-months';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';
import { percentile, perSecond } from '../statistics';
import { BILLS, timeBills } from '../throughput';

const MOST = { sent: 100_000, archived: 500_000 };
const MESSAGES_A_CUSTOMER = 3;
const DEAD = 99_999_999;
const LOOK_UPS = 200;

interface Site {
  carrier: Carrier;
  postrider: Postrider;
}

async function startSite(run: Run): Promise<Site> {
  const carrier = await startCarrier(run, { deadNumbers: [String(DEAD)] });
  const postrider = await startPostrider(run);
  await postrider.addCategory(BILLS, 'medium');
  await postrider.addChannel('main', carrier);
  return { carrier, postrider };
}

/** The rows of a delivered message and of a failed one. */
async function makeSamples(run: Run): Promise<[Sample, Sample]> {
  const { postrider } = await startSite(run);
  await postrider.api.call('PUT', '/v1/categories/once', { priority: 'medium', resend: { max: 0 } });
  await postrider.api.call('POST', '/v1/messages', { ...billOf(0), category: BILLS });
  await postrider.api.call('POST', '/v1/messages', { ...billOf(DEAD), category: 'once' });
  for (const status of ['delivered', 'failed'] as const) {
    await run.reach(`the ${status} sample`, 1, () => postrider.countOf(status), 100);
  }
  return [await readSample(postrider.db, 'delivered'), await readSample(postrider.db, 'failed')];
}

/** To customers from all over the month's, so that every part of the index of numbers is written to. */
async function timeSending(run: Run, { carrier, postrider }: Site, { customers }: Load): Promise<number> {
  const count = Math.min(MOST.sent, customers);
  const sendAll = (): Promise<void> => postrider.sendBatches(BILLS, count, 0, Math.floor(customers / count));
  return (await timeBills(run, carrier, sendAll, count)).receipts;
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

type Known = Record<'id' | 'to' | 'reference', string>;

/** From all over a month. */
function pickMessages({ db }: Postrider, { month }: Load, count: number): Promise<Known[]> {
  const stepMs = (Math.min(month.end, Date.now() - 3_600_000) - month.start) / count;
  const ids = Array.from({ length: count }, (_, index) =>
    firstIdAt(month.start + Math.max(0, Math.floor(index * stepMs))),
  );
  return db.query<Known>(
    `SELECT found.* FROM unnest($1::uuid[]) AS after,
      LATERAL (SELECT id, recipient AS "to", reference FROM message_contents WHERE id >= after ORDER BY id LIMIT 1) AS found`,
    [ids],
  );
}

async function timeLookUps(postrider: Postrider, load: Load): Promise<Figure[]> {
  const routes: Record<string, (known: Known) => string> = {
    id: ({ id }) => `/v1/messages/${id}`,
    number: ({ to }) => `/v1/messages?to=${to.slice(3)}`,
    reference: ({ reference }) => `/v1/messages?reference=${reference}`,
  };
  const known = await pickMessages(postrider, load, LOOK_UPS * 3);
  const figures: Figure[] = [];
  for (const [name, routeOf] of Object.entries(routes)) {
    const times: number[] = [];
    // Each kind has messages of its own, which no other has brought into memory.
    for (const one of known.filter((_, index) => index % 3 === figures.length)) {
      const check = async (): Promise<void> => {
        const reply = JSON.stringify(await postrider.api.call('GET', routeOf(one)));
        if (!reply.includes(one.id)) throw new Error(`the look-up by ${name} missed ${one.id}`);
      };
      times.push(await time(check));
    }
    const note = `median ${percentile(times, 50).toFixed(1)} ms`;
    figures.push({
      name: `look-up by ${name}, p99`,
      value: percentile(times, 99),
      unit: 'ms',
      target: { under: 50 },
      note,
    });
  }
  return figures;
}

async function timeStatistics({ api }: Postrider, { month }: Load): Promise<Figure[]> {
  const period = `from=${new Date(month.start).toISOString()}&until=${new Date(month.end).toISOString()}`;
  const figures: Figure[] = [];
  for (const [name, route] of [
    ["the month's statistics", `/v1/stats?${period}`],
    ['those by day, category and channel', `/v1/stats/breakdown?${period}&per=day&by=category,channel`],
  ] as const) {
    figures.push({ name, value: await time(() => api.call('GET', route)), unit: 'ms', target: { under: 500 } });
  }
  return figures;
}

async function timeArchive(run: Run, postrider: Postrider, load: Load): Promise<Figure[]> {
  const { api } = postrider;
  const [known] = await pickMessages(postrider, load, 1);
  const read = (): Promise<ArchiveView> => api.call('GET', `/v1/archives/${load.month.name}`);
  await api.call('PUT', '/v1/retention/default', { months: 1 });
  const archiveMs = await time(async () => {
    await api.call('POST', '/v1/archives/run');
    while ((await read()).pending) await run.sleep(200);
  });
  const { messages, bytes = NaN, problem } = await read();
  if (messages !== load.count) throw new Error(`the month was not archived: ${problem}`);
  let proof = '';
  const sink = new Writable({
    write: (chunk: Uint8Array, _, done) => done(void (proof += Buffer.from(chunk).toString())),
  });
  const proofMs = await time(() => api.download(`/v1/proof?number=${known?.to.slice(3)}`, () => sink));
  if (!known || !proof.includes(known.id)) throw new Error('the proof lacks an archived message');
  const note = `of ${load.count} messages`;
  return [
    { name: 'archiving, with verifying and dropping', value: perSecond(load.count, archiveMs), unit: '/s', note },
    { name: 'bytes of archive a message', value: bytes / load.count, unit: '' },
    { name: 'one proof of notice', value: proofMs, unit: 'ms', note: `from an archive ${note}` },
  ];
}

async function databaseBytes({ db }: Postrider): Promise<number> {
  return (
    (await db.query<{ size: number }>('SELECT pg_database_size(current_database())::float8 AS size'))[0]?.size ?? NaN
  );
}

export const month: Scenario = {
  name: 'month',
  summary: 'finished messages in this month, beside an empty database; only when named',
  defaultCount: 10_000_000,
  onlyWhenNamed: true,
  async measure(run) {
    const loadOf = (later: number, count: number): Load => ({
      month: monthAt(Date.now(), later),
      count,
      customers: Math.ceil(count / MESSAGES_A_CUSTOMER),
    });
    const [peak, old] = [loadOf(0, run.count), loadOf(-2, Math.min(MOST.archived, Math.ceil(run.count / 2)))];

    const samples = await run.aside(() => makeSamples(run));
    const site = await startSite(run);
    const { postrider } = site;
    const bytesBefore = await databaseBytes(postrider);
    const loadMs = await time(async () => {
      await loadMonths(run, postrider.db, [peak, old], ...samples);
      const countFolded = async (): Promise<number> =>
        Number((await postrider.db.query('SELECT FROM tally_changes LIMIT 1')).length === 0);
      await run.reach('folding the statistics', 1, countFolded, 200);
      await postrider.db.query('ANALYZE tally_hours; CHECKPOINT');
      // Otherwise the kernel would still be writing the load out while commits are timed.
      execFileSync('sync', ['-f', postrider.dataDir]);
    });
    const loaded = peak.count + old.count;
    const bytes = (await databaseBytes(postrider)) - bytesBefore;
    const figures = [
      ...(await timeLookUps(postrider, peak)),
      ...(await timeStatistics(postrider, peak)),
      ...(await timeArchive(run, postrider, old)),
    ];
    // Right before the other, since the machine's speed drifts in the minutes that loading takes.
    const emptyRate = await run.aside(async () => timeSending(run, await startSite(run), peak));
    const loadedRate = await timeSending(run, site, peak);
    return [
      { name: 'loading by SQL', value: perSecond(loaded, loadMs), unit: '/s', note: `${(loadMs / 1000).toFixed(0)} s` },
      { name: 'bytes of disk a message', value: bytes / loaded, unit: '', note: 'with indexes, and no dead rows' },
      { name: 'to recorded receipt, empty', value: emptyRate, unit: '/s' },
      { name: 'to recorded receipt, loaded', value: loadedRate, unit: '/s' },
      { name: 'rate kept', value: (100 * loadedRate) / emptyRate, unit: '%', target: { atLeast: 80 } },
      ...figures,
    ];
  },
};
