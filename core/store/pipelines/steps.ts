import type { JobInput } from '../../domain/pipelines/job';
import type { FeedReport, RunStep, StepKey, StepStatus } from '../../domain/pipelines/run';
import type { Queryable, Transaction } from '../database';
import { toMs } from '../sql';

const COLUMNS = `run, position, status, epoch, generation, expanded, parallel, message, campaign, report,
  approved_by AS "approvedBy", ${toMs('started_at')} AS "startedAt", ${toMs('ended_at')} AS "endedAt"`;

/** A step, for as long as no one else has taken it. */
export type HeldStep = StepKey & { epoch: number };

/** SQL for the columns of a JobInput. */
export const jobInput = (params: string): string =>
  `(${params})::text AS json, (SELECT json_object_agg(key, value) FROM jsonb_each_text(${params})) AS texts`;

export function readSteps(db: Queryable, run: string): Promise<RunStep[]> {
  return db.query(`SELECT ${COLUMNS} FROM run_steps WHERE run = $1 ORDER BY position`, [run]);
}

export async function readRunInput(db: Queryable, run: string): Promise<JobInput> {
  return (await db.query<JobInput>(`SELECT ${jobInput('params')} FROM runs WHERE id = $1`, [run]))[0] as JobInput;
}

/** Undefined if the step has ended, or the round has. */
export async function takeStep(db: Queryable, { run, position }: StepKey, round: number): Promise<RunStep | undefined> {
  const rows = await db.query<RunStep>(
    `UPDATE run_steps SET epoch = epoch + 1, status = 'running', started_at = coalesce(started_at, clock_timestamp())
    WHERE run = $1 AND position = $2 AND status IN ('pending', 'running', 'waiting')
      AND EXISTS (SELECT FROM runs WHERE id = $1 AND round = $3 AND status <> 'waiting' AND ended_at IS NULL)
    RETURNING ${COLUMNS}`,
    [run, position, round],
  );
  return rows[0];
}

/** SQL that is true while the holder of step $1, $2 at epoch $3 may go on. */
export const STILL_HELD = `EXISTS (
  SELECT FROM run_steps step JOIN runs ON id = step.run
  WHERE step.run = $1 AND step.position = $2 AND epoch = $3 AND runs.status = 'running')`;

export const heldValues = ({ run, position, epoch }: HeldStep): unknown[] => [run, position, epoch];

export async function isStillHeld(db: Queryable, step: HeldStep): Promise<boolean> {
  return (await db.query(`SELECT WHERE ${STILL_HELD}`, heldValues(step))).length > 0;
}

/** False if someone else has taken the step. */
export async function setStepStatus(
  db: Queryable,
  step: HeldStep,
  status: StepStatus,
  message: string | null,
): Promise<boolean> {
  const rows = await db.query(
    `UPDATE run_steps SET status = $4, message = $5,
      ended_at = CASE WHEN $4 NOT IN ('running', 'waiting') THEN clock_timestamp() END
    WHERE run = $1 AND position = $2 AND epoch = $3 RETURNING 1`,
    [...heldValues(step), status, message],
  );
  return rows.length > 0;
}

export async function setStepCampaign(
  db: Queryable,
  step: HeldStep,
  campaign: string | null,
  report: FeedReport | null,
): Promise<boolean> {
  const rows = await db.query(
    'UPDATE run_steps SET campaign = $4, report = $5 WHERE run = $1 AND position = $2 AND epoch = $3 RETURNING 1',
    [...heldValues(step), campaign, report && JSON.stringify(report)],
  );
  return rows.length > 0;
}

export function cancelActiveSteps(tx: Transaction, run: string): void {
  tx.send(
    `UPDATE run_steps SET status = 'canceled', epoch = epoch + 1, message = NULL, ended_at = now()
    WHERE run = $1 AND status IN ('running', 'waiting')`,
    [run],
  );
}

export function skipStep(tx: Transaction, { run, position }: StepKey, message: string): void {
  tx.send(
    `UPDATE run_steps SET status = 'skipped', epoch = epoch + 1, message = $3,
      ended_at = CASE WHEN started_at IS NOT NULL THEN coalesce(ended_at, now()) END
    WHERE run = $1 AND position = $2`,
    [run, position, message],
  );
}

export function approveStep(tx: Transaction, { run, position }: StepKey, actor: string): void {
  tx.send('UPDATE run_steps SET approved_by = $3 WHERE run = $1 AND position = $2', [run, position, actor]);
}

/** Makes stopped steps due again, with what they have done kept. */
export function reopenSteps(tx: Transaction, run: string, parallel: number | undefined): void {
  tx.send(
    `UPDATE run_steps SET status = 'pending', message = NULL, started_at = NULL, ended_at = NULL,
      campaign = NULL, approved_by = NULL, report = NULL, parallel = coalesce($2, parallel)
    WHERE run = $1 AND status IN ('failed', 'canceled')`,
    [run, parallel],
  );
}

/** Makes steps due again from their beginning. */
export function resetSteps(tx: Transaction, run: string, positions: number[]): void {
  tx.send(
    `UPDATE run_steps SET status = 'pending', epoch = epoch + 1, generation = generation + 1, expanded = false,
      message = NULL, started_at = NULL, ended_at = NULL, campaign = NULL, approved_by = NULL, report = NULL
    WHERE run = $1 AND position = ANY ($2::int[])`,
    [run, positions],
  );
  tx.send('DELETE FROM run_units WHERE run = $1 AND position = ANY ($2::int[])', [run, positions]);
}
