import type { Cause } from '../domain/cause';
import type { Carrier } from '../domain/names';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

/** What sending needs to know of a number. */
export interface NumberFacts {
  carrier: Carrier | null;
  blocked: boolean;
  barred: boolean;
  failedAt: number | null;
}

export const NUMBER_COLUMNS = `carrier, blocked, barred_at IS NOT NULL AS barred, ${toMs('failed_at')} AS "failedAt"`;

export async function readNumberFacts(db: Queryable, numbers: string[]): Promise<Map<string, NumberFacts>> {
  const rows = await db.query<NumberFacts & { number: string }>(
    `SELECT number, ${NUMBER_COLUMNS} FROM numbers WHERE number = ANY($1::text[])`,
    [numbers],
  );
  return new Map(rows.map((row) => [row.number, row]));
}

/** `month` is the start of the local month that holds `now`. */
export function recordHandsetFailures(
  tx: Transaction,
  failures: { id: string; cause: Cause }[],
  month: number,
  now: number,
): void {
  if (failures.length === 0) return;
  tx.send(
    `WITH failed AS (
      SELECT (SELECT recipient FROM message_contents WHERE id = t.id) AS number, cause, count(*) AS failures
      FROM unnest($1::uuid[], $2::text[]) AS t (id, cause) GROUP BY 1, 2
    ), marked AS (
      INSERT INTO numbers (number, failed_at) SELECT DISTINCT number, ${fromMs('$4')} FROM failed ORDER BY 1
      ON CONFLICT (number) DO UPDATE SET failed_at = excluded.failed_at
    )
    INSERT INTO number_failures AS known (number, month, cause, failures, last_at)
    SELECT number, ${fromMs('$3')}, cause, failures, ${fromMs('$4')} FROM failed ORDER BY 1, 3
    ON CONFLICT (month, number, cause)
    DO UPDATE SET failures = known.failures + excluded.failures, last_at = excluded.last_at`,
    [...columns(failures, 'id', 'cause'), month, now],
  );
}

/** The numbers of these delivered messages go last no more. */
export function clearHandsetFailures(tx: Transaction, ids: string[]): void {
  if (ids.length === 0) return;
  tx.send(
    `UPDATE numbers SET failed_at = NULL
    WHERE number = ANY(ARRAY(SELECT (SELECT recipient FROM message_contents WHERE id = t.id) FROM unnest($1::uuid[]) AS t (id)))`,
    [ids],
  );
}
