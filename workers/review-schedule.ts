import { ScheduleNotFoundError, type Client, type ScheduleSpec } from '@temporalio/client';
import { MINUTE_MS } from '../core/domain/duration';
import { Loop } from '../core/runtime/loop';
import { NUMBER_REVIEW, TASK_QUEUES } from '../workflows/contract';
import type { Temporal } from './temporal';

const CHECK_EVERY_MS = 10 * MINUTE_MS;

/** Of a schedule that exists, only the zone is ours: an operator may have paused it, or moved its hour. */
async function ensureSchedule({ schedule }: Client, timezone: string): Promise<void> {
  const handle = schedule.getHandle(NUMBER_REVIEW);
  try {
    if ((await handle.describe()).spec.timezone === timezone) return;
    await handle.update((present) => ({ ...present, spec: { ...present.spec, timezone } }));
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
    const spec: ScheduleSpec = { calendars: [{ dayOfMonth: 1, hour: 3 }], timezone };
    await schedule.create({
      scheduleId: NUMBER_REVIEW,
      spec,
      action: {
        type: 'startWorkflow',
        workflowType: 'numberReview',
        workflowId: NUMBER_REVIEW,
        taskQueue: TASK_QUEUES.urgent,
      },
      policies: { overlap: 'SKIP', catchupWindow: '25 days' },
    });
  }
}

/** Keeps the monthly review's schedule in Temporal, without making the start wait for it. */
export function keepReviewSchedule(temporal: Temporal, timezone: string): Loop {
  let checkedAt = -Infinity;
  return new Loop('scheduling the review of numbers', { everyMs: 1000 }, async () => {
    if (!temporal.connected || performance.now() - checkedAt < CHECK_EVERY_MS) return;
    await temporal.call((client) => ensureSchedule(client, timezone));
    checkedAt = performance.now();
  });
}
