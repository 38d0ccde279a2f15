import type { Queryable, Transaction } from './database';
import { columns, toMs } from './sql';

export interface Condition {
  kind: string;
  /** What it is about, such as a channel's name. */
  subject: string;
  detail: string;
}

export interface Alert extends Condition {
  id: string;
  openedAt: number;
  clearedAt: number | null;
}

const COLUMNS = `id, kind, subject, detail, ${toMs('opened_at')} AS "openedAt", ${toMs('cleared_at')} AS "clearedAt"`;

/** Makes the open alerts those of `conditions`, and returns the ones that this opened or cleared. */
export async function reconcileAlerts(tx: Transaction, conditions: Condition[]): Promise<Alert[]> {
  return tx.query<Alert>(
    `WITH holding AS (SELECT * FROM unnest($1::text[], $2::text[], $3::text[]) AS t (kind, subject, detail)),
    cleared AS (
      UPDATE alerts SET cleared_at = now()
      WHERE cleared_at IS NULL AND (kind, subject) NOT IN (SELECT kind, subject FROM holding) RETURNING ${COLUMNS}
    ), opened AS (
      INSERT INTO alerts (kind, subject, detail) SELECT * FROM holding
      WHERE (kind, subject) NOT IN (SELECT kind, subject FROM alerts WHERE cleared_at IS NULL) RETURNING ${COLUMNS}
    )
    SELECT * FROM cleared UNION ALL SELECT * FROM opened`,
    columns(conditions, 'kind', 'subject', 'detail'),
  );
}

/** The open ones first, then the newest. */
export function readAlerts(db: Queryable, limit: number): Promise<Alert[]> {
  return db.query<Alert>(`SELECT ${COLUMNS} FROM alerts ORDER BY cleared_at IS NULL DESC, id DESC LIMIT $1`, [limit]);
}

/** The channels on which resends are held. */
export async function readChannelsWithHeldResends(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ channel: string }>(
    `SELECT DISTINCT channel FROM messages WHERE reason = 'receipts_broken'`,
  );
  return rows.map(({ channel }) => channel);
}
