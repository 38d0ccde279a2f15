import { durationMs, MINUTE_MS } from '../../domain/duration';
import type { Rules } from '../../domain/rules';
import type { Condition } from '../../store/alerts';
import type { Queryable } from '../../store/database';
import { readWatchedRuns } from '../../store/pipelines/runs';
import { readSchedules } from '../../store/pipelines/schedules';

/** How long a schedule's time may pass in silence. */
const SILENCE_MS = 5 * MINUTE_MS;

/** Alerts are logged and texted, so they hold no job's own message. */
export async function findInPipelines(db: Queryable, { settings, zone }: Rules): Promise<Condition[]> {
  const [runs, schedules] = await Promise.all([readWatchedRuns(db), readSchedules(db)]);
  const found: Condition[] = [];
  for (const { id, pipeline, dataDate, trigger, status, reason, dueAt, finishWithin, needsApproval } of runs) {
    if (pipeline !== null && !settings.pipelines.has(pipeline)) continue;
    const add = (kind: Condition['kind'], detail: string): number =>
      found.push({ kind, subject: `${pipeline ?? id} ${dataDate}`, detail });
    if (status === 'failed') add('run_failed', `${reason} (run ${id})`);
    if (reason === 'missed') add('run_missed', `Its time, ${zone.format(dueAt)}, passed in an outage. Run it by hand`);
    if (needsApproval) add('run_needs_approval', `Its campaign waits for approval (run ${id})`);
    if (trigger === 'schedule' && finishWithin && Date.now() - dueAt > durationMs(finishWithin)) {
      add('run_late', `It has not ended within ${finishWithin} of its time (run ${id})`);
    }
  }
  for (const { pipeline, nextAt, ticked } of schedules) {
    if (!settings.pipelines.get(pipeline)?.schedule || ticked || !nextAt || Date.now() - nextAt < SILENCE_MS) continue;
    found.push({
      kind: 'run_missed',
      subject: pipeline,
      detail: `Temporal has not started the run of ${zone.format(nextAt)}`,
    });
  }
  return found;
}
