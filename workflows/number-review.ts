import { proxyActivities } from '@temporalio/workflow';
import type { NumberReviewActivities } from '../activities/number-review';
import { TASK_QUEUES } from './contract';

const { reviewNumbers } = proxyActivities<NumberReviewActivities>({
  taskQueue: TASK_QUEUES.upkeep,
  startToCloseTimeout: '12h',
  // Gives up before next month's review is due.
  scheduleToCloseTimeout: '25 days',
  heartbeatTimeout: '2m',
  retry: { initialInterval: '5s', maximumInterval: '10m' },
});

/** The monthly review of failing numbers. Its result is two counts. */
export function numberReview(): ReturnType<typeof reviewNumbers> {
  return reviewNumbers();
}
