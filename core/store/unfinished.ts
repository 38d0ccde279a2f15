// Finding what has not ended, to call on its workflow.
import type { Message } from '../domain/message';
import type { Queryable } from './database';
import { MESSAGE_COLUMNS, toMessage, type MessageRow } from './messages';
import { RANK } from './relay-notes';
import { fromMs } from './sql';

/** A page of unfinished messages, in the order of ids. It costs the same however many there are. */
export async function readUnfinished(db: Queryable, afterId: string, limit: number): Promise<Message[]> {
  const rows = await db.query<MessageRow>(
    `SELECT page.* FROM unnest(ARRAY['sent', 'scheduled', 'queued']) AS wanted, LATERAL (
      SELECT ${MESSAGE_COLUMNS} FROM messages WHERE status <> 'delivered' AND status = wanted AND id > $1
      ORDER BY id LIMIT $2
    ) AS page ORDER BY page.id LIMIT $2`,
    [afterId, limit],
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

/** Has the workflows that sleep until a receipt timeout look at the rules again. The relay sorts them by their new time. */
export async function noteWaitingReceipts(db: Queryable, categories: string[]): Promise<void> {
  await db.query(
    `INSERT INTO relay_notes (message_id, rank, check_at) SELECT id, ${RANK.unsettled}, now() FROM messages
    WHERE status IN ('sent', 'queued') AND category = ANY($1::text[]) ON CONFLICT DO NOTHING`,
    [categories],
  );
}

/** Has workflows started for the texts from handsets that nobody has been answering since an instant. */
export async function noteAbandonedInbound(db: Queryable, since: number): Promise<void> {
  await db.query(
    `INSERT INTO inbound_notes (id) SELECT id FROM inbound_messages
    WHERE outcome IS NULL AND held_until < ${fromMs('$1')} ON CONFLICT DO NOTHING`,
    [since],
  );
}
