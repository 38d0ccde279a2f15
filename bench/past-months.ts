// Fills a benchmark's database with finished messages, by SQL. Each is a real message's rows with its own id, times,
// number and text, so the sizes are true whatever the columns are.
import { escapeLiteral } from 'pg';
import { HOUR_MS } from '../core/domain/duration';
import type { Month } from '../core/domain/retention';
import { timeOfId } from '../core/domain/message-id';
import type { Database } from '../core/store/database';
import { referenceKey } from '../core/store/message-keys';
import { addPartitions, PARTITIONED_TABLES, partitionOf } from '../core/store/partitions';
import { flood } from './load';
import type { Run } from './run';

type Row = Record<string, string | null>;

/** A real message's rows, by table. */
export type Sample = Record<string, Row>;

export interface Load {
  month: Month;
  count: number;
  customers: number;
}

const CHUNK = 500_000;
const CONNECTIONS = 2;
const FAILED = 'n % 20 = 7';
const pick = (values: string[], index: string): string =>
  `('{${values.join()}}'::text[])[1 + ${index} % ${values.length}]`;
const DIMENSIONS = {
  category: pick(['bill', 'direct-debit', 'reminder', 'payment', 'outage'], 'n / 1000'),
  carrier: pick(['mobile', 'unicom', 'telecom'], 'n'),
  channel: pick(['north', 'south'], 'n / 3'),
};

export async function readSample(db: Database, status: string): Promise<Sample> {
  const [found] = await db.query<{ id: string }>('SELECT id FROM messages WHERE status = $1 LIMIT 1', [status]);
  const sample: Sample = {};
  for (const table of [...PARTITIONED_TABLES, 'message_keys']) {
    const id = table === 'message_keys' ? 'message_id' : 'id';
    const fields = await db.query<{ key: string; value: string | null }>(
      `SELECT field.* FROM ${table} AS t, json_each_text(to_json(t)) AS field WHERE ${id} = $1`,
      [found?.id],
    );
    sample[table] = Object.fromEntries(fields.map(({ key, value }) => [key, value]));
  }
  return sample;
}

/** `n` counts the messages, `at` is when each was made, and `digits` are its number's. */
function seriesOf({ month, count, customers }: Load, first: number, last: number, now: number): string {
  const spanMs = Math.min(month.end, now) - month.start;
  return `(SELECT n, ${month.start} + n * ${spanMs} / ${count} AS at, 13800000000 + n * 7919 % ${customers} AS digits
    FROM (SELECT generate_series(${first}::int8, ${last}) AS n) AS numbers) AS series`;
}

/** Version 7: the time, 0x7000 and a counter, and then the variant and 62 bits of a hash. */
const ID = `encode(
  int8send((at << 16) + 28672 + n % 4096) || int8send((hashint8extended(n, 0) & (~(3::int8 << 62))) | (1::int8 << 63)), 'hex'
)::uuid`;

/** The sample's progress, with its instants, its number and its carrier's id made each message's own. */
function progressOf({ messages, message_contents: contents }: Sample): string {
  const progress = messages?.progress ?? '';
  const [digits, carrierId] = [contents?.recipient?.slice(3), /"id":"(\w+)"/.exec(progress)?.[1] ?? '-'];
  const pieces = progress.split(new RegExp(`(${carrierId}|${digits}|(?<=:)\\d{13}(?=[,}]))`)).map((piece, index) => {
    if (index % 2 === 0) return escapeLiteral(piece);
    if (piece === digits) return 'digits';
    if (piece === carrierId) return `lpad(n::text, ${carrierId.length}, '0')`;
    return `(at + ${Number(piece) - timeOfId(messages?.id ?? '')} + n % ${97 + index})`;
  });
  return `(${pieces.join(' || ')})`;
}

function valuesOf(table: string, load: Load, delivered: Sample, failed: Sample): string {
  const reference = `'${load.month.name}/' || n`;
  const own: Record<string, string> = {
    ...DIMENSIONS,
    id: ID,
    message_id: ID,
    recipient: `'+86' || digits`,
    account: '(digits - 8700000000)::text',
    reference,
    key: `${escapeLiteral(referenceKey(''))} || ${reference}`,
    text: `'【供电公司】户号' || (digits - 8700000000) || '上月用电' || 80 + n % 523 || '度，应缴' || 44 + n % 287 || '.' || 10 + n % 89 || '元，请按时缴纳。'`,
    progress: `CASE WHEN ${FAILED} THEN ${progressOf(failed)} ELSE ${progressOf(delivered)} END`,
  };
  const literal = (value?: string | null): string => (value == null ? 'NULL' : escapeLiteral(value));
  return Object.entries(delivered[table] ?? {})
    .map(([column, value]) => {
      const [usual, other] = [literal(value), literal(failed[table]?.[column])];
      return own[column] ?? (usual === other ? usual : `CASE WHEN ${FAILED} THEN ${other} ELSE ${usual} END`);
    })
    .join();
}

/** They fall due over the whole month, however little of it has passed, so the roll-ups have a month's rows. */
function talliesOf(load: Load, client: string, now: number): string {
  const { month, count } = load;
  const hour = (index: string): string => `to_timestamp(${index} * 3600)`;
  return `INSERT INTO tally_changes (hour, created_hour, category, carrier, channel, status, cause, client, campaign,
      messages, parts, resends, delivery_ms, unstarted)
    SELECT ${hour('due')}, ${hour('made')}, ${Object.values(DIMENSIONS).join()},
      CASE WHEN ${FAILED} THEN 'failed' ELSE 'delivered' END, CASE WHEN ${FAILED} THEN 'unclassified' ELSE '' END,
      ${escapeLiteral(client)}, '', alike, alike, 0, CASE WHEN ${FAILED} THEN 0 ELSE alike * 1000 END, 0
    FROM (
      SELECT ${month.start / HOUR_MS} + n * ${(month.end - month.start) / HOUR_MS} / ${count} AS due, at / ${HOUR_MS} AS made,
        min(n) AS n, count(*) AS alike
      FROM ${seriesOf(load, 0, count - 1, now)} GROUP BY 1, 2, series.n / 1000 % 5, series.n % 6, ${FAILED.replace('n', 'series.n')}
    ) AS groups`;
}

async function runAll(run: Run, db: Database, statements: string[]): Promise<void> {
  const send = async (index: number): Promise<void> => {
    await db.query(`SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0; ${statements[index]}`);
  };
  await flood(run, statements.length, send, CONNECTIONS);
}

/**
 * Replaces empty tables with full ones. Those are filled unlogged, indexed afterwards, and then marked as logged in the
 * catalogue, so that later writes cost what they should. Such a database would not survive a crash.
 */
export async function loadMonths(
  run: Run,
  db: Database,
  loads: Load[],
  delivered: Sample,
  failed: Sample,
): Promise<void> {
  const now = Date.now();
  await addPartitions(
    db,
    loads.map(({ month }) => month),
  );
  const targets = [
    { table: 'message_keys', name: 'message_keys', loads, bounds: undefined },
    ...loads.flatMap((load) =>
      PARTITIONED_TABLES.map((table) => ({
        table,
        name: partitionOf(table, load.month),
        loads: [load],
        bounds: load.month,
      })),
    ),
  ];
  const [inserts, indexes, swaps]: [string[], string[], string[]] = [[], [], []];
  for (const { table, name, loads, bounds } of targets) {
    const full = `full_${name}`;
    // The check spares the attaching a scan.
    const check = bounds ? `, CONSTRAINT within CHECK (id >= '${bounds.firstId}' AND id < '${bounds.endId}')` : '';
    await db.query(`CREATE UNLOGGED TABLE ${full} (LIKE ${name} INCLUDING ALL EXCLUDING INDEXES${check})
      WITH (autovacuum_enabled = off)`);
    for (const load of loads) {
      for (let first = 0; first < load.count; first += CHUNK) {
        const series = seriesOf(load, first, Math.min(first + CHUNK, load.count) - 1, now);
        inserts.push(`INSERT INTO ${full} SELECT ${valuesOf(table, load, delivered, failed)} FROM ${series}`);
      }
    }
    const found = await db.query<{ definition: string; isKey: boolean }>(
      `SELECT pg_get_indexdef(indexrelid) AS definition, indisprimary AS "isKey" FROM pg_index WHERE indrelid = $1::regclass`,
      [name],
    );
    for (const [place, { definition, isKey }] of found.entries()) {
      indexes.push(definition.replace(/INDEX \S+ ON \S+/, `INDEX ${full}_${place} ON ${full}`));
      if (isKey) swaps.push(`ALTER TABLE ${full} ADD PRIMARY KEY USING INDEX ${full}_${place}`);
    }
    swaps.push(`UPDATE pg_class SET relpersistence = 'p' WHERE relpersistence = 'u';
      ANALYZE ${full}; SELECT pg_stat_force_next_flush()`);
    swaps.push(`SELECT pg_stat_reset_single_table_counters('${full}'::regclass);
      ALTER TABLE ${full} RESET (autovacuum_enabled); ${bounds ? `LOCK ONLY ${table};` : ''}
      DROP TABLE ${name}; ALTER TABLE ${full} RENAME TO ${name}`);
    if (bounds) {
      swaps.push(`ALTER TABLE ${table} ATTACH PARTITION ${name} FOR VALUES FROM ('${bounds.firstId}') TO ('${bounds.endId}');
        ALTER TABLE ${name} DROP CONSTRAINT within`);
    }
  }
  await runAll(run, db, inserts);
  await runAll(run, db, [...loads.map((load) => talliesOf(load, delivered.messages?.client ?? '', now)), ...indexes]);
  for (const swap of swaps) await db.query(swap);
}
