// Temporal Schedules can be deleted by hand, or lost with its store, so they are checked again and again.
import { ScheduleNotFoundError, type CalendarSpec, type Client } from '@temporalio/client';
import { MINUTE_MS } from '../core/domain/duration';
import { Loop } from '../core/runtime/loop';
import { TASK_QUEUES } from '../workflows/contract';
import type { Temporal } from './temporal';

/** A loop whose round is told when every Schedule is due a check: once a minute, and when the store has changed. */
export function scheduleLoop(name: string, temporal: Temporal, round: (recheck: boolean) => Promise<void>): Loop {
  let checked = { at: -Infinity, storeId: temporal.storeId };
  return new Loop(name, { everyMs: 1000 }, async () => {
    if (!temporal.connected) return;
    const now = { at: performance.now(), storeId: temporal.storeId };
    const recheck = now.at - checked.at > MINUTE_MS || now.storeId !== checked.storeId;
    await round(recheck);
    if (recheck) checked = now;
  });
}

export const unlessMissing = (error: unknown): undefined => {
  if (!(error instanceof ScheduleNotFoundError)) throw error;
  return undefined;
};

export interface MonthlySchedule {
  /** Also the start of its workflows' ids. */
  scheduleId: string;
  workflowType: string;
  calendar: CalendarSpec;
  timezone: string;
}

/** Of a schedule that exists, only the zone is ours: an operator may have paused it, or moved its hour. */
async function ensureSchedule({ schedule }: Client, monthly: MonthlySchedule): Promise<void> {
  const { scheduleId, workflowType, calendar, timezone } = monthly;
  const handle = schedule.getHandle(scheduleId);
  const found = await handle.describe().catch(unlessMissing);
  if (!found) {
    await schedule.create({
      scheduleId,
      spec: { calendars: [calendar], timezone },
      action: { type: 'startWorkflow', workflowType, workflowId: scheduleId, taskQueue: TASK_QUEUES.urgent },
      policies: { overlap: 'SKIP', catchupWindow: '25 days' },
    });
  } else if (found.spec.timezone !== timezone) {
    await handle.update((present) => ({ ...present, spec: { ...present.spec, timezone } }));
  }
}

/** Keeps a monthly chore's schedule in Temporal, without making the start wait for it. */
export const keepMonthlySchedule = (temporal: Temporal, monthly: MonthlySchedule): Loop =>
  scheduleLoop(`keeping the schedule ${monthly.scheduleId}`, temporal, async (recheck) => {
    if (recheck) await temporal.call((client) => ensureSchedule(client, monthly));
  });
