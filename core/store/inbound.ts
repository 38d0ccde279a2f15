// Whole texts from handsets, and their outbox to Temporal.
import type { InboundMessage, InboundOutcome, InboundState } from '../domain/inbound/message';
import type { Period } from '../domain/message-filter';
import { firstIdAt } from '../domain/message-id';
import { Conditions } from './conditions';
import type { Queryable, Transaction } from './database';
import { notify } from './notifications';
import { columns, fromMs, toMs } from './sql';

const STATE_COLUMNS = `id, outcome, reply, ${toMs('deadline')} AS deadline, ${toMs('held_until')} AS "heldUntil"`;
const COLUMNS = `${STATE_COLUMNS}, channel, sender AS "from", recipient AS "to", text, incomplete, keyword, error,
  ${toMs('answered_at')} AS "answeredAt"`;

export function addInbound(tx: Transaction, messages: InboundMessage[]): void {
  if (messages.length === 0) return;
  tx.send(
    `WITH noted AS (INSERT INTO inbound_notes (id) SELECT unnest($1::uuid[]))
    INSERT INTO inbound_messages (id, channel, sender, recipient, text, incomplete, keyword, deadline, held_until)
    SELECT id, channel, sender, recipient, text, incomplete, keyword, ${fromMs('deadline')}, ${fromMs('held')}
    FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bool[], $7::text[], $8::float8[],
      $9::float8[]) AS t (id, channel, sender, recipient, text, incomplete, keyword, deadline, held)`,
    columns(messages, 'id', 'channel', 'from', 'to', 'text', 'incomplete', 'keyword', 'deadline', 'heldUntil'),
  );
}

export async function readInbound(db: Queryable, id: string): Promise<InboundMessage | undefined> {
  return (await db.query<InboundMessage>(`SELECT ${COLUMNS} FROM inbound_messages WHERE id = $1`, [id]))[0];
}

/** Skips a row that is locked, since that one is being answered at this moment. */
export async function holdInbound(db: Queryable, ids: string[], until: number): Promise<void> {
  await db.query(
    `UPDATE inbound_messages SET held_until = ${fromMs('$2')} WHERE id = ANY(ARRAY(
      SELECT id FROM inbound_messages WHERE id = ANY($1::uuid[]) AND outcome IS NULL FOR NO KEY UPDATE SKIP LOCKED
    ))`,
    [ids, until],
  );
}

export async function readUnanswered(db: Queryable, ids: string[]): Promise<Set<string>> {
  const sql = 'SELECT id FROM inbound_messages WHERE id = ANY($1::uuid[]) AND outcome IS NULL';
  return new Set((await db.query<{ id: string }>(sql, [ids])).map(({ id }) => id));
}

export interface ReplyCounts {
  all: number;
  help: number;
}

/** The replies that each number has had since two instants. */
export async function countReplies(
  db: Queryable,
  numbers: string[],
  since: ReplyCounts,
): Promise<Map<string, ReplyCounts>> {
  const count = (from: string, more = ''): string =>
    `(SELECT count(*)::int FROM inbound_messages
    WHERE sender = number AND reply IS NOT NULL AND answered_at > ${fromMs(from)} ${more})`;
  const rows = await db.query<ReplyCounts & { number: string }>(
    `SELECT number, ${count('$2')} AS "all", ${count('$3', "AND outcome = 'help'")} AS help
    FROM unnest($1::text[]) AS t (number)`,
    [[...new Set(numbers)], since.all, since.help],
  );
  return new Map(rows.map(({ number, ...counts }) => [number, counts]));
}

export type Settled = Pick<InboundMessage, 'id' | 'outcome' | 'reply' | 'error'>;

export function writeOutcomes(tx: Transaction, settled: Settled[], now: number): void {
  if (settled.length === 0) return;
  tx.send(
    `WITH noted AS (UPDATE inbound_notes SET answered = true WHERE id = ANY($1::uuid[]))
    UPDATE inbound_messages SET outcome = t.outcome, reply = t.reply, error = t.error, answered_at = ${fromMs('$5')}
    FROM unnest($1::uuid[], $2::text[], $3::uuid[], $4::text[]) AS t (id, outcome, reply, error)
    WHERE inbound_messages.id = t.id`,
    [...columns(settled, 'id', 'outcome', 'reply', 'error'), now],
  );
  notify(tx, 'inbound');
}

/** The oldest whose workflow has not started, among those that came before an instant. */
export function readInboundNotes(
  db: Queryable,
  answered: boolean,
  before: number,
  limit: number,
): Promise<InboundState[]> {
  return db.query<InboundState>(
    `SELECT state.* FROM (SELECT id FROM inbound_notes WHERE answered = $1 AND id < $2 ORDER BY id LIMIT $3) AS note,
      LATERAL (SELECT ${STATE_COLUMNS} FROM inbound_messages WHERE id = note.id OFFSET 0) AS state`,
    [answered, firstIdAt(before), limit],
  );
}

export async function removeInboundNotes(db: Queryable, ids: string[]): Promise<void> {
  await db.query('DELETE FROM inbound_notes WHERE id = ANY($1::uuid[])', [ids]);
}

export interface InboundFilter extends Period {
  number?: string;
  keyword?: string;
  outcome?: InboundOutcome;
  /** Only each sender's latest. */
  latest?: boolean;
  /** Only messages older than the one with this id. */
  cursor?: string;
}

/** Newest first. */
export function searchInbound(db: Queryable, filter: InboundFilter, limit: number): Promise<InboundMessage[]> {
  const idAt = (at: number | undefined): string | undefined => (at === undefined ? at : firstIdAt(at));
  const where = new Conditions()
    .given(filter.number, (number) => `sender = ${number}`)
    .given(filter.keyword, (keyword) => `keyword = ${keyword}`)
    .given(filter.outcome, (outcome) => `outcome = ${outcome}`)
    .given(idAt(filter.from), (id) => `id >= ${id}`)
    .given(idAt(filter.until), (id) => `id < ${id}`)
    .given(filter.cursor, (id) => `id < ${id}`);
  if (filter.latest)
    where.add(
      'id = (SELECT id FROM inbound_messages own WHERE sender = inbound_messages.sender ORDER BY id DESC LIMIT 1)',
    );
  return db.query<InboundMessage>(
    `SELECT ${COLUMNS} FROM inbound_messages WHERE ${where.sql} ORDER BY id DESC LIMIT ${where.value(limit)}`,
    where.values,
  );
}
