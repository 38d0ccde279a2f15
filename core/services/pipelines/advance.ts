import { runWorkflowId } from '../../../workflows/contract';
import { nextSteps, type Run } from '../../domain/pipelines/run';
import type { Rules } from '../../domain/rules';
import { notify } from '../../store/notifications';
import { admitRun, readOpenRuns, readRun, setRunStatus, type OpenRun } from '../../store/pipelines/runs';
import { cancelActiveSteps, readSteps } from '../../store/pipelines/steps';
import type { Core } from '../core';
import { changeRuns, startDownstream } from './start-runs';

export const workflowIdOfRun = ({ id, round }: Pick<Run, 'id' | 'round'>): string | undefined =>
  round > 0 ? runWorkflowId(id, round) : undefined;

/** The waiting runs that may start, and those that wait for a new reason. */
function sortWaiting(open: OpenRun[], { settings }: Rules): { run: OpenRun; reason: string | null }[] {
  const busy = new Set(open.filter(({ status }) => status !== 'waiting').map(({ pipeline }) => pipeline));
  return open
    .filter(({ status }) => status === 'waiting')
    .flatMap((run) => {
      const overlaps = !run.allowOverlap && busy.has(run.pipeline);
      // The run of this data date may be among what a restore has lost.
      const isHeld = settings.restore?.open && run.trigger === 'schedule' && run.round === 0;
      const reason = isHeld
        ? 'Waits for the hold after a restore to end'
        : run.awaits
          ? `Waits for ${run.awaits} to succeed`
          : overlaps
            ? 'Waits for another run of this pipeline to end'
            : null;
      if (reason === null) busy.add(run.pipeline);
      return reason === null || reason !== run.reason ? { run, reason } : [];
    });
}

export async function admitRuns(core: Core): Promise<void> {
  if (sortWaiting(await readOpenRuns(core.db), core.rules).length === 0) return;
  await changeRuns(core, async (tx) => {
    for (const { run, reason } of sortWaiting(await readOpenRuns(tx), core.rules)) {
      if (reason === null) admitRun(tx, run.id);
      else setRunStatus(tx, run.id, 'waiting', reason, false);
    }
  });
}

export interface Move {
  /** The positions of the steps to run now. With none, the round is over. */
  steps: number[];
  status: string;
}

/** Called when none of the run's steps is at work. Ends the run if there is nothing more to do. */
export function advanceRun(core: Core, id: string, round: number): Promise<Move> {
  return changeRuns(core, async (tx) => {
    const [run, steps] = await Promise.all([readRun(tx, id), readSteps(tx, id)]);
    if (run?.round !== round || run.status === 'waiting' || run.endedAt !== null)
      return { steps: [], status: run?.status ?? 'gone' };
    const { due, failed } = nextSteps(
      run.definition.steps,
      steps.map(({ status }) => status),
    );
    if (run.status === 'running' && due.length > 0) return { steps: due, status: run.status };

    const status = run.status === 'canceled' ? run.status : failed.length > 0 ? 'failed' : 'succeeded';
    const names = failed.map((position) => run.definition.steps[position]?.name).join(', ');
    setRunStatus(tx, id, status, status === 'failed' ? `Failed at ${names}` : run.reason, true);
    if (status === 'canceled') cancelActiveSteps(tx, id);
    if (status === 'succeeded') await startDownstream(core, tx, run);
    notify(tx, 'runs');
    return { steps: [], status };
  });
}
