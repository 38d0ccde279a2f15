// Numbers as an operator sees and changes them.
import type { Answer } from '../domain/carrier-answer';
import type { Cause } from '../domain/cause';
import type { Carrier } from '../domain/names';
import type { Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

export interface NumberSettings {
  carrier: Carrier | null;
  blocked: boolean;
  note: string | null;
}

export interface NumberRecord extends NumberSettings {
  number: string;
  barredAt: number | null;
  liftedAt: number | null;
  failedAt: number | null;
  answer: Answer | null;
  answeredAt: number | null;
  /** Oldest first. */
  failures: { month: number; cause: Cause; failures: number; lastAt: number }[];
}

/** With the failures from the instant $1 on. */
const RECORDS = `SELECT number, carrier, blocked, note, answer, ${toMs('answered_at')} AS "answeredAt",
  ${toMs('barred_at')} AS "barredAt", ${toMs('lifted_at')} AS "liftedAt", ${toMs('failed_at')} AS "failedAt", (
    SELECT coalesce(json_agg(json_build_object(
      'month', ${toMs('month')}, 'cause', cause, 'failures', failures, 'lastAt', ${toMs('last_at')}) ORDER BY last_at), '[]')
    FROM number_failures WHERE number = numbers.number AND last_at >= ${fromMs('$1')}
  ) AS failures FROM numbers`;

export async function readNumber(db: Queryable, number: string, from: number): Promise<NumberRecord> {
  const [record] = await db.query<NumberRecord>(`${RECORDS} WHERE number = $2`, [from, number]);
  const times = { barredAt: null, liftedAt: null, failedAt: null, answeredAt: null };
  return record ?? { number, carrier: null, blocked: false, note: null, answer: null, ...times, failures: [] };
}

const LISTS = {
  all: 'true',
  blocked: 'blocked',
  barred: 'barred_at IS NOT NULL',
  failing: `failed_at >= ${fromMs('$1')}`,
  ported: 'carrier IS NOT NULL',
};
export type NumberList = keyof typeof LISTS;
export const NUMBER_LISTS = Object.keys(LISTS) as NumberList[];

export function readNumbers(
  db: Queryable,
  list: NumberList,
  from: number,
  after: string,
  limit: number,
): Promise<NumberRecord[]> {
  return db.query<NumberRecord>(`${RECORDS} WHERE ${LISTS[list]} AND number > $2 ORDER BY number LIMIT $3`, [
    from,
    after,
    limit,
  ]);
}

/** Makes the number's row if it has none. */
export async function lockNumber(tx: Transaction, number: string): Promise<NumberSettings> {
  const [row] = await tx.query<NumberSettings>(
    `INSERT INTO numbers (number) VALUES ($1) ON CONFLICT (number) DO UPDATE SET note = numbers.note
    RETURNING carrier, blocked, note`,
    [number],
  );
  return row as NumberSettings;
}

export function writeNumber(tx: Transaction, number: string, { carrier, blocked, note }: NumberSettings): void {
  tx.send('UPDATE numbers SET carrier = $2, blocked = $3, note = $4 WHERE number = $1', [
    number,
    carrier,
    blocked,
    note,
  ]);
}

/** Returns those that were not blocked before. A number keeps the note that it has. */
export async function blockNumbers(tx: Transaction, numbers: string[], note: string | null): Promise<string[]> {
  const rows = await tx.query<{ number: string }>(
    `INSERT INTO numbers AS known (number, blocked, note) SELECT unnest($1::text[]), true, $2
    ON CONFLICT (number) DO UPDATE SET blocked = true, note = coalesce(known.note, $2) WHERE NOT known.blocked
    RETURNING number`,
    [numbers, note],
  );
  return rows.map(({ number }) => number);
}

/** Returns those that were barred. */
export async function liftBars(tx: Transaction, numbers: string[]): Promise<string[]> {
  const rows = await tx.query<{ number: string }>(
    `UPDATE numbers SET barred_at = NULL, failed_at = NULL, lifted_at = now()
    WHERE number = ANY($1::text[]) AND barred_at IS NOT NULL RETURNING number`,
    [numbers],
  );
  return rows.map(({ number }) => number);
}

export function recordAnswers(tx: Transaction, numbers: string[], answers: Answer[]): void {
  tx.send(
    `INSERT INTO numbers (number, answer, answered_at) SELECT *, now() FROM unnest($1::text[], $2::text[])
    ON CONFLICT (number) DO UPDATE SET answer = excluded.answer, answered_at = now()`,
    [numbers, answers],
  );
}

export interface FailureSum {
  /** Null for all the months together. */
  month: number | null;
  cause: Cause;
  numbers: number;
  failures: number;
}

export function sumFailures(db: Queryable, from: number): Promise<FailureSum[]> {
  // The margin takes in a first month that was recorded in another zone.
  return db.query<FailureSum>(
    `SELECT ${toMs('middle')} AS month, cause, count(DISTINCT number)::int AS numbers, sum(failures)::int AS failures
    FROM number_failures, date_trunc('month', month + interval '15 days', 'UTC') AS middle
    WHERE month >= ${fromMs('$1')} - interval '2 days' AND last_at >= ${fromMs('$1')}
    GROUP BY GROUPING SETS ((middle, cause), (cause))`,
    [from],
  );
}
