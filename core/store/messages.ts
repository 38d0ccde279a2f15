// The rows of messages. Nothing writes them but MessageChanges.
//
// Batches are looked up through LATERAL subqueries and rewritten by upsert, never by a join. A join that was planned
// while this month's partition was nearly empty would scan the whole of it for every row of a burst.
import { isUnanswered, newPart, type Content, type Message, type Progress } from '../domain/message';
import type { Queryable, Transaction } from './database';
import { NUMBER_COLUMNS, type NumberFacts } from './numbers';
import { AMONG_IDS, columns, idsAndRange, rowsOf } from './sql';

export const MESSAGE_COLUMNS = 'id, client, category, campaign, carrier, status, reason, progress';
export const CONTENT_COLUMNS = 'recipient AS "to", text, account, reference, topic';

export type MessageRow = Omit<Message, 'progress'> & { progress: string };

/**
 * JSON leaves out the fields that are not set, and they would be added later in every order. With one shape for all, V8
 * compiles the code that reads them once, and not again for each new shape.
 */
function parseProgress(json: string): Progress {
  const blank: Partial<Progress> = {
    firstDueAt: undefined,
    expiresAt: undefined,
    dueAt: undefined,
    postponed: undefined,
    hold: undefined,
    attempts: undefined,
  };
  const progress = Object.assign(blank, JSON.parse(json) as Progress);
  for (const { parts } of progress.attempts) {
    parts.forEach((part, index) => (parts[index] = Object.assign(newPart(part.state, part.at), part)));
  }
  return progress;
}

export function toMessage({ id, client, category, campaign, carrier, status, reason, progress }: MessageRow): Message {
  return { id, client, category, campaign, carrier, status, reason, progress: parseProgress(progress) };
}

export const toContent = ({ to, text, account, reference, topic }: Content): Content => ({
  to,
  text,
  account,
  reference,
  topic,
});

export interface WholeMessage {
  message: Message;
  content: Content;
}

export async function readWholeMessages(db: Queryable, ids: string[]): Promise<WholeMessage[]> {
  if (ids.length === 0) return [];
  const rows = await db.query<MessageRow & Content>(
    `SELECT message.*, content.* FROM unnest($1::uuid[]) AS wanted (id),
      LATERAL (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = wanted.id OFFSET 0) AS message,
      LATERAL (SELECT ${CONTENT_COLUMNS} FROM message_contents WHERE id = wanted.id OFFSET 0) AS content`,
    [ids],
  );
  return rows.map((row) => ({ message: toMessage(row), content: toContent(row) }));
}

/** Locks in the order of ids, so that two batches cannot each wait for the other. */
export function lockMessageRows(tx: Transaction, ids: string[]): Promise<MessageRow[]> {
  return tx.query<MessageRow>(
    `SELECT ${MESSAGE_COLUMNS} FROM messages WHERE ${AMONG_IDS} ORDER BY id FOR NO KEY UPDATE`,
    idsAndRange(ids),
  );
}

export type QueuedRow = MessageRow & Pick<Content, 'to' | 'text'> & { number: NumberFacts | null };

/** The head of a channel's queue, less what someone else has locked. */
export function lockQueuedRows(tx: Transaction, channel: string, limit: number): Promise<QueuedRow[]> {
  return tx.query<QueuedRow>(
    `SELECT message.*, content.*,
      (SELECT to_json(facts) FROM (SELECT ${NUMBER_COLUMNS} FROM numbers WHERE number = content."to") AS facts) AS number
    FROM (SELECT message_id FROM pool WHERE channel = $1 ORDER BY rank, due_at, message_id LIMIT $2) AS head,
      LATERAL (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = head.message_id FOR NO KEY UPDATE SKIP LOCKED) AS message,
      LATERAL (SELECT recipient AS "to", text FROM message_contents WHERE id = head.message_id OFFSET 0) AS content`,
    [channel, limit],
  );
}

/** The messages to some numbers, from an id on; with `unanswered`, only those that have a part without a carrier id. */
export async function readMessagesTo(
  db: Queryable,
  numbers: string[],
  { fromId, unanswered }: { fromId: string; unanswered: boolean },
): Promise<{ to: string; message: Message }[]> {
  const rows = await db.query<MessageRow & { to: string }>(
    `SELECT wanted.number AS "to", message.* FROM unnest($1::text[]) AS wanted (number),
      LATERAL (SELECT id FROM message_contents WHERE recipient = wanted.number AND id >= $2 OFFSET 0) AS content,
      LATERAL (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = content.id AND (unanswered OR NOT $3) OFFSET 0) AS message`,
    [[...new Set(numbers)], fromId, unanswered],
  );
  return rows.map((row) => ({ to: row.to, message: toMessage(row) }));
}

/** The messages, from an id on, that have one of these texts for its number. */
export async function readMessagesSaying(db: Queryable, contents: Content[], fromId: string): Promise<WholeMessage[]> {
  if (contents.length === 0) return [];
  const rows = await db.query<{ id: string }>(
    `SELECT content.id FROM ${rowsOf('recipient text, text text')}, LATERAL (
      SELECT id FROM message_contents WHERE recipient = t.recipient AND text = t.text AND id >= $3 OFFSET 0
    ) AS content`,
    [...columns(contents, 'to', 'text'), fromId],
  );
  return readWholeMessages(db, [...new Set(rows.map(({ id }) => id))]);
}

const INSERT = `INSERT INTO messages (id, client, category, campaign, carrier, status, reason, channel, unanswered, progress)
  SELECT * FROM ${rowsOf(`id uuid, client text, category text, campaign uuid, carrier text, status text, reason text,
    channel text, unanswered bool, progress text`)}`;
const REWRITE = `${INSERT} ON CONFLICT (id) DO UPDATE SET carrier = excluded.carrier, status = excluded.status,
  reason = excluded.reason, channel = excluded.channel, unanswered = excluded.unanswered, progress = excluded.progress`;

/** `json` is the message's progress, which the caller has already turned into text. */
export function writeMessages(
  tx: Transaction,
  how: 'insert' | 'rewrite',
  rows: { message: Message; json: string }[],
): void {
  if (rows.length === 0) return;
  const messages = rows.map(({ message }) => message);
  tx.send(how === 'insert' ? INSERT : REWRITE, [
    ...columns(messages, 'id', 'client', 'category', 'campaign', 'carrier', 'status', 'reason'),
    messages.map(({ progress }) => progress.attempts.at(-1)?.channel ?? null),
    messages.map(({ progress }) => progress.attempts.some(({ parts }) => parts.some(isUnanswered))),
    rows.map(({ json }) => json),
  ]);
}

const INSERT_CONTENTS = `INSERT INTO message_contents (id, recipient, text, account, reference, topic)
  SELECT * FROM ${rowsOf('id uuid, recipient text, text text, account text, reference text, topic text')}`;

export function insertContents(tx: Transaction, added: WholeMessage[]): void {
  if (added.length === 0) return;
  const contents = added.map(({ content }) => content);
  tx.send(INSERT_CONTENTS, [
    added.map(({ message }) => message.id),
    ...columns(contents, 'to', 'text', 'account', 'reference', 'topic'),
  ]);
}
