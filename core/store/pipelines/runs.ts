import type { RunParams } from '../../domain/pipelines/job';
import type { Run, RunStatus } from '../../domain/pipelines/run';
import type { Queryable, Transaction } from '../database';
import { notify } from '../notifications';
import { fromMs, toMs } from '../sql';

const WAITS_FOR = `CASE WHEN runs.status = 'running' THEN (
  SELECT CASE WHEN bool_and(status = 'waiting') THEN min(message) END FROM run_steps
  WHERE run = runs.id AND status IN ('running', 'waiting')) END`;

const HEAD = `id, pipeline, data_date::text AS "dataDate", trigger, status, reason, round, counts,
  ${WAITS_FOR} AS "waitsFor",  ${toMs('due_at')} AS "dueAt", ${toMs('fresh_at')} AS "freshAt",
  ${toMs('started_at')} AS "startedAt", ${toMs('ended_at')} AS "endedAt"`;

export type RunHead = Omit<Run, 'definition' | 'sealedPassword' | 'askedBy' | 'params'>;

export interface NewRun extends Pick<
  Run,
  'id' | 'pipeline' | 'dataDate' | 'trigger' | 'definition' | 'dueAt' | 'freshAt'
> {
  overrides: RunParams;
  sealedPassword?: string;
  askedBy?: string;
}

/** SQL for a pipeline's parameters: those of its definition, under what jobs have set. */
const paramsInForce = (pipeline: string, defined: string): string => `${defined} || (
  SELECT coalesce(jsonb_object_agg(name, value), '{}') FROM pipeline_params kept
  WHERE kept.pipeline = ${pipeline} AND base IS NOT DISTINCT FROM ${defined} -> name)`;

export function insertRun(tx: Transaction, run: NewRun): void {
  const { id, pipeline, dataDate, trigger, definition, overrides, dueAt, freshAt } = run;
  tx.send(
    `INSERT INTO runs (id, pipeline, data_date, trigger, definition, overrides, status, counts, due_at, fresh_at,
      sealed_password, asked_by)
    VALUES ($1, $2, $3, $4, $5, $6, 'waiting', true, ${fromMs('$7')}, ${fromMs('$8')}, $9, $10)`,
    [
      id,
      pipeline,
      dataDate,
      trigger,
      JSON.stringify(definition),
      JSON.stringify(overrides),
      dueAt,
      freshAt,
      run.sealedPassword,
      run.askedBy,
    ],
  );
  tx.send(
    `INSERT INTO run_steps (run, position, status, message)
    SELECT $1, place - 1, CASE WHEN disabled THEN 'skipped' ELSE 'pending' END, CASE WHEN disabled THEN 'Disabled' END
    FROM unnest($2::bool[]) WITH ORDINALITY AS t (disabled, place)`,
    [id, definition.steps.map(({ disabled }) => disabled)],
  );
  notify(tx, 'runs');
}

export async function readRun(db: Queryable, id: string): Promise<Run | undefined> {
  return (
    await db.query<Run>(
      `SELECT ${HEAD}, definition, sealed_password AS "sealedPassword", asked_by AS "askedBy", params FROM runs WHERE id = $1`,
      [id],
    )
  )[0];
}

/** Newest first. */
export function listRuns(
  db: Queryable,
  { pipeline, status, dataDate, cursor }: { pipeline?: string; status?: RunStatus; dataDate?: string; cursor?: string },
  limit: number,
): Promise<RunHead[]> {
  return db.query(
    `SELECT ${HEAD} FROM runs
    WHERE ($1::text IS NULL OR pipeline = $1) 
      AND ($2::text IS NULL OR $2 = CASE WHEN ${WAITS_FOR} IS NULL THEN status ELSE 'waiting' END)
      AND ($3::date IS NULL OR data_date = $3) AND ($4::uuid IS NULL OR id < $4)
    ORDER BY id DESC LIMIT $5`,
    [pipeline, status, dataDate, cursor, limit],
  );
}

/** The run that stands for a data date, or else the last that was missed or never started. */
export async function findRunOfDate(db: Queryable, pipeline: string, dataDate: string): Promise<RunHead | undefined> {
  const rows = await db.query<RunHead>(
    `SELECT ${HEAD} FROM runs WHERE pipeline = $1 AND data_date = $2 ORDER BY counts DESC, id DESC LIMIT 1`,
    [pipeline, dataDate],
  );
  return rows[0];
}

export interface OpenRun extends RunHead {
  allowOverlap: boolean;
  /** The data date before, if this run needs it to have succeeded and it has not. */
  awaits: string | null;
}

/** In the order in which they are let in. */
export function readOpenRuns(db: Queryable): Promise<OpenRun[]> {
  return db.query(
    `SELECT ${HEAD}, (definition -> 'allowOverlap')::bool AS "allowOverlap",
      CASE WHEN round = 0 AND trigger IN ('schedule', 'backfill') AND (definition #> '{schedule,requirePrevious}')::bool THEN (
        SELECT CASE WHEN status <> 'succeeded' THEN data_date::text END FROM runs earlier
        WHERE earlier.pipeline = runs.pipeline AND earlier.data_date < runs.data_date
        ORDER BY data_date DESC, counts DESC, id DESC LIMIT 1
      ) END AS awaits
    FROM runs WHERE ended_at IS NULL ORDER BY data_date, id`,
    [],
  );
}

export function admitRun(tx: Transaction, id: string): void {
  tx.send(
    `UPDATE runs SET status = 'running', reason = NULL, round = round + 1, told_at = NULL,
      started_at = coalesce(started_at, now()),
      params = coalesce(params, ${paramsInForce('runs.pipeline', `(definition -> 'params')`)} || overrides
        || jsonb_build_object('dataDate', data_date))
    WHERE id = $1`,
    [id],
  );
}

/** `ended` is false for a run that waits, or whose statements have yet to stop. */
export function setRunStatus(
  tx: Transaction,
  id: string,
  status: RunStatus,
  reason: string | null,
  ended: boolean,
): void {
  tx.send(
    `UPDATE runs SET status = $2, reason = $3, ended_at = CASE WHEN $4 THEN coalesce(ended_at, now()) END,
      counts = $2 <> 'canceled' OR round > 0
    WHERE id = $1`,
    [id, status, reason, ended],
  );
}

export async function freshenRun(db: Queryable, id: string): Promise<void> {
  await db.query('UPDATE runs SET fresh_at = now() WHERE id = $1 AND fresh_at IS NOT NULL', [id]);
}

/** Time that a run was meant to wait does not make it stale. */
export async function allowForWait(db: Queryable, id: string, ms: number): Promise<void> {
  await db.query(`UPDATE runs SET fresh_at = fresh_at + $2::float8 * interval '1 ms' WHERE id = $1`, [id, ms]);
}

/** Those whose workflow should be running, and has not been asked for lately. */
export function readUntoldRuns(db: Queryable): Promise<Pick<Run, 'id' | 'round' | 'pipeline' | 'dataDate'>[]> {
  return db.query(
    `SELECT id, round, pipeline, data_date::text AS "dataDate" FROM runs
    WHERE ended_at IS NULL AND status <> 'waiting' AND (told_at IS NULL OR told_at < now() - interval '10 seconds')`,
    [],
  );
}

export async function markTold(db: Queryable, id: string, round: number): Promise<void> {
  await db.query('UPDATE runs SET told_at = now() WHERE id = $1 AND round = $2', [id, round]);
}

export async function readPipelineParams(db: Queryable, pipeline: string, defined: RunParams): Promise<RunParams> {
  const [row] = await db.query<{ params: RunParams }>(`SELECT ${paramsInForce('$1', '$2::jsonb')} AS params`, [
    pipeline,
    JSON.stringify(defined),
  ]);
  return row?.params ?? {};
}

export function forgetPipelineParams(tx: Transaction, pipeline: string): void {
  tx.send('DELETE FROM pipeline_params WHERE pipeline = $1', [pipeline]);
}

/** The runs that may need an operator: open ones, and failed or lately missed ones that no other has replaced. */
export function readWatchedRuns(
  db: Queryable,
): Promise<(RunHead & { finishWithin: string | null; needsApproval: boolean })[]> {
  return db.query(
    `SELECT ${HEAD}, definition #>> '{schedule,finishWithin}' AS "finishWithin",
      EXISTS (SELECT FROM run_steps WHERE run = id AND status = 'waiting' AND report IS NOT NULL) AS "needsApproval"
    FROM runs WHERE ended_at IS NULL
    UNION ALL
    SELECT ${HEAD}, NULL, false FROM runs
    WHERE (status = 'failed' OR reason = 'missed') AND (status = 'failed' OR ended_at > now() - interval '7 days')
      AND NOT EXISTS (
        SELECT FROM runs later WHERE (later.pipeline, later.data_date) = (runs.pipeline, runs.data_date) AND later.id > runs.id
      )`,
    [],
  );
}
