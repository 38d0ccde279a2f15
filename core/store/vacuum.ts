import type { Queryable } from './database';

export const QUEUES = ['pool', 'relay_notes', 'packed_notes', 'tally_changes', 'unmatched_receipts', 'new_events'];

/**
 * Queues are read from their heads, where the dead rows gather. Autovacuum looks once a minute by default, and in a
 * burst that is a million rows late.
 */
export async function vacuumQueues(db: Queryable): Promise<void> {
  const worn = await db.query<{ name: string }>(
    `SELECT relid::regclass::text AS name FROM pg_stat_user_tables
    WHERE relid = ANY($1::regclass[]) AND n_dead_tup > 5000 + n_live_tup / 5`,
    [QUEUES],
  );
  for (const { name } of worn) await db.query(`VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON) ${name}`);
}
