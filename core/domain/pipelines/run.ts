import type { Pipeline, Step } from './definition';

export const RUN_STATUSES = ['waiting', 'running', 'failed', 'succeeded', 'canceled'] as const;
export const STEP_STATUSES = ['pending', 'running', 'waiting', 'succeeded', 'failed', 'skipped', 'canceled'] as const;
export const UNIT_STATUSES = ['pending', 'running', 'committing', 'succeeded', 'failed', 'unknown'] as const;
export const TRIGGERS = ['manual', 'schedule', 'event', 'upstream', 'backfill', 'one-off'] as const;

export type RunStatus = (typeof RUN_STATUSES)[number];
export type StepStatus = (typeof STEP_STATUSES)[number];
export type UnitStatus = (typeof UNIT_STATUSES)[number];
export type Trigger = (typeof TRIGGERS)[number];

/** The table `runs` explains the fields. */
export interface Run {
  id: string;
  pipeline: string | null;
  dataDate: string;
  trigger: Trigger;
  definition: Pipeline;
  sealedPassword: string | null;
  askedBy: string | null;
  params: Record<string, unknown> | null;
  status: RunStatus;
  reason: string | null;
  /** Set while all of its steps that have begun wait, for data or for approval. */
  waitsFor: string | null;
  round: number;
  counts: boolean;
  dueAt: number;
  freshAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
}

export interface StepKey {
  run: string;
  position: number;
}

export interface RunStep extends StepKey {
  status: StepStatus;
  epoch: number;
  generation: number;
  expanded: boolean;
  parallel: number | null;
  message: string | null;
  startedAt: number | null;
  endedAt: number | null;
  campaign: string | null;
  approvedBy: string | null;
  report: FeedReport | null;
}

/** What became of the rows of a campaign step. */
export interface FeedReport {
  rows: number;
  /** Given to the step's campaign. */
  fresh: number;
  /** Of those, without a usable number or value. */
  rejected: number;
  /** An earlier run has the same text on its way, or there. */
  unchanged: number;
  /** Held back until an operator sends them. */
  changed: number;
  canceled: number;
  forgotten: number;
  /** Where those are. */
  changes?: { feed: number; campaign: string };
}

const isActive = (status: StepStatus): boolean => status === 'running' || status === 'waiting';

/** The positions of the steps, in groups that run one after another. A serial step cuts its stage in three. */
export function groupsOf(steps: Pick<Step, 'stage' | 'serial'>[]): number[][] {
  const groups: number[][] = [];
  let last: Pick<Step, 'stage' | 'serial'> | undefined;
  for (const [position, step] of [...steps.entries()].sort(([, a], [, b]) => a.stage - b.stage)) {
    if (last?.stage !== step.stage || last.serial || step.serial) groups.push([]);
    groups.at(-1)?.push(position);
    last = step;
  }
  return groups;
}

/** The steps to run now, or else those whose failure stops the run. With neither, it has succeeded. */
export function nextSteps(
  steps: Pick<Step, 'stage' | 'serial'>[],
  statuses: StepStatus[],
): { due: number[]; failed: number[] } {
  for (const group of groupsOf(steps)) {
    const open = group.filter((position) => statuses[position] !== 'succeeded' && statuses[position] !== 'skipped');
    const due = open.filter(
      (position) => statuses[position] === 'pending' || isActive(statuses[position] ?? 'pending'),
    );
    if (open.length > 0) return { due, failed: due.length > 0 ? [] : open };
  }
  return { due: [], failed: [] };
}

/** A step, and all that run after it. */
export function stepsFrom(steps: Pick<Step, 'stage' | 'serial'>[], position: number): number[] {
  const groups = groupsOf(steps);
  return [position, ...groups.slice(groups.findIndex((group) => group.includes(position)) + 1).flat()];
}
