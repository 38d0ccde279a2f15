import { monthAt, type Month } from '../domain/retention';
import type { Database } from './database';
import { takeLock } from './locks';

export const PARTITIONED_TABLES = ['messages', 'message_contents'];
const MONTHS = [-1, 0, 1, 2];

export const partitionOf = (table: string, { name }: Month): string => `${table}_${name.replace('-', '_')}`;

/** Makes those that are missing. */
export async function addPartitions(db: Database, months: Month[]): Promise<void> {
  await db.transaction(async (tx) => {
    takeLock(tx, 'partitions');
    const existing = await tx.query<{ name: string }>(
      'SELECT inhrelid::regclass::text AS name FROM pg_inherits WHERE inhparent = ANY($1::regclass[])',
      [PARTITIONED_TABLES],
    );
    for (const month of months) {
      for (const table of PARTITIONED_TABLES) {
        const partition = partitionOf(table, month);
        if (existing.some(({ name }) => name === partition)) continue;
        // Attaching, unlike CREATE ... PARTITION OF, does not stop readers and writers.
        tx.send(`CREATE TABLE ${partition} (LIKE ${table} INCLUDING ALL)`);
        tx.send(`ALTER TABLE ${table} ATTACH PARTITION ${partition}
          FOR VALUES FROM ('${month.firstId}') TO ('${month.endId}')`);
      }
    }
  });
}

/** Makes the partitions for the months, in UTC, around `now`. */
export function ensurePartitions(db: Database, now: number): Promise<void> {
  return addPartitions(
    db,
    MONTHS.map((later) => monthAt(now, later)),
  );
}
