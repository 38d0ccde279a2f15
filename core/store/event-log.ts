// The events in order. A position is given only to what is already committed, so no reader can pass one that comes late.
import type { EventType } from '../domain/event';
import type { Content } from '../domain/message';
import type { Database, Queryable, Transaction } from './database';
import { takeLock } from './locks';
import { AMONG_IDS, fromMs, idsAndRange, toMs } from './sql';

/** Rows, of up to 500 events each. */
const MOVE_ROWS = 500;
const SCAN_ROWS = 2000;

export async function hasNewEvents(db: Queryable): Promise<boolean> {
  return (await db.query('SELECT id FROM new_events ORDER BY id LIMIT 1', [])).length > 0;
}

/** Gives committed events their positions. It waits for no transaction but another such. True if more are waiting. */
export async function sequenceEvents(db: Database): Promise<boolean> {
  const [moved] = await db.transaction((tx) => {
    takeLock(tx, 'events');
    const result = tx.query<{ rows: number }>(
      `WITH moved AS (
        DELETE FROM new_events WHERE id = ANY(ARRAY(SELECT id FROM new_events ORDER BY id LIMIT $1)) RETURNING *
      ), logged AS (
        INSERT INTO event_log (last_position, at, type, client, count, records)
        SELECT (SELECT head FROM event_log_ends) + sum(count) OVER (ORDER BY id), at, type, client, count, records FROM moved
      )
      UPDATE event_log_ends SET head = head + (SELECT coalesce(sum(count), 0) FROM moved)
      RETURNING (SELECT count(*)::int FROM moved) AS rows`,
      [MOVE_ROWS],
    );
    // Not awaited here, so that the commit travels with it and the lock never waits for this process.
    return Promise.resolve([result] as const);
  });
  return (await moved)[0]?.rows === MOVE_ROWS;
}

/** The log holds the positions after `forgotten`, up to `head`. */
export interface LogEnds {
  forgotten: number;
  head: number;
}

export async function readLogEnds(db: Queryable): Promise<LogEnds> {
  return (await db.query<LogEnds>('SELECT forgotten::float8, head::float8 FROM event_log_ends', []))[0] as LogEnds;
}

export interface EventFilter {
  types: readonly EventType[];
  /** Everyone's when left out. */
  client?: string;
}

export interface LogRow {
  last: number;
  at: number;
  type: EventType;
  client: string;
  count: number;
  records: string;
}

export interface LogScan extends LogEnds {
  rows: LogRow[];
  /** No other row that fits the filter lies before this position. */
  scannedTo: number;
}

/** Whole rows with at least `limit` events after a position, if a bounded scan finds so many. One snapshot. */
export async function scanLog(db: Queryable, filter: EventFilter, after: number, limit: number): Promise<LogScan> {
  const { types, client } = filter;
  // Of the first row, only the events after the position count.
  const found = await db.query<LogEnds & (LogRow | { records: null; last: number | null }) & { scanned: number }>(
    `SELECT forgotten::float8, head::float8, last_position::float8 AS last, ${toMs('at')} AS at, type, client, count,
      CASE WHEN wanted > 0 THEN records END AS records, scanned::int
    FROM event_log_ends LEFT JOIN (
      SELECT * FROM (
        SELECT *, sum(wanted) OVER running - wanted AS earlier, count(*) OVER running AS scanned FROM (
          SELECT *, CASE WHEN type = ANY($2::text[]) THEN least(count, last_position - $1) ELSE 0 END AS wanted
          FROM event_log WHERE last_position > $1 ${client === undefined ? '' : 'AND client = $4'}
          ORDER BY last_position LIMIT ${SCAN_ROWS}
        ) AS next WINDOW running AS (ORDER BY last_position ROWS UNBOUNDED PRECEDING)
      ) AS counted WHERE earlier < $3 AND (wanted > 0 OR scanned = ${SCAN_ROWS})
    ) AS page ON true`,
    [after, types, limit, ...(client === undefined ? [] : [client])],
  );
  found.sort((one, other) => (one.last ?? 0) - (other.last ?? 0));
  const { forgotten, head, last, scanned } = found.at(-1) as (typeof found)[number];
  const rows = found.filter((row): row is typeof row & LogRow => row.records !== null);
  const events = rows.reduce((sum, row) => sum + Math.min(row.count, row.last - after), 0);
  return {
    forgotten,
    head,
    rows,
    scannedTo: last !== null && (events >= limit || scanned === SCAN_ROWS) ? last : head,
  };
}

/** The position just before the first event from an instant on. */
export async function positionBefore(db: Queryable, at: number): Promise<number> {
  const [row] = await db.query<{ position: number }>(
    `SELECT coalesce(
      (SELECT last_position - count FROM event_log WHERE at >= ${fromMs('$1')} ORDER BY last_position LIMIT 1), head
    )::float8 AS position FROM event_log_ends`,
    [at],
  );
  return row?.position ?? 0;
}

/** Forgets the oldest rows, up to the first that is not from before an instant. True if more may be left. */
export async function forgetEvents(tx: Transaction, before: number): Promise<boolean> {
  takeLock(tx, 'events');
  const [row] = await tx.query<{ rows: number }>(
    `WITH oldest AS (
      SELECT last_position, bool_and(at < ${fromMs('$1')}) OVER (ORDER BY last_position) AS is_old
      FROM (SELECT last_position, at FROM event_log ORDER BY last_position LIMIT $2) AS head
    ), gone AS (
      DELETE FROM event_log WHERE last_position <= (SELECT max(last_position) FROM oldest WHERE is_old) RETURNING last_position
    )
    UPDATE event_log_ends SET forgotten = (SELECT max(last_position) FROM gone) WHERE EXISTS (SELECT FROM gone)
    RETURNING (SELECT count(*)::int FROM gone) AS rows`,
    [before, MOVE_ROWS],
  );
  return row?.rows === MOVE_ROWS;
}

export type SenderKeys = Pick<Content, 'reference' | 'account'>;

/** What the sender knows each message by, in the order of the ids. Nulls for a message that is no longer kept. */
export async function readSenderKeys(db: Queryable, ids: string[]): Promise<SenderKeys[]> {
  if (ids.length === 0) return [];
  const rows = await db.query<SenderKeys & { id: string }>(
    `SELECT id, reference, account FROM message_contents WHERE ${AMONG_IDS}`,
    idsAndRange(ids),
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => byId.get(id) ?? { reference: null, account: null });
}
