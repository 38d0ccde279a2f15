import { firstIdAt } from '../domain/message-id';
import type { Database } from './database';
import { takeLock } from './locks';

const TABLES = ['messages', 'message_contents'];
const MONTHS = [-1, 0, 1, 2];

/** Makes the partitions for the months, in UTC, around `now`. */
export async function ensurePartitions(db: Database, now: number): Promise<void> {
  const today = new Date(now);
  const monthStart = (later: number): number => Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + later);
  await db.transaction(async (tx) => {
    takeLock(tx, 'partitions');
    const existing = await tx.query<{ name: string }>(
      'SELECT inhrelid::regclass::text AS name FROM pg_inherits WHERE inhparent = ANY($1::regclass[])',
      [TABLES],
    );
    for (const later of MONTHS) {
      for (const table of TABLES) {
        const partition = `${table}_${new Date(monthStart(later)).toISOString().slice(0, 7).replace('-', '_')}`;
        if (existing.some(({ name }) => name === partition)) continue;
        // Attaching, unlike CREATE ... PARTITION OF, does not stop readers and writers.
        tx.send(`CREATE TABLE ${partition} (LIKE ${table} INCLUDING ALL)`);
        tx.send(`ALTER TABLE ${table} ATTACH PARTITION ${partition}
          FOR VALUES FROM ('${firstIdAt(monthStart(later))}') TO ('${firstIdAt(monthStart(later + 1))}')`);
      }
    }
  });
}
