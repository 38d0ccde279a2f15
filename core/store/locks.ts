import type { Transaction } from './database';

// The high digits keep these apart from other programs' advisory locks in a shared database.
const BASE = 0x5052_4944_0000;
const LOCKS = [
  'migration',
  'partitions',
  'dispatch',
  'matching',
  'tallies',
  'caps',
  'alerts',
  'runs',
  'joining',
  'replies',
  'events',
  'archives',
] as const;
type Lock = (typeof LOCKS)[number];

export const lockKey = (lock: Lock): number => BASE + LOCKS.indexOf(lock);

/** The transaction's later statements wait until it has the lock. */
export function takeLock(tx: Transaction, lock: Lock): void {
  tx.send('SELECT pg_advisory_xact_lock($1)', [lockKey(lock)]);
}

export async function tryLock(tx: Transaction, lock: Lock): Promise<boolean> {
  const [row] = await tx.query<{ taken: boolean }>('SELECT pg_try_advisory_xact_lock($1) AS taken', [lockKey(lock)]);
  return row?.taken ?? false;
}
