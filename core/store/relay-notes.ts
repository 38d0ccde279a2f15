import type { Message } from '../domain/message';
import type { Queryable, Transaction } from './database';
import { MESSAGE_COLUMNS, toMessage, type MessageRow } from './messages';
import { columns, fromMs, rowsOf, toMs } from './sql';

/** The relay's order. */
export const RANK = {
  /** A high-priority message needs a decision, or someone has asked for one's workflow. */
  urgent: 0,
  decision: 1,
  /** No workflow yet. Taken by `checkAt`, so the overdue come first. */
  unsettled: 2,
  /** Its workflow has something to hear that can wait, such as that the message has ended. */
  ended: 3,
  /** It ended before its workflow began. */
  settled: 4,
};

export interface Note {
  id: string;
  rank: number;
  checkAt: number;
}

const UPSERT = `INSERT INTO relay_notes (message_id, rank, check_at)
  SELECT id, rank, ${fromMs('check_at')} FROM ${rowsOf('id uuid, rank int2, check_at float8')}
  ON CONFLICT (message_id) DO UPDATE SET rank = excluded.rank, check_at = excluded.check_at`;

const HAS_ENDED = `IN ('delivered', 'failed', 'canceled')`;
const NOTES_PER_PACK = 1000;
const MOST_PACKS = 100;

/** For new messages. */
export function packNotes(tx: Transaction, notes: Omit<Note, 'rank'>[]): void {
  for (let first = 0; first < notes.length; first += NOTES_PER_PACK) {
    const pack = notes.slice(first, first + NOTES_PER_PACK);
    tx.send(`INSERT INTO packed_notes VALUES ($1::uuid[], $2::float8[], ${fromMs('$3')})`, [
      ...columns(pack, 'id', 'checkAt'),
      Math.min(...pack.map(({ checkAt }) => checkAt)),
    ]);
  }
}

/**
 * Unpacks about `limit` notes, of the packs that have one to check by `until`, and tells whether more may be left. A note
 * that has been made meanwhile is kept. A message that someone asked for may have its workflow by now, and needs none.
 */
export async function unpackNotes(db: Queryable, until: number, limit: number): Promise<boolean> {
  const [row] = await db.query<{ more: boolean }>(
    `WITH head AS (
      SELECT ctid, cardinality(message_ids) AS size FROM packed_notes WHERE first_check_at <= ${fromMs('$1')}
      ORDER BY first_check_at LIMIT ${MOST_PACKS} FOR UPDATE SKIP LOCKED
    ), packs AS (
      DELETE FROM packed_notes WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM (SELECT ctid, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS before FROM head) AS sized
        WHERE before < $2
      )) RETURNING *
    ), notes AS (
      INSERT INTO relay_notes (message_id, rank, check_at)
      SELECT id, CASE WHEN status ${HAS_ENDED} THEN ${RANK.settled} ELSE ${RANK.unsettled} END, ${fromMs('check_ms')}
      FROM (SELECT unnest(message_ids) AS id, unnest(check_ms) AS check_ms FROM packs) AS note, LATERAL (
        SELECT status FROM messages WHERE id = note.id AND progress NOT LIKE '%"workflowStarted":true%' OFFSET 0
      ) AS message
      ON CONFLICT DO NOTHING
    )
    SELECT (SELECT count(*) FROM packs) < (SELECT count(*) FROM head) OR (SELECT count(*) FROM head) = ${MOST_PACKS} AS more`,
    [until, limit],
  );
  return row?.more ?? false;
}

export function putNotes(tx: Transaction, notes: Note[]): void {
  if (notes.length > 0) tx.send(UPSERT, columns(notes, 'id', 'rank', 'checkAt'));
}

export function removeNotes(tx: Transaction, ids: string[], { unlessRecalled = false } = {}): void {
  if (ids.length === 0) return;
  const leased = unlessRecalled ? 'AND taken_until IS NOT NULL' : '';
  tx.send(`DELETE FROM relay_notes WHERE message_id = ANY($1::uuid[]) ${leased}`, [ids]);
}

/** Puts a message first. False if it was first already. */
export async function hurryNote(db: Queryable, id: string): Promise<boolean> {
  const rows = await db.query(
    `INSERT INTO relay_notes AS note (message_id, rank, check_at) VALUES ($1, ${RANK.urgent}, now())
    ON CONFLICT (message_id) DO UPDATE SET rank = excluded.rank WHERE note.rank <> excluded.rank RETURNING 1`,
    [id],
  );
  return rows.length > 0;
}

/**
 * The first notes that no relay is working on, with their messages. One that was made as its message was being erased or
 * archived is removed, or it would keep its place at the head for good.
 */
export async function lockNextNotes(tx: Transaction, limit: number): Promise<(Note & { message: Message })[]> {
  const rows = await tx.query<MessageRow & Note & { noted: string }>(
    `SELECT note.message_id AS noted, note.rank, ${toMs('note.check_at')} AS "checkAt", message.*
    FROM (
      SELECT * FROM relay_notes WHERE taken_until IS NULL OR taken_until < now()
      ORDER BY rank, check_at LIMIT $1 FOR UPDATE SKIP LOCKED
    ) AS note
      LEFT JOIN LATERAL (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = note.message_id OFFSET 0) AS message ON true`,
    [limit],
  );
  removeNotes(
    tx,
    rows.flatMap(({ id, noted }) => (id ? [] : noted)),
  );
  return rows.flatMap((row) =>
    row.id ? { id: row.id, rank: row.rank, checkAt: row.checkAt, message: toMessage(row) } : [],
  );
}

/** Of the first `limit` unsettled notes, puts last those whose message has ended since. */
export function demoteSettled(tx: Transaction, limit: number): void {
  tx.send(
    `UPDATE relay_notes SET rank = ${RANK.settled} WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM (
        SELECT ctid, message_id FROM relay_notes WHERE rank = ${RANK.unsettled} ORDER BY check_at LIMIT $1 FOR UPDATE SKIP LOCKED
      ) AS note
      WHERE (SELECT status FROM messages WHERE id = note.message_id) ${HAS_ENDED}
    ))`,
    [limit],
  );
}

/** Keeps other relays off the notes for a while; 0 lets them go. */
export async function leaseNotes(db: Queryable, ids: string[], forMs: number): Promise<void> {
  await db.query(
    `UPDATE relay_notes SET taken_until = now() + $2 * interval '1 millisecond' WHERE message_id = ANY($1::uuid[])`,
    [ids, forMs],
  );
}

/** A relay may be telling its messages' workflows by rules that have just changed, so their notes must outlast that. */
export async function recallNotes(db: Queryable): Promise<void> {
  await db.query('UPDATE relay_notes SET taken_until = NULL WHERE taken_until IS NOT NULL');
}

/** Has the workflows that sleep until a resend or an opening look at the rules again. */
export async function noteWaitingResends(db: Queryable, categories: string[] | undefined): Promise<void> {
  await db.query(
    `INSERT INTO relay_notes (message_id, rank, check_at)
    SELECT id, CASE WHEN channel IS NULL THEN ${RANK.ended} ELSE ${RANK.decision} END, now() FROM messages
    WHERE status = 'scheduled' AND reason IS NULL AND ($1::text[] IS NULL OR category = ANY($1))
    ON CONFLICT DO NOTHING`,
    [categories ?? null],
  );
}
