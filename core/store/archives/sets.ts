// The rows that go with a month, as lines. A line is a JSON array: what it is looked up by, and then each column as
// text. The columns come from the catalogue and are named in the manifest, so an archive outlasts changes of schema.
import type { Month } from '../../domain/retention';
import type { Queryable } from '../database';
import { partitionOf } from '../partitions';
import { blockPages } from './pages';

const LIST_PAGE = 5000;

interface RowSet {
  /** Where its rows are restored to. Left out for an index, which is made from other rows. */
  table?: string;
  /** Where they are read from, as `t`. */
  from: string;
  /** Dropped with its partition, rather than deleted row by row. */
  partitioned?: true;
  /** SQL for what a line is looked up by. */
  key: string;
  pages(db: Queryable): Promise<string[]>;
}

export const SET_NAMES = [
  'message_contents',
  'messages',
  'accounts',
  'inbound_messages',
  'campaign_rows',
  'campaign_messages',
  'audit_log',
] as const;
export type SetName = (typeof SET_NAMES)[number];

const instant = (at: number): string => `'${new Date(at).toISOString()}'`;

/** A campaign goes with the month in which it ended, by when all of its messages had been made. */
async function listPages(db: Queryable, { start, end }: Month): Promise<string[]> {
  const lists = await db.query<{ list: number; last: number | null }>(
    `SELECT list, greatest(
      (SELECT max(row) FROM campaign_rows WHERE list = campaigns.list),
      (SELECT max(row) FROM campaign_messages WHERE list = campaigns.list)
    ) AS last FROM campaigns WHERE list IS NOT NULL AND ended_at >= ${instant(start)} AND ended_at < ${instant(end)} ORDER BY list`,
  );
  return lists.flatMap(({ list, last }) =>
    Array.from(
      { length: Math.floor((last ?? 0) / LIST_PAGE) + 1 },
      (_, page) => `t.list = ${list} AND t.row >= ${page * LIST_PAGE} AND t.row < ${(page + 1) * LIST_PAGE}`,
    ),
  );
}

export function setsOf(month: Month): Record<SetName, RowSet> {
  const where = (from: string, condition: string): Pick<RowSet, 'from' | 'pages'> => ({
    from,
    pages: async (db) => (await blockPages(db, from)).map((page) => `${page} AND ${condition}`),
  });
  const contents = partitionOf('message_contents', month);
  const partition = (table: string, key: string): RowSet => ({
    ...where(partitionOf(table, month), 'true'),
    table,
    partitioned: true,
    key,
  });
  const rows = (table: string, key: string, condition: string): RowSet => ({ ...where(table, condition), table, key });
  const lists = (table: string, key: string): RowSet => ({
    table,
    from: table,
    key,
    pages: (db) => listPages(db, month),
  });
  return {
    message_contents: partition('message_contents', 't.recipient'),
    messages: partition('messages', `coalesce((SELECT recipient FROM ${contents} WHERE id = t.id), '')`),
    accounts: { ...where(contents, 't.account IS NOT NULL'), key: 't.account' },
    inbound_messages: rows('inbound_messages', 't.sender', `t.id >= '${month.firstId}' AND t.id < '${month.endId}'`),
    campaign_rows: lists('campaign_rows', `coalesce(t.recipient, '')`),
    campaign_messages: lists('campaign_messages', 't.list::text'),
    audit_log: rows('audit_log', `''`, `t.at >= ${instant(month.start)} AND t.at < ${instant(month.end)}`),
  };
}

async function readColumnTypes(db: Queryable, table: string): Promise<Map<string, string>> {
  const rows = await db.query<{ name: string; type: string }>(
    `SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
    WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`,
    [table],
  );
  return new Map(rows.map(({ name, type }) => [name, type]));
}

export const readColumns = async (db: Queryable, { table }: RowSet): Promise<string[]> =>
  table ? [...(await readColumnTypes(db, table)).keys()] : ['recipient'];

const linesSql = (set: RowSet, columns: string[], page: string): string =>
  `SELECT array_to_json(ARRAY[${set.key}::text COLLATE "default", ${columns.map((name) => `t."${name}"::text`).join()}])::text AS line
  FROM ${set.from} AS t WHERE ${page}`;

export async function readLines(db: Queryable, set: RowSet, columns: string[], page: string): Promise<string[]> {
  return (await db.query<{ line: string }>(linesSql(set, columns, page))).map(({ line }) => line);
}

/** Of some lines in any order: how many, and the sum of the first 48 bits of each one's MD5. */
export interface Digest {
  rows: number;
  sum: bigint;
}

/** Reads the table afresh, and leaves the arithmetic to the server. */
export async function digestTable(db: Queryable, set: RowSet, columns: string[]): Promise<Digest> {
  const digest = { rows: 0, sum: 0n };
  for (const page of await set.pages(db)) {
    const [part] = await db.query<{ rows: number; sum: string | null }>(
      `SELECT count(*)::int AS rows, sum(('x' || left(md5(line), 12))::bit(48)::bigint)
      FROM (${linesSql(set, columns, page)}) AS lines`,
    );
    digest.rows += part?.rows ?? 0;
    digest.sum += BigInt(part?.sum ?? 0);
  }
  return digest;
}

export async function deleteRows(db: Queryable, set: RowSet): Promise<void> {
  if (!set.table || set.partitioned) return;
  for (const page of await set.pages(db)) await db.query(`DELETE FROM ${set.table} AS t WHERE ${page}`);
}

export interface Rows {
  /** The columns that both the archive and the table have. */
  names: string;
  select: string;
  values: (string | null)[][];
}

/** Lines as a query whose rows are like the table's. */
export async function asRows(db: Queryable, table: string, columns: string[], lines: string[]): Promise<Rows> {
  const types = await readColumnTypes(db, table);
  const kept = [...types].filter(([name]) => columns.includes(name));
  const parsed = lines.map((line) => JSON.parse(line) as (string | null)[]);
  const names = kept.map(([name]) => `"${name}"`).join();
  return {
    names,
    select: `SELECT ${kept.map(([name, type]) => `"${name}"::${type}`).join()}
      FROM unnest(${kept.map((_, index) => `$${index + 1}::text[]`).join()}) AS archived (${names})`,
    values: kept.map(([name]) => columns.indexOf(name) + 1).map((place) => parsed.map((row) => row[place] ?? null)),
  };
}

/** Straight into the table, so nothing is queued, counted or announced. Rows that are there already stay. */
export async function insertLines(db: Queryable, table: string, columns: string[], lines: string[]): Promise<void> {
  const { names, select, values } = await asRows(db, table, columns, lines);
  await db.query(`INSERT INTO ${table} (${names}) OVERRIDING SYSTEM VALUE ${select} ON CONFLICT DO NOTHING`, values);
}
