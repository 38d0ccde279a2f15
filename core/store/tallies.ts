import { STATUSES, type Status } from '../domain/message';
import type { Tally } from '../domain/tally';
import type { Database, Queryable, Transaction } from './database';
import { tryLock } from './locks';
import { columns, fromMs } from './sql';

export function addTallies(tx: Transaction, tallies: Tally[]): void {
  if (tallies.length === 0) return;
  tx.send(
    `INSERT INTO tally_changes
    SELECT ${fromMs('hour')}, category, client, campaign, carrier, channel, status, cause, messages, parts, resends, delivery_ms, unstarted,
      ${fromMs('created_hour')}
    FROM unnest($1::float8[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[],
      $9::int8[], $10::int8[], $11::int8[], $12::int8[], $13::int8[], $14::float8[])
      AS t (hour, category, client, campaign, carrier, channel, status, cause, messages, parts, resends, delivery_ms, unstarted, created_hour)`,
    columns(
      tallies,
      'hour',
      'category',
      'client',
      'campaign',
      'carrier',
      'channel',
      'status',
      'cause',
      'messages',
      'parts',
      'resends',
      'deliveryMs',
      'unstarted',
      'createdHour',
    ),
  );
}

/** Moves the appended changes into the roll-ups. */
export async function foldTallies(db: Database): Promise<void> {
  await db.transaction(async (tx) => {
    if (!(await tryLock(tx, 'tallies'))) return;
    tx.send(`WITH moved AS (DELETE FROM tally_changes RETURNING *), totals AS (
      INSERT INTO tally_totals AS t
      SELECT status, sum(messages), sum(parts), sum(resends), sum(unstarted) FROM moved GROUP BY status
      ON CONFLICT (status) DO UPDATE SET messages = t.messages + excluded.messages, parts = t.parts + excluded.parts,
        resends = t.resends + excluded.resends, unstarted = t.unstarted + excluded.unstarted
    )
    INSERT INTO tally_hours AS t
    SELECT hour, category, client, campaign, carrier, channel, status, cause,
      sum(messages), sum(parts), sum(resends), sum(delivery_ms), sum(unstarted), created_hour
    FROM moved GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, created_hour
    ON CONFLICT (hour, category, client, campaign, carrier, channel, status, cause, created_hour) DO UPDATE SET
      messages = t.messages + excluded.messages, parts = t.parts + excluded.parts, resends = t.resends + excluded.resends,
      delivery_ms = t.delivery_ms + excluded.delivery_ms, unstarted = t.unstarted + excluded.unstarted`);
  });
}

export interface Totals {
  byStatus: Record<Status, number>;
  messages: number;
  parts: number;
  resends: number;
  /** Messages whose workflow has not started. */
  unstarted: number;
}

/** Over all time, from a handful of rows. */
export async function readTotals(db: Queryable): Promise<Totals> {
  const rows = await db.query<{ status: Status } & Omit<Totals, 'byStatus'>>(
    `SELECT status, sum(messages)::float8 AS messages, sum(parts)::float8 AS parts,
      sum(resends)::float8 AS resends, sum(unstarted)::float8 AS unstarted
    FROM (
      SELECT status, messages, parts, resends, unstarted FROM tally_totals
      UNION ALL SELECT status, messages, parts, resends, unstarted FROM tally_changes
    ) AS together GROUP BY status`,
    [],
  );
  const sum = (amount: Exclude<keyof Totals, 'byStatus'>, status?: Status): number =>
    rows.reduce((total, row) => total + (!status || row.status === status ? row[amount] : 0), 0);
  return {
    byStatus: Object.fromEntries(STATUSES.map((status) => [status, sum('messages', status)])) as Totals['byStatus'],
    messages: sum('messages'),
    parts: sum('parts'),
    resends: sum('resends'),
    unstarted: sum('unstarted'),
  };
}

/** The messages, less the canceled, that first fell due between two instants. */
export async function readVolume(db: Queryable, from: number, until: number): Promise<number> {
  const [row] = await db.query<{ volume: number }>(
    `SELECT coalesce(sum(messages), 0)::float8 AS volume FROM tallies
    WHERE hour >= ${fromMs('$1')} AND hour < ${fromMs('$2')} AND status <> 'canceled'`,
    [from, until],
  );
  return row?.volume ?? 0;
}
