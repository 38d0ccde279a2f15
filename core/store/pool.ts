import type { Queryable, Transaction } from './database';
import { columns, fromMs, rowsOf, toMs } from './sql';

/** A waiting attempt's place in the pool. */
export interface Ticket {
  id: string;
  dueAt: number;
  lane: string;
  rank: number;
  channel: string | null;
}

const INSERT = `INSERT INTO pool (message_id, due_at, lane, rank, channel)
  SELECT id, ${fromMs('due_at')}, lane, rank, channel
  FROM ${rowsOf('id uuid, due_at float8, lane text, rank int2, channel text')}`;

export function addTickets(tx: Transaction, tickets: Ticket[]): void {
  if (tickets.length > 0) tx.send(INSERT, columns(tickets, 'id', 'dueAt', 'lane', 'rank', 'channel'));
}

export function removeTickets(tx: Transaction, ids: string[]): void {
  if (ids.length > 0) tx.send('DELETE FROM pool WHERE message_id = ANY($1::uuid[])', [ids]);
}

/** Every lane that has unassigned attempts, with its earliest. The walk skips from lane to lane in the index. */
export function readLanes(db: Queryable): Promise<{ lane: string; dueAt: number }[]> {
  return db.query(
    `WITH RECURSIVE lanes AS (
      (SELECT lane, due_at FROM pool WHERE channel IS NULL ORDER BY lane, due_at LIMIT 1)
      UNION ALL
      SELECT next.* FROM lanes, LATERAL (
        SELECT lane, due_at FROM pool WHERE channel IS NULL AND lane > lanes.lane ORDER BY lane, due_at LIMIT 1
      ) AS next
    )
    SELECT lane, ${toMs('due_at')} AS "dueAt" FROM lanes`,
    [],
  );
}

export interface Queue {
  channel: string;
  lane: string;
  rank: number;
  waiting: number;
}

/** What waits on each channel. Blocking keeps it small enough to count. */
export function readQueues(db: Queryable): Promise<Queue[]> {
  return db.query(
    `SELECT channel, lane, rank, count(*)::int AS waiting FROM pool WHERE channel IS NOT NULL GROUP BY 1, 2, 3`,
    [],
  );
}

/** The longest-waiting due attempts of some lanes. `lane` is a place in `lanes`. */
export function readDue(
  db: Queryable,
  lanes: string[],
  now: number,
  limit: number,
): Promise<{ id: string; lane: number }[]> {
  return db.query(
    `SELECT head.message_id AS id, lanes.place::int - 1 AS lane
    FROM unnest($1::text[]) WITH ORDINALITY AS lanes (lane, place), LATERAL (
      SELECT message_id, due_at FROM pool WHERE channel IS NULL AND lane = lanes.lane AND due_at <= ${fromMs('$2')}
      ORDER BY due_at, message_id LIMIT $3
    ) AS head
    ORDER BY head.due_at, head.message_id LIMIT $3`,
    [lanes, now, limit],
  );
}

// The dispatcher passes over locked rows: it never waits, so it can be in no deadlock.

export function assignTickets(tx: Transaction, ids: string[], channel: string, rank: number): void {
  tx.send(
    `UPDATE pool SET channel = $2, rank = $3
    WHERE ctid = ANY(ARRAY(SELECT ctid FROM pool WHERE message_id = ANY($1::uuid[]) FOR UPDATE SKIP LOCKED))`,
    [ids, channel, rank],
  );
}

export function unassignQueue(tx: Transaction, { channel, lane, rank }: Queue): void {
  tx.send(
    `UPDATE pool SET channel = NULL
    WHERE ctid = ANY(ARRAY(SELECT ctid FROM pool WHERE channel = $1 AND rank = $2 AND lane = $3 FOR UPDATE SKIP LOCKED))`,
    [channel, rank, lane],
  );
}
