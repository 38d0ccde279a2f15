import type { FailingMonth } from '../domain/number-health';
import type { Queryable } from './database';
import { fromMs, toMs } from './sql';

export interface Suspect {
  number: string;
  liftedAt: number | null;
  failures: FailingMonth[];
}

/** A page of the unbarred numbers whose last news is a failure, with their failures since `from`. */
export function readSuspects(db: Queryable, after: string, from: number, limit: number): Promise<Suspect[]> {
  return db.query<Suspect>(
    `SELECT number, ${toMs('lifted_at')} AS "liftedAt", (
      SELECT coalesce(json_agg(json_build_object('month', ${toMs('month')}, 'lastAt', ${toMs('last_at')})), '[]')
      FROM number_failures WHERE number = numbers.number AND last_at >= ${fromMs('$2')}
    ) AS failures
    FROM numbers WHERE number > $1 AND failed_at IS NOT NULL AND barred_at IS NULL ORDER BY number LIMIT $3`,
    [after, from, limit],
  );
}

/** Returns those that it barred. A delivery or a lift since they were read has cleared `failed_at`, and spares them. */
export async function barNumbers(db: Queryable, numbers: string[]): Promise<string[]> {
  const rows = await db.query<{ number: string }>(
    `UPDATE numbers SET barred_at = now(), answer = NULL, answered_at = NULL
    WHERE number = ANY($1::text[]) AND failed_at IS NOT NULL AND barred_at IS NULL RETURNING number`,
    [numbers],
  );
  return rows.map(({ number }) => number);
}
