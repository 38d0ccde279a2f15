import type { Queryable, Transaction } from '../database';
import { fromMs, toMs } from '../sql';

export interface KnownSchedule {
  pipeline: string;
  spec: string;
  nextAt: number | null;
  /** Whether `nextAt` has come and been heard of. */
  ticked: boolean;
}

export function readSchedules(db: Queryable): Promise<KnownSchedule[]> {
  return db.query(
    `SELECT pipeline, spec, ${toMs('next_at')} AS "nextAt", coalesce(ticked_at >= next_at, false) AS ticked
    FROM pipeline_schedules`,
    [],
  );
}

export async function writeSchedule(
  db: Queryable,
  pipeline: string,
  spec: string,
  nextAt: number | null,
): Promise<void> {
  await db.query(
    `INSERT INTO pipeline_schedules (pipeline, spec, next_at) VALUES ($1, $2, ${fromMs('$3')})
    ON CONFLICT (pipeline) DO UPDATE SET spec = excluded.spec, next_at = excluded.next_at`,
    [pipeline, spec, nextAt],
  );
}

export async function deleteSchedule(db: Queryable, pipeline: string): Promise<void> {
  await db.query('DELETE FROM pipeline_schedules WHERE pipeline = $1', [pipeline]);
}

export function noteTick(tx: Transaction, pipeline: string, at: number): void {
  tx.send(`UPDATE pipeline_schedules SET ticked_at = greatest(ticked_at, ${fromMs('$2')}) WHERE pipeline = $1`, [
    pipeline,
    at,
  ]);
}
