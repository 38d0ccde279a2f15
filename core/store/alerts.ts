import type { AlertKind } from '../domain/alert-rules';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

export interface Matter {
  kind: AlertKind;
  /** What it is about, such as a channel's name. */
  subject: string;
}

export const matterKey = ({ kind, subject }: Matter): string => `${kind}/${subject}`;

export interface Condition extends Matter {
  detail: string;
}

export interface Alert extends Condition {
  id: string;
  openedAt: number;
  clearedAt: number | null;
}

const COLUMNS = `id, kind, subject, detail, ${toMs('opened_at')} AS "openedAt", ${toMs('cleared_at')} AS "clearedAt"`;

/** For how long each condition has held. A spell in which no worker was looking starts the count again. */
export async function trackConditions(tx: Transaction, conditions: Condition[]): Promise<Map<string, number>> {
  const rows = await tx.query<Matter & { heldMs: number }>(
    `WITH holding AS (SELECT * FROM unnest($1::text[], $2::text[]) AS t (kind, subject)),
    passed AS (DELETE FROM alert_conditions WHERE (kind, subject) NOT IN (SELECT * FROM holding))
    INSERT INTO alert_conditions AS known (kind, subject) SELECT * FROM holding
    ON CONFLICT (kind, subject) DO UPDATE SET seen_at = now(),
      since = CASE WHEN known.seen_at > now() - interval '30 seconds' THEN known.since ELSE now() END
    RETURNING kind, subject, ${toMs('now() - since')} AS "heldMs"`,
    columns(conditions, 'kind', 'subject'),
  );
  return new Map(rows.map((row) => [matterKey(row), row.heldMs]));
}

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

export function readOpenAlerts(db: Queryable): Promise<Alert[]> {
  return db.query<Alert>(`SELECT ${COLUMNS} FROM alerts WHERE cleared_at IS NULL`, []);
}

/** The newest alert about each matter. */
export function readLatestAlerts(db: Queryable, matters: Matter[]): Promise<Alert[]> {
  return db.query<Alert>(
    `SELECT latest.* FROM unnest($1::text[], $2::text[]) AS t (k, s),
      LATERAL (SELECT ${COLUMNS} FROM alerts WHERE kind = k AND subject = s ORDER BY id DESC LIMIT 1) AS latest`,
    columns(matters, 'kind', 'subject'),
  );
}

export interface Traffic {
  /** Messages with at least one attempt. */
  sent: number;
  resends: number;
  /** Messages that failed although a resend could have mended the cause. */
  exhausted: number;
}

/** Of the messages that fell due from an hour on, less one client's. */
export async function readTraffic(db: Queryable, from: number, lessClient: string): Promise<Traffic> {
  const [traffic] = await db.query<Traffic>(
    `SELECT coalesce(sum(messages), 0)::float8 AS sent, coalesce(sum(resends), 0)::float8 AS resends,
      coalesce(sum(messages) FILTER (WHERE status = 'failed' AND cause IN
        ('handset_off', 'suspended', 'carrier', 'platform', 'unclassified', 'unconfirmed')), 0)::float8 AS exhausted
    FROM tallies WHERE hour >= ${fromMs('$1')} AND channel <> '' AND client <> $2`,
    [from, lessClient],
  );
  return traffic as Traffic;
}

/** The channels on which resends are held. */
export async function readChannelsWithHeldResends(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ channel: string }>(
    `SELECT DISTINCT channel FROM messages WHERE reason = 'receipts_broken'`,
  );
  return rows.map(({ channel }) => channel);
}
