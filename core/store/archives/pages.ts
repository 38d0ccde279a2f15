// Going through a large table in short statements. One long snapshot would keep the queues from being vacuumed.
import type { Queryable } from '../database';

/** 2 MB. */
const PAGE_BLOCKS = 250;

/** Conditions on `t` that together cover the table as it is now, in the order of its blocks. They need no index. */
export async function blockPages(db: Queryable, table: string): Promise<string[]> {
  const [size] = await db.query<{ blocks: number }>(
    `SELECT (pg_relation_size($1::regclass) / current_setting('block_size')::int)::float8 AS blocks`,
    [table],
  );
  return Array.from(
    { length: Math.ceil((size?.blocks ?? 0) / PAGE_BLOCKS) },
    (_, page) => `t.ctid >= '(${page * PAGE_BLOCKS},0)' AND t.ctid < '(${(page + 1) * PAGE_BLOCKS},0)'`,
  );
}

/** Runs a statement that ends in a condition on `t` over the whole table. */
export async function sweep(db: Queryable, table: string, statement: string, values: unknown[]): Promise<void> {
  for (const page of await blockPages(db, table)) await db.query(`${statement} AND ${page}`, values);
}
