// Where each webhook stands in the event log, and the record of its deliveries.
import { Conditions } from './conditions';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

const FRESH_START = 'turn = state.turn + 1, held_until = NULL, retry_at = NULL, retry_last = NULL';

/** A new webhook starts at the end of the log. One that exists keeps its place and its secret, and is tried at once. */
export function putWebhookState(tx: Transaction, name: string, sealedSecret: string): void {
  tx.send(
    `INSERT INTO webhook_states AS state (name, sealed_secret, cursor) SELECT $1, $2, head FROM event_log_ends
    ON CONFLICT (name) DO UPDATE SET ${FRESH_START}`,
    [name, sealedSecret],
  );
}

export function deleteWebhookState(tx: Transaction, name: string): void {
  tx.send('DELETE FROM webhook_states WHERE name = $1', [name]);
}

export function moveCursor(tx: Transaction, name: string, cursor: number): void {
  tx.send(`UPDATE webhook_states AS state SET cursor = $2, ${FRESH_START} WHERE name = $1`, [name, cursor]);
}

export function replaceSecret(tx: Transaction, name: string, sealed: string, overlapMs: number): void {
  tx.send(
    `UPDATE webhook_states AS state SET old_sealed_secret = sealed_secret, sealed_secret = $2,
      old_secret_until = now() + $3::float8 * interval '1 ms', retry_at = NULL
    WHERE name = $1`,
    [name, sealed, overlapMs],
  );
}

export interface WebhookState {
  name: string;
  sealedSecret: string;
  cursor: number;
  head: number;
  failures: number;
  failingSince: number | null;
  retryAt: number | null;
  lastError: string | null;
}

export function readWebhookStates(db: Queryable): Promise<WebhookState[]> {
  return db.query(
    `SELECT name, sealed_secret AS "sealedSecret", cursor::float8, head::float8, failures, last_error AS "lastError",
      ${toMs('failing_since')} AS "failingSince", ${toMs('retry_at')} AS "retryAt"
    FROM webhook_states, event_log_ends`,
    [],
  );
}

/** The right to deliver to a webhook, until it lapses or `turn` moves on. */
export interface Hold {
  name: string;
  turn: string;
  cursor: number;
  failures: number;
  retryLast: number | null;
  sealedSecrets: string[];
  /** The version of the settings when it was taken. */
  version: number;
}

/** Takes every webhook that has events waiting, is not resting after a failure, and is not held. */
export function takeDueWebhooks(db: Queryable, holdMs: number): Promise<Hold[]> {
  return db.query(
    `UPDATE webhook_states SET turn = turn + 1, held_until = now() + $1::int * interval '1 ms'
    WHERE name = ANY(ARRAY(
      SELECT name FROM webhook_states
      WHERE cursor < (SELECT head FROM event_log_ends) AND coalesce(greatest(held_until, retry_at) <= now(), true)
      FOR UPDATE SKIP LOCKED
    ))
    RETURNING name, turn, cursor::float8, failures, retry_last::float8 AS "retryLast",
      array_remove(ARRAY[sealed_secret, CASE WHEN old_secret_until > now() THEN old_sealed_secret END], NULL) AS "sealedSecrets",
      (SELECT version FROM settings_version)`,
    [holdMs],
  );
}

/** False if the hold has been lost. */
export async function renewHold(db: Queryable, { name, turn }: Hold, holdMs: number): Promise<boolean> {
  const rows = await db.query(
    `UPDATE webhook_states SET held_until = now() + $3::int * interval '1 ms' WHERE name = $1 AND turn = $2 RETURNING 1`,
    [name, turn, holdMs],
  );
  return rows.length > 0;
}

export interface Standing {
  cursor: number;
  /** In a row. */
  failures: number;
  retry?: { inMs: number; last: number; error: string };
}

export function releaseHold(tx: Transaction, { name, turn }: Hold, { cursor, failures, retry }: Standing): void {
  tx.send(
    `UPDATE webhook_states SET turn = turn + 1, held_until = NULL, cursor = $3, failures = $4::int,
      failing_since = CASE WHEN $4 = 1 THEN now() WHEN $4 > 1 THEN failing_since END,
      retry_at = now() + $5::int * interval '1 ms', retry_last = $6, last_error = CASE WHEN $4 > 0 THEN coalesce($7, last_error) END
    WHERE name = $1 AND turn = $2`,
    [name, turn, cursor, failures, retry?.inMs, retry?.last, retry?.error],
  );
}

export const DELIVERY_OUTCOMES = ['delivered', 'failed', 'expired'] as const;

export interface Delivery {
  at: number;
  outcome: (typeof DELIVERY_OUTCOMES)[number];
  webhookId?: string;
  /** The positions of its first and last events. */
  first: number;
  last: number;
  events?: number;
  status?: number;
  error?: string;
  durationMs?: number;
}

export function logDeliveries(tx: Transaction, webhook: string, deliveries: Delivery[]): void {
  if (deliveries.length === 0) return;
  tx.send(
    `INSERT INTO webhook_deliveries
      (webhook, at, outcome, webhook_id, first_position, last_position, events, status, error, duration_ms)
    SELECT $1, ${fromMs('at')}, outcome, id, first, last, events, status, error, ms
    FROM unnest($2::float8[], $3::text[], $4::text[], $5::float8[], $6::float8[], $7::int[], $8::int[], $9::text[], $10::int[])
      AS t (at, outcome, id, first, last, events, status, error, ms)`,
    [
      webhook,
      ...columns(deliveries, 'at', 'outcome', 'webhookId', 'first', 'last', 'events', 'status', 'error', 'durationMs'),
    ],
  );
}

/** Newest first. `cursor` is the id of the last one already seen. */
export async function readDeliveries(
  db: Queryable,
  webhook: string,
  { outcome, cursor, limit }: { outcome?: Delivery['outcome']; cursor?: string; limit: number },
): Promise<(Delivery & { id: string })[]> {
  const where = new Conditions()
    .given(webhook, (name) => `webhook = ${name}`)
    .given(outcome, (wanted) => `outcome = ${wanted}`)
    .given(cursor, (id) => `id < ${id}`);
  const rows = await db.query<{ delivery: Delivery & { id: string } }>(
    `SELECT json_strip_nulls(json_build_object('id', id::text, 'at', ${toMs('at')}, 'outcome', outcome,
      'webhookId', webhook_id, 'first', first_position, 'last', last_position, 'events', events, 'status', status,
      'error', error, 'durationMs', duration_ms)) AS delivery
    FROM webhook_deliveries WHERE ${where.sql} ORDER BY id DESC LIMIT ${where.value(limit)}`,
    where.values,
  );
  return rows.map(({ delivery }) => delivery);
}

const PURGE_ROWS = 5000;

/** True if more may be left. */
export async function purgeDeliveries(db: Queryable, before: number): Promise<boolean> {
  const gone = await db.query(
    `DELETE FROM webhook_deliveries
    WHERE id = ANY(ARRAY(SELECT id FROM webhook_deliveries ORDER BY id LIMIT $2)) AND at < ${fromMs('$1')} RETURNING 1`,
    [before, PURGE_ROWS],
  );
  return gone.length === PURGE_ROWS;
}
