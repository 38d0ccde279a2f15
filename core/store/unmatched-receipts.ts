import { RECEIPT_WEIGHT } from '../domain/attempt';
import type { HeardReceipt } from '../domain/matching';
import type { Queryable, Transaction } from './database';
import { fromMs } from './sql';

export type StoredReceipt = HeardReceipt & { revision: string };

const weightOf = ({ receipt }: HeardReceipt): number => RECEIPT_WEIGHT[receipt.state];

/** Keeps one receipt for each id: the one that says most, with the time at which it first came. */
export function storeUnmatched(tx: Transaction, receipts: HeardReceipt[]): void {
  if (receipts.length === 0) return;
  tx.send(
    `INSERT INTO unmatched_receipts AS known (handset, account, key, weight, heard, first_at, retry_at)
    SELECT DISTINCT ON (handset, account, key) handset, account, key, weight, heard, ${fromMs('at')}, now()
    FROM unnest($1::text[], $2::int[], $3::text[], $4::int2[], $5::json[], $6::float8[])
      AS t (handset, account, key, weight, heard, at)
    ORDER BY handset, account, key, weight DESC, at
    ON CONFLICT (handset, account, key) DO UPDATE
    SET revision = excluded.revision, weight = excluded.weight, heard = excluded.heard, retry_at = excluded.retry_at
    WHERE excluded.weight > known.weight`,
    [
      receipts.map(({ handset }) => handset ?? ''),
      receipts.map(({ account }) => account),
      receipts.map(({ keys, receipt }) => keys[0] ?? receipt.raw.slice(0, 200)),
      receipts.map(weightOf),
      receipts.map((heard) => JSON.stringify(heard)),
      receipts.map(({ receipt }) => receipt.at),
    ],
  );
}

async function read(db: Queryable, rest: string, values: unknown[]): Promise<StoredReceipt[]> {
  const rows = await db.query<{ revision: string; heard: HeardReceipt }>(
    `SELECT revision, heard FROM unmatched_receipts ${rest}`,
    values,
  );
  return rows.map(({ revision, heard }) => ({ ...heard, revision }));
}

export const readDueUnmatched = (db: Queryable, limit: number): Promise<StoredReceipt[]> =>
  read(db, 'WHERE retry_at <= now() ORDER BY retry_at LIMIT $1', [limit]);

export const readUnmatchedNaming = (db: Queryable, handsets: string[]): Promise<StoredReceipt[]> =>
  read(db, 'WHERE handset = ANY($1::text[])', [handsets]);

/** Those that name no handset, under some ids. */
export const readUnmatchedUnder = (db: Queryable, account: number, keys: string[]): Promise<StoredReceipt[]> =>
  read(db, `WHERE handset = '' AND account = $1 AND key = ANY($2::text[])`, [account, keys]);

export function removeUnmatched(tx: Transaction, revisions: string[]): void {
  if (revisions.length > 0) tx.send('DELETE FROM unmatched_receipts WHERE revision = ANY($1::int8[])', [revisions]);
}

/** Tries each again after a quarter of its age, and drops those older than `keepMs`. */
export function postponeUnmatched(tx: Transaction, revisions: string[], keepMs: number): void {
  if (revisions.length === 0) return;
  tx.send(
    `DELETE FROM unmatched_receipts WHERE revision = ANY($1::int8[]) AND first_at < now() - $2 * interval '1 millisecond'`,
    [revisions, keepMs],
  );
  tx.send(
    `UPDATE unmatched_receipts SET retry_at = now() + greatest(interval '50 milliseconds', (now() - first_at) / 4)
    WHERE revision = ANY($1::int8[])`,
    [revisions],
  );
}
