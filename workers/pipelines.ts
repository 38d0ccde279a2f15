// Brings Temporal in line with the rows: a workflow for each run that has been let in, and a Schedule for each cron.
import type { Client, ScheduleOptions } from '@temporalio/client';
import type { WorkerOptions } from '@temporalio/worker';
import { createStepActivities } from '../activities/pipeline';
import type { StepRunner } from '../activities/pipelines/step-runner';
import { DAY_MS } from '../core/domain/duration';
import { temporalCron } from '../core/domain/pipelines/cron';
import { Loop } from '../core/runtime/loop';
import type { Core } from '../core/services/core';
import { admitRuns } from '../core/services/pipelines/advance';
import { purgeFeeds } from '../core/store/pipelines/feeds';
import { markTold, readUntoldRuns } from '../core/store/pipelines/runs';
import { deleteSchedule, readSchedules, writeSchedule } from '../core/store/pipelines/schedules';
import { purgeUnits } from '../core/store/pipelines/units';
import { pipelineScheduleId, runWorkflowId, TASK_QUEUES } from '../workflows/contract';
import { scheduleLoop, unlessMissing } from './schedules';
import type { Temporal } from './temporal';

const KEEP_DAYS = 90;

export const stepWorker = (steps: StepRunner): WorkerOptions => ({
  taskQueue: TASK_QUEUES.steps,
  activities: createStepActivities(steps),
  // Steps mostly wait; the sources' caps bound the work.
  maxConcurrentActivityTaskExecutions: 1000,
  maxConcurrentActivityTaskPolls: 2,
  maxHeartbeatThrottleInterval: '2s',
});

async function startRuns(core: Core, temporal: Temporal): Promise<void> {
  await admitRuns(core);
  if (!temporal.connected) return;
  for (const { id, round, pipeline, dataDate } of await readUntoldRuns(core.db)) {
    await temporal.call(({ workflow }) =>
      workflow.start('pipelineRun', {
        workflowId: runWorkflowId(id, round),
        taskQueue: TASK_QUEUES.campaigns,
        args: [{ id, round }],
        staticSummary: `${pipeline ?? 'One-off steps'}, ${dataDate}`,
        workflowIdConflictPolicy: 'USE_EXISTING',
      }),
    );
    await markTold(core.db, id, round);
  }
}

/** Returns its next time. A pause made in Temporal is left alone. `owedAt` is the next time that we expect to hear of. */
async function putSchedule(
  { schedule }: Client,
  pipeline: string,
  spec: ScheduleOptions['spec'],
  changed: boolean,
  owedAt: number | null | undefined,
): Promise<number | null> {
  const scheduleId = pipelineScheduleId(pipeline);
  const handle = schedule.getHandle(scheduleId);
  if (!(await handle.describe().catch(unlessMissing))) {
    await schedule.create({
      scheduleId,
      spec,
      action: {
        type: 'startWorkflow',
        workflowType: 'pipelineTick',
        workflowId: scheduleId,
        taskQueue: TASK_QUEUES.campaigns,
        args: [{ pipeline }],
      },
      // Every time is delivered, however late, so that a missed one is recorded and not dropped in silence.
      policies: { overlap: 'ALLOW_ALL', catchupWindow: '365 days' },
      // So are the times that passed while the Schedule was lost.
      state: { backfill: owedAt && owedAt <= Date.now() ? [{ start: new Date(owedAt - 1), end: new Date() }] : [] },
    });
  } else if (changed) {
    await handle.update((present) => ({ ...present, spec }));
  }
  return (await handle.describe()).info.nextActionTimes[0]?.getTime() ?? null;
}

function keepSchedules(core: Core, temporal: Temporal): Loop {
  return scheduleLoop("keeping the pipelines' schedules", temporal, async (recheck) => {
    const known = new Map((await readSchedules(core.db)).map((schedule) => [schedule.pipeline, schedule]));
    await core.cache.refresh();
    const { pipelines } = core.rules.settings;
    for (const pipeline of known.keys()) {
      if (pipelines.get(pipeline)?.schedule) continue;
      await temporal.call(({ schedule }) =>
        schedule.getHandle(pipelineScheduleId(pipeline)).delete().catch(unlessMissing),
      );
      await deleteSchedule(core.db, pipeline);
    }
    for (const [pipeline, { schedule }] of pipelines) {
      if (!schedule) continue;
      const [cron, timezone, before] = [temporalCron(schedule.cron), core.zone.name, known.get(pipeline)];
      const spec = `${cron} ${timezone}`;
      const changed = before?.spec !== spec;
      if (!changed && !before.ticked && !recheck) continue;
      const nextAt = await temporal.call((client) =>
        putSchedule(client, pipeline, { cronExpressions: [cron], timezone }, changed, changed ? null : before.nextAt),
      );
      // A time that has not come yet is kept, since its silence is what raises the alert.
      if (changed || before.ticked) await writeSchedule(core.db, pipeline, spec, nextAt);
    }
  });
}

export function startPipelines(core: Core, temporal: Temporal): Loop[] {
  const starting = new Loop('starting pipeline runs', { everyMs: 1000, gapMs: 10 }, () => startRuns(core, temporal));
  core.notifications.on('runs', starting.wake);
  return [
    starting,
    keepSchedules(core, temporal),
    new Loop('forgetting old units and row keys', { everyMs: DAY_MS }, async () => {
      await purgeUnits(core.slowDb, KEEP_DAYS);
      await purgeFeeds(core.slowDb, KEEP_DAYS);
    }),
  ];
}
