import type { WorkerOptions } from '@temporalio/worker';
import { createArchiveActivities } from '../activities/archives';
import { createCampaignActivities } from '../activities/campaign';
import { createInboundActivities } from '../activities/inbound';
import { createMessageActivities } from '../activities/message';
import { createNumberReviewActivities } from '../activities/number-review';
import { createRunActivities } from '../activities/pipeline';
import { StepRunner } from '../activities/pipelines/step-runner';
import type { RunningRole, Settings } from '../core/runtime/settings';
import { Core } from '../core/services/core';
import { Answerer } from '../core/services/inbound/answerer';
import { NUMBER_REVIEW, TASK_QUEUES } from '../workflows/contract';
import { startArchiveLoops } from './archives';
import { WORKFLOW_BUNDLE } from './bundle';
import { startCampaignLoops } from './campaigns';
import { startInboundLoops } from './inbound';
import { startPipelines, stepWorker } from './pipelines';
import { Relay } from './relay';
import { keepMonthlySchedule } from './schedules';
import { startSweep } from './sweep';
import { Temporal } from './temporal';
import { startUpkeep } from './upkeep';

/** The process that runs workflows, their activities, the relay and the database's upkeep. */
export async function startWorker(settings: Settings): Promise<RunningRole> {
  const core = await Core.open(settings, 'worker');
  const answerer = new Answerer(core);
  const shared: Omit<WorkerOptions, 'taskQueue'> = {
    workflowBundle: { codePath: WORKFLOW_BUNDLE },
    activities: { ...createMessageActivities(core), ...createInboundActivities(core, answerer) },
    enableNonLocalActivities: false,
    // Most workflows sleep for hours and have short histories, so replaying is cheaper than remembering.
    maxCachedWorkflows: 150,
    maxConcurrentWorkflowTaskExecutions: 32,
    maxConcurrentWorkflowTaskPolls: 4,
    maxConcurrentLocalActivityExecutions: 8,
    // How long a workflow waits for a worker that died, before it goes to another.
    stickyQueueScheduleToStartTimeout: '2s',
  };
  const steps = new StepRunner(core);
  const temporal = new Temporal(settings.temporal, core.name, [
    { ...shared, taskQueue: TASK_QUEUES.urgent },
    { ...shared, taskQueue: TASK_QUEUES.messages },
    {
      ...shared,
      taskQueue: TASK_QUEUES.campaigns,
      activities: { ...createCampaignActivities(core), ...createRunActivities(core) },
      enableNonLocalActivities: true,
      maxCachedWorkflows: 50,
      maxConcurrentWorkflowTaskPolls: 2,
      maxConcurrentActivityTaskPolls: 2,
    },
    stepWorker(steps),
    {
      taskQueue: TASK_QUEUES.upkeep,
      activities: { ...createNumberReviewActivities(core), ...createArchiveActivities(core) },
      maxConcurrentActivityTaskPolls: 1,
    },
  ]);
  const loops = [
    new Relay(core, temporal).loop,
    keepMonthlySchedule(temporal, {
      scheduleId: NUMBER_REVIEW,
      workflowType: 'numberReview',
      calendar: { dayOfMonth: 1, hour: 3 },
      timezone: core.zone.name,
    }),
    ...startSweep(core, temporal),
    ...startCampaignLoops(core, temporal),
    ...startInboundLoops(core, temporal, answerer),
    ...startPipelines(core, temporal),
    ...startArchiveLoops(core, temporal),
    ...startUpkeep(core),
  ];

  return {
    check: () => Promise.all([core.cache.refresh(), temporal.check()]),
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await Promise.all([temporal.stop(), steps.stop()]);
      await answerer.close();
      await core.close();
    },
  };
}
