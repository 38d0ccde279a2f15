import type { Message, Status } from '../domain/message';
import type { Queryable } from './database';
import { MESSAGE_COLUMNS, toMessage, type MessageRow } from './messages';
import { RANK } from './relay-notes';

export const UNFINISHED: Status[] = ['sent', 'scheduled', 'queued'];

/** A page of the messages with one of those statuses, in the order of ids. */
export async function readUnfinished(
  db: Queryable,
  status: Status,
  afterId: string,
  limit: number,
): Promise<Message[]> {
  const rows = await db.query<MessageRow>(
    `SELECT ${MESSAGE_COLUMNS} FROM messages WHERE status <> 'delivered' AND status = $1 AND id > $2 ORDER BY id LIMIT $3`,
    [status, afterId, limit],
  );
  return rows.map(toMessage);
}

/** Has the relay call on these messages' workflows, once it has nothing more pressing to do. */
export async function noteIdly(db: Queryable, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await db.query(
    `INSERT INTO relay_notes (message_id, rank, check_at) SELECT unnest($1::uuid[]), ${RANK.ended}, now()
    ON CONFLICT DO NOTHING`,
    [ids],
  );
}
