// Reports from the roll-ups, which count each message under the hour in which it first fell due.
import { STATUSES, type Status } from '../domain/message';
import type { Dimension, Period } from '../domain/message-filter';
import type { Zone } from '../domain/zone';
import { Conditions } from './conditions';
import type { Queryable } from './database';
import { fromMs, toMs } from './sql';

export const UNITS = ['hour', 'day', 'month'] as const;

export interface StatsQuery extends Period, Partial<Record<Dimension, string>> {
  per?: (typeof UNITS)[number];
  by?: Dimension[];
}

export interface Sums extends Partial<Record<Dimension, string | null>> {
  /** Of its hour, day or month. */
  start?: number;
  messages: number;
  byStatus: Record<Status, number>;
  parts: number;
  resends: number;
  deliveryMs: number;
  /** Of the failed. */
  causes: Record<string, number>;
}

const AMOUNTS = ['messages', 'parts', 'resends', 'delivery_ms'];

/** One row for each group that has messages, in order. Without `per` and `by` there is always exactly one. */
export function readSums(db: Queryable, zone: Zone, query: StatsQuery, limit: number): Promise<Sums[]> {
  const where = new Conditions()
    .dimensions(query)
    .given(query.from && zone.startOfHour(query.from), (from) => `hour >= ${fromMs(from)}`)
    .given(query.until, (until) => `hour < ${fromMs(until)}`);
  const by = [...new Set(query.by)];
  const groups = query.per ? ['start', ...by] : by;
  const start =
    query.per === 'day' || query.per === 'month'
      ? `date_trunc('${query.per}', hour, ${where.value(zone.name)})`
      : 'hour';
  const byStatus = STATUSES.map(
    (status) => `'${status}', coalesce(sum(messages) FILTER (WHERE status = '${status}'), 0)`,
  );
  const shown = [
    ...(query.per ? [`${toMs('start')} AS start`] : []),
    ...by.map((dimension) => `nullif(${dimension}, '') AS ${dimension}`),
    'coalesce(sum(messages), 0)::float8 AS messages',
    `json_build_object(${byStatus.join()}) AS "byStatus"`,
    'coalesce(sum(parts), 0)::float8 AS parts',
    'coalesce(sum(resends), 0)::float8 AS resends',
    'coalesce(sum(delivery_ms), 0)::float8 AS "deliveryMs"',
    `coalesce(json_object_agg(cause, messages) FILTER (WHERE cause <> ''), '{}') AS causes`,
  ];
  return db.query<Sums>(
    `SELECT ${shown.join()} FROM (
      SELECT ${[...groups, 'status', 'cause', ...AMOUNTS.map((amount) => `sum(${amount}) AS ${amount}`)].join()}
      FROM (SELECT ${start} AS start, * FROM tallies WHERE ${where.sql}) AS chosen
      GROUP BY ${[...groups, 'status', 'cause'].join()} HAVING sum(messages) > 0
    ) AS sums
    ${groups.length > 0 ? `GROUP BY ${groups.join()} ORDER BY ${groups.join()}` : ''} LIMIT ${where.value(limit)}`,
    where.values,
  );
}
