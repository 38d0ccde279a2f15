// What an operator can do to a run. Each writes rows, which the steps at work look at several times a second.
import { awaitsApproval } from '../../domain/campaign';
import { isId } from '../../domain/message-id';
import { stepsFrom, type Run, type RunStep } from '../../domain/pipelines/run';
import { Refusal } from '../../domain/refusal';
import { audit } from '../../store/audit';
import type { Queryable, Transaction } from '../../store/database';
import { notify } from '../../store/notifications';
import { findRunOfDate, freshenRun, readRun, setRunStatus } from '../../store/pipelines/runs';
import { approveStep, readSteps, reopenSteps, resetSteps, skipStep } from '../../store/pipelines/steps';
import { countUnits, reopenUnits } from '../../store/pipelines/units';
import { approve } from '../campaigns/drafts';
import { takeCampaign } from '../campaigns/record';
import type { Core } from '../core';
import { changeRuns } from './start-runs';

export async function findRun(db: Queryable, id: string): Promise<Run> {
  const run = isId(id) && (await readRun(db, id));
  if (!run) throw new Refusal('not_found', 'There is no such run');
  return run;
}

/** `field` is where a request's body gave the name. */
export function positionOf({ definition }: Run, name: string, field?: string): number {
  const position = definition.steps.findIndex((step) => step.name === name);
  if (position >= 0) return position;
  if (field) throw Refusal.of(field, `names "${name}", which is no step of this run`);
  throw new Refusal('not_found', 'This run has no such step');
}

const wrongState = (detail: string): Refusal => new Refusal('wrong_state', detail);

function operate(
  core: Core,
  [actor, action, id]: [string, string, string],
  after: object | undefined,
  work: (tx: Transaction, run: Run, steps: RunStep[]) => Promise<void> | void,
): Promise<void> {
  return changeRuns(core, async (tx) => {
    const run = await findRun(tx, id);
    await work(tx, run, await readSteps(tx, id));
    audit(tx, { actor, action: `runs.${action}`, subject: run.id, after });
    notify(tx, 'runs');
  });
}

export function cancelRun(core: Core, actor: string, id: string): Promise<void> {
  return operate(core, [actor, 'cancel', id], undefined, (tx, { status }) => {
    if (status === 'succeeded') throw new Refusal('already_ended', 'The run has succeeded');
    if (status !== 'canceled') setRunStatus(tx, id, 'canceled', `Canceled by ${actor}`, status !== 'running');
  });
}

function skip(tx: Transaction, actor: string, step: RunStep | undefined): void {
  if (!step || step.status === 'succeeded') throw wrongState('That step has succeeded');
  // Its units could still be committing while the next stage began.
  if (step.status === 'running') throw wrongState('That step is at work. Wait for it, or cancel the run');
  skipStep(tx, step, `Skipped by ${actor}`);
}

export function skipRunStep(core: Core, actor: string, id: string, name: string): Promise<void> {
  return operate(core, [actor, 'skip', id], { step: name }, (tx, run, steps) => {
    if (run.status === 'succeeded' || run.status === 'canceled')
      throw new Refusal('already_ended', 'The run has ended');
    skip(tx, actor, steps[positionOf(run, name)]);
  });
}

export function approveRun(core: Core, actor: string, id: string): Promise<void> {
  return operate(core, [actor, 'approve', id], undefined, async (tx, run, steps) => {
    const waiting = steps.filter(({ status, report }) => status === 'waiting' && report);
    if (waiting.length === 0 || run.status !== 'running') throw wrongState('No step of this run waits for approval');
    for (const step of waiting) {
      const draft = step.campaign && (await takeCampaign(tx, step.campaign));
      if (draft && awaitsApproval(draft, core.rules)) await approve(tx, actor, draft);
      approveStep(tx, step, actor);
    }
  });
}

export interface Resumption {
  parallel?: number;
  skip?: string[];
  from?: string;
  unknown?: 'rerun' | 'done';
}

/** Puts a run back in line. Only unfinished units run, and those of the steps from `from` on. */
export function resumeRun(core: Core, actor: string, id: string, asked: Resumption): Promise<void> {
  return operate(core, [actor, 'resume', id], asked, async (tx, run, steps) => {
    const defined = run.definition.steps;
    const again = asked.from === undefined ? [] : stepsFrom(defined, positionOf(run, asked.from, 'from'));
    const skipped = (asked.skip ?? []).map((name) => positionOf(run, name, 'skip'));
    if (run.endedAt === null) throw wrongState('The run has not ended');
    if (run.status !== 'failed' && again.length === 0) {
      throw wrongState(
        `Only a failed run can be resumed, and this one is ${run.status}. Give "from" to run it again from a step`,
      );
    }
    const newest = run.pipeline === null ? run : await findRunOfDate(tx, run.pipeline, run.dataDate);
    if (newest && newest.id !== run.id)
      throw wrongState(`Run ${newest.id} has taken this one's place for ${run.dataDate}`);

    const kept = steps.filter(
      ({ status, position }) => status !== 'skipped' && ![...again, ...skipped].includes(position),
    );
    const counts = await countUnits(tx, id);
    const doubtful = kept.find(({ position }) => counts.get(position)?.unknown);
    if (doubtful && !asked.unknown) {
      throw wrongState(
        `Step "${defined[doubtful.position]?.name}" has units that may have committed. Check the source, and give "unknown" as "rerun" or "done"`,
      );
    }
    reopenSteps(tx, id, asked.parallel);
    reopenUnits(
      tx,
      id,
      kept.map(({ position }) => position),
      asked.unknown === 'done' ? 'committing' : 'pending',
    );
    resetSteps(
      tx,
      id,
      again.filter((position) => !defined[position]?.disabled),
    );
    for (const step of steps.filter(({ position }) => skipped.includes(position))) {
      skip(tx, actor, again.includes(step.position) ? { ...step, status: 'pending' } : step);
    }
    setRunStatus(tx, id, 'waiting', null, false);
    await freshenRun(tx, id);
  });
}
