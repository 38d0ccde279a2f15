import { defineSearchAttributeKey, SearchAttributeType } from '@temporalio/common';
import {
  CancellationScope,
  continueAsNew,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunActivities, StepActivities } from '../activities/pipeline';
import { SIGNALS, TASK_QUEUES } from './contract';

const { advanceRun, cancelRun, startOnSchedule } = proxyLocalActivities<RunActivities>({
  startToCloseTimeout: '30s',
  retry: { initialInterval: '250ms', maximumInterval: '10s' },
  localRetryThreshold: '2s',
});

// A step keeps its own timeouts and retries. These only move it off a worker that has died.
const { runStep } = proxyActivities<StepActivities>({
  taskQueue: TASK_QUEUES.steps,
  startToCloseTimeout: '3650 days',
  heartbeatTimeout: '8s',
  retry: { initialInterval: '200ms', maximumInterval: '5s' },
});

/** One round of a run: stage after stage, until it succeeds, fails or is canceled. A resume is another round. */
export async function pipelineRun(input: { id: string; round: number }): Promise<string> {
  const { id, round } = input;
  // Cancelling writes the row, which the steps at work are watching.
  let canceling: Promise<void> | undefined;
  const cancel = (): void => void (canceling ??= CancellationScope.nonCancellable(() => cancelRun(id)));
  setHandler(defineSignal(SIGNALS.cancel), cancel, { description: 'Cancels the run, and its running statements' });
  const scope = CancellationScope.current();
  scope.cancelRequested.catch(cancel);

  const ending = await CancellationScope.nonCancellable(async () => {
    for (;;) {
      await canceling;
      const { steps, status } = await advanceRun(id, round);
      if (steps.length === 0) return status;
      await Promise.all(steps.map((position) => runStep({ run: id, position }, round)));
      if (workflowInfo().continueAsNewSuggested && !canceling) await continueAsNew<typeof pipelineRun>(input);
    }
  });
  if (scope.consideredCancelled) await scope.cancelRequested;
  return ending;
}

const SCHEDULED_AT = defineSearchAttributeKey('TemporalScheduledStartTime', SearchAttributeType.DATETIME);

/** One time of a pipeline's Schedule. Its result is the id of that data date's run. */
export function pipelineTick({ pipeline }: { pipeline: string }): Promise<string | undefined> {
  const { typedSearchAttributes, startTime } = workflowInfo();
  return startOnSchedule(pipeline, (typedSearchAttributes.get(SCHEDULED_AT) ?? startTime).getTime());
}
