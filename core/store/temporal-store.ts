import { firstIdAt } from '../domain/message-id';
import type { Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

/** Records which store Temporal has. True for the one caller that finds it to be another than before. */
export async function noteStore(db: Queryable, namespaceId: string): Promise<boolean> {
  const rows = await db.query(
    `WITH first AS (INSERT INTO temporal_store (namespace_id) VALUES ($1) ON CONFLICT DO NOTHING)
    UPDATE temporal_store SET namespace_id = $1, restart_after = $2, swept_until = DEFAULT
    WHERE namespace_id <> $1 RETURNING 1`,
    [namespaceId, firstIdAt(0)],
  );
  return rows.length > 0;
}

/** Undefined if no restart is under way, or another worker is at its next page. */
export async function lockRestartCursor(tx: Transaction): Promise<string | undefined> {
  const sql = 'SELECT restart_after AS id FROM temporal_store WHERE restart_after IS NOT NULL FOR UPDATE SKIP LOCKED';
  return (await tx.query<{ id: string }>(sql, []))[0]?.id;
}

export function writeRestartCursor(tx: Transaction, afterId: string | null): void {
  tx.send('UPDATE temporal_store SET restart_after = $1', [afterId]);
}

export async function readSweptUntil(db: Queryable): Promise<number> {
  return (await db.query<{ at: number }>(`SELECT ${toMs('swept_until')} AS at FROM temporal_store`, []))[0]?.at ?? 0;
}

export async function writeSweptUntil(db: Queryable, at: number): Promise<void> {
  await db.query(`UPDATE temporal_store SET swept_until = greatest(swept_until, ${fromMs('$1')})`, [at]);
}
