import type { Status } from '../domain/message';
import type { Carrier } from '../domain/names';
import type { Queryable, Transaction } from './database';

/**
 * For one number, or with null for the prefix table. It is followed at once, and again when every intake that read the
 * old carrier has committed or timed out.
 */
export function noteCarrierChange(tx: Transaction, number: string | null): void {
  tx.send(`INSERT INTO carrier_changes (number, due_at) VALUES ($1, now()), ($1, now() + interval '15 seconds')`, [
    number,
  ]);
}

export function readCarrierChanges(db: Queryable, limit: number): Promise<{ id: string; number: string | null }[]> {
  return db.query(
    `(SELECT id, number FROM carrier_changes WHERE due_at <= now() AND number IS NOT NULL ORDER BY id LIMIT $1)
    UNION ALL SELECT id, number FROM carrier_changes WHERE due_at <= now() AND number IS NULL`,
    [limit],
  );
}

export async function deleteCarrierChanges(db: Queryable, ids: string[]): Promise<void> {
  await db.query('DELETE FROM carrier_changes WHERE id = ANY($1::int8[])', [ids]);
}

export interface Addressed {
  id: string;
  to: string;
  carrier: Carrier | null;
  override: Carrier | null;
}

const OVERRIDE = '(SELECT carrier FROM numbers WHERE number = recipient) AS override';

/** A page of the messages that have one unfinished status. */
export function readAddressedPage(db: Queryable, status: Status, after: string, limit: number): Promise<Addressed[]> {
  return db.query<Addressed>(
    `SELECT page.id, page.carrier, recipient AS "to", ${OVERRIDE}
    FROM (
      SELECT id, carrier FROM messages WHERE status = $1 AND status <> 'delivered' AND id > $2 ORDER BY id LIMIT $3
    ) AS page, LATERAL (SELECT recipient FROM message_contents WHERE id = page.id OFFSET 0) AS content
    ORDER BY page.id`,
    [status, after, limit],
  );
}

/** The messages to these numbers that have one of the statuses. */
export function readAddressedTo(db: Queryable, numbers: string[], statuses: readonly Status[]): Promise<Addressed[]> {
  return db.query<Addressed>(
    `SELECT content.id, message.carrier, recipient AS "to", ${OVERRIDE}
    FROM message_contents AS content,
      LATERAL (SELECT carrier FROM messages WHERE id = content.id AND status = ANY($2::text[]) OFFSET 0) AS message
    WHERE recipient = ANY($1::text[])`,
    [numbers, statuses],
  );
}
