// Rows have no index but their order, which keeps an upload fast. Their filters tell a search which of them to read.
import type { Campaign } from '../domain/campaign';
import type { MessageFilter } from '../domain/message-filter';
import type { WaitingRow } from './campaign-lists';
import { Conditions } from './conditions';
import type { Queryable, Transaction } from './database';
import { probesOf, PROBES } from './row-filters';

const HAS_KEY = Array.from({ length: PROBES }, (_, at) => `get_bit(bits, $${at + 2}::int % (8 * length(bits))) = 1`);

/** The rows after one row, up to another, that may have one of these numbers or accounts. In order. */
export async function findLikelySpans(db: Queryable, list: number | null, keys: string[]): Promise<[number, number][]> {
  const spans = new Map<number, number>();
  for (const key of keys) {
    const found = await db.query<{ first: number; last: number }>(
      `SELECT first_row AS first, last_row AS last FROM campaign_row_filters WHERE list = $1 AND ${HAS_KEY.join(' AND ')}`,
      [list, ...probesOf(key)],
    );
    for (const { first, last } of found) spans.set(first - 1, last);
  }
  return [...spans].sort(([a], [b]) => a - b);
}

export function findWaitingRows(
  db: Queryable,
  { list, cursor }: Campaign,
  [after, upTo]: [number, number],
  { to, account, waiting, withdrawn }: Pick<MessageFilter, 'to' | 'account'> & { waiting: boolean; withdrawn: boolean },
): Promise<(WaitingRow & { isWithdrawn: boolean })[]> {
  const where = new Conditions()
    .given(to, (numbers) => `recipient = ANY(${numbers}::text[])`)
    .given(account, (value) => `account = ${value}`);
  where.add(`list = ${where.value(list)} AND row > ${where.value(after)} AND row <= ${where.value(upTo)}`);
  where.add(`(${where.value(waiting)} AND state = 'accepted' AND row > ${where.value(cursor)})
    OR (${where.value(withdrawn)} AND state = 'withdrawn')`);
  return db.query(
    `SELECT row, recipient AS "to", account, text, state = 'withdrawn' AS "isWithdrawn" FROM campaign_rows
    WHERE ${where.sql} ORDER BY row`,
    where.values,
  );
}

/** Returns how many of the rows were still accepted. */
export async function withdrawRows(tx: Transaction, list: number | null, rows: number[]): Promise<number> {
  const changed = await tx.query(
    `UPDATE campaign_rows SET state = 'withdrawn' WHERE state = 'accepted' AND ctid = ANY(ARRAY(
      SELECT found.ctid FROM unnest($2::int[]) AS wanted (row),
        LATERAL (SELECT ctid FROM campaign_rows WHERE list = $1 AND row = wanted.row OFFSET 0) AS found
    )) RETURNING 1`,
    [list, rows],
  );
  return changed.length;
}
