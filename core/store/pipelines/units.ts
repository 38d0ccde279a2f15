// A unit goes pending, running, committing, succeeded. An attempt commits in the source only after it has moved the
// unit to `committing` under its own token, so whoever takes a running unit's token away knows that it never will.
import { storableMessage, type JobInput, type JobResult } from '../../domain/pipelines/job';
import type { StepKey, UnitStatus } from '../../domain/pipelines/run';
import type { Queryable, Transaction } from '../database';
import { toMs } from '../sql';
import type { SourceTransaction } from './source-sql';
import { heldValues, jobInput, STILL_HELD, type HeldStep } from './steps';

export interface DueUnit extends JobInput {
  unit: number;
  failures: number;
}

export interface Attempt extends StepKey {
  unit: number;
  token: string;
}

export interface UnitRecord {
  position: number;
  unit: number;
  row: Record<string, unknown>;
  status: UnitStatus;
  attempts: number;
  code: number | null;
  message: string | null;
  startedAt: number | null;
  endedAt: number | null;
}

const RECORD = `position, unit, row, status, attempts, code, message,
  ${toMs('started_at')} AS "startedAt", ${toMs('ended_at')} AS "endedAt"`;

const OWN = 'run = $1 AND position = $2 AND unit = $3 AND token = $4';
const ownValues = ({ run, position, unit, token }: Attempt): unknown[] => [run, position, unit, token];

/** Makes a step's units from rows of JSON, unless it has them. */
export async function insertUnits(db: Queryable, step: HeldStep, rows: string[]): Promise<void> {
  await db.query(
    `WITH step AS (
      UPDATE run_steps SET expanded = true WHERE run = $1 AND position = $2 AND epoch = $3 AND NOT expanded RETURNING 1
    )
    INSERT INTO run_units (run, position, unit, row)
    SELECT $1, $2, place, row::jsonb FROM step, unnest($4::text[]) WITH ORDINALITY AS t (row, place)`,
    [...heldValues(step), rows],
  );
}

export function readDueUnits(
  db: Queryable,
  { run, position }: StepKey,
  after: number,
  limit: number,
): Promise<DueUnit[]> {
  return db.query(
    `SELECT unit, failures, ${jobInput('params || row')} FROM run_units JOIN runs ON id = run
    WHERE run = $1 AND position = $2 AND unit > $3 AND run_units.status = 'pending' ORDER BY unit LIMIT $4`,
    [run, position, after, limit],
  );
}

/** False if another attempt has the unit, or the step has been stopped. Safe to repeat. */
export async function claimUnit(
  db: Queryable,
  step: HeldStep,
  { unit, token }: Attempt,
  begun?: SourceTransaction,
): Promise<boolean> {
  const rows = await db.query(
    `UPDATE run_units SET status = 'running', attempts = attempts + (token IS DISTINCT FROM $5)::int, token = $5,
      xid = $6, source_life = $7, code = NULL, message = NULL, updates = NULL, started_at = clock_timestamp(), ended_at = NULL
    WHERE run = $1 AND position = $2 AND unit = $4 AND (status = 'pending' OR status = 'running' AND token = $5) AND ${STILL_HELD}
    RETURNING 1`,
    [...heldValues(step), unit, token, begun?.xid, begun?.life],
  );
  return rows.length > 0;
}

/** Leave to commit, with the result kept for whoever finishes the unit. */
export async function markCommitting(
  db: Queryable,
  attempt: Attempt,
  { code, message, updates }: JobResult,
): Promise<boolean> {
  const rows = await db.query(
    `UPDATE run_units SET status = 'committing', code = $5, message = $6, updates = $7
    WHERE ${OWN} AND status IN ('running', 'committing') RETURNING 1`,
    [...ownValues(attempt), code, storableMessage(message), updates],
  );
  return rows.length > 0;
}

/** Its changes to the parameters take effect in the same statement, and so once. */
export async function markSucceeded(db: Queryable, attempt: Attempt): Promise<void> {
  await db.query(
    `WITH unit AS (
      UPDATE run_units SET status = 'succeeded', ended_at = clock_timestamp() WHERE ${OWN} AND status = 'committing'
      RETURNING updates
    ), changed AS (
      UPDATE runs SET params = params || updates FROM unit WHERE id = $1 AND updates IS NOT NULL
      RETURNING pipeline, definition -> 'params' AS defined, updates
    )
    INSERT INTO pipeline_params (pipeline, name, value, base)
    SELECT pipeline, key, value, defined -> key FROM changed, jsonb_each(updates) WHERE pipeline IS NOT NULL ORDER BY key
    ON CONFLICT (pipeline, name) DO UPDATE SET value = excluded.value, base = excluded.base`,
    ownValues(attempt),
  );
}

export interface Ending extends JobResult {
  status: 'pending' | 'failed' | 'unknown';
  /** Counts against the step's retries. */
  spent?: boolean;
}

/** Ends an attempt that did not succeed, if the unit still is as the caller last saw it. */
export async function endAttempt(
  db: Queryable,
  attempt: Attempt,
  seen: 'running' | 'committing',
  ending: Ending,
): Promise<boolean> {
  const rows = await db.query(
    `UPDATE run_units SET status = $6, code = $7, message = $8, failures = failures + $9::bool::int, ended_at = clock_timestamp()
    WHERE ${OWN} AND status = $5 RETURNING 1`,
    [...ownValues(attempt), seen, ending.status, ending.code, storableMessage(ending.message), ending.spent ?? false],
  );
  return rows.length > 0;
}

export interface UnitInFlight extends Attempt {
  status: 'running' | 'committing';
  begun: SourceTransaction | null;
}

export function readUnitsInFlight(db: Queryable, { run, position }: StepKey): Promise<UnitInFlight[]> {
  return db.query(
    `SELECT run, position, unit, token, status,
      CASE WHEN xid IS NOT NULL THEN json_build_object('xid', xid, 'life', source_life) END AS begun
    FROM run_units WHERE run = $1 AND position = $2 AND status IN ('running', 'committing')`,
    [run, position],
  );
}

export type UnitCounts = Partial<Record<UnitStatus, number>>;

/** By the position of their step. */
export async function countUnits(db: Queryable, run: string, position?: number): Promise<Map<number, UnitCounts>> {
  const rows = await db.query<{ position: number; counts: UnitCounts }>(
    `SELECT position, json_object_agg(status, units) AS counts FROM (
      SELECT position, status, count(*) AS units FROM run_units
      WHERE run = $1 AND position BETWEEN coalesce($2, 0) AND coalesce($2, 32767) GROUP BY 1, 2
    ) t GROUP BY 1`,
    [run, position],
  );
  return new Map(rows.map(({ position, counts }) => [position, counts]));
}

/** A step's units that most need a look. */
export function readNotableUnits(db: Queryable, run: string, positions: number[], each: number): Promise<UnitRecord[]> {
  return db.query(
    `SELECT unit.* FROM unnest($2::int[]) step, LATERAL (
      SELECT ${RECORD} FROM run_units WHERE run = $1 AND position = step
      ORDER BY array_position('{unknown,failed,committing,running}', status), unit LIMIT $3
    ) unit`,
    [run, positions, each],
  );
}

export function listUnits(
  db: Queryable,
  { run, position }: StepKey,
  status: UnitStatus | undefined,
  after: number,
  limit: number,
): Promise<UnitRecord[]> {
  return db.query(
    `SELECT ${RECORD} FROM run_units WHERE run = $1 AND position = $2 AND unit > $3 AND ($4::text IS NULL OR status = $4)
    ORDER BY unit LIMIT $5`,
    [run, position, after, status, limit],
  );
}

/** Makes a run's failed units due again. An unknown one that is `committing` with no transaction is taken as done. */
export function reopenUnits(
  tx: Transaction,
  run: string,
  positions: number[],
  unknown: 'pending' | 'committing',
): void {
  tx.send(
    `UPDATE run_units SET status = CASE WHEN status = 'unknown' THEN $3 ELSE 'pending' END, failures = 0,
      xid = NULL, message = NULL
    WHERE run = $1 AND position = ANY ($2::int[]) AND (status IN ('failed', 'unknown') OR status = 'pending' AND failures > 0)`,
    [run, positions, unknown],
  );
}

/** A failed run keeps its units, since it can still be resumed. */
export async function purgeUnits(db: Queryable, keepDays: number): Promise<void> {
  await db.query(
    `DELETE FROM run_units USING runs
    WHERE run = id AND runs.status = 'succeeded' AND runs.ended_at < now() - make_interval(days => $1)`,
    [keepDays],
  );
}
