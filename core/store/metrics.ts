import type { Queryable } from './database';

/** The attempts that are due, on a channel or not. */
export function readWaiting(db: Queryable): Promise<{ rank: number; waiting: number }[]> {
  return db.query('SELECT rank, count(*)::int AS waiting FROM pool WHERE due_at <= now() GROUP BY rank');
}

/**
 * The highest value that each counter has had. Tallies step back when a claimed part is handed back unsent, and
 * Prometheus would take that for a restart and count the whole total again.
 */
export async function raiseCounters<Name extends string>(
  db: Queryable,
  values: Record<Name, number>,
): Promise<Record<Name, number>> {
  const rows = await db.query<{ name: Name; value: number }>(
    `INSERT INTO metric_counters AS known SELECT * FROM unnest($1::text[], $2::int8[])
    ON CONFLICT (name) DO UPDATE SET value = greatest(known.value, excluded.value) RETURNING name, value::float8`,
    [Object.keys(values), Object.values(values)],
  );
  return Object.fromEntries(rows.map(({ name, value }) => [name, value])) as Record<Name, number>;
}
