import { proxyActivities } from '@temporalio/workflow';
import type { ArchiveActivities } from '../activities/archives';
import { TASK_QUEUES } from './contract';

const { requestDueMonths, workOnArchives } = proxyActivities<ArchiveActivities>({
  taskQueue: TASK_QUEUES.upkeep,
  startToCloseTimeout: '7 days',
  // Gives up before next month's run is due.
  scheduleToCloseTimeout: '25 days',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '1s', maximumInterval: '1m' },
});

/** Archives, restores and erases what has been asked for. The schedule first asks for the months past the retention. */
export async function archives({ requested = false } = {}): Promise<void> {
  if (requested || (await requestDueMonths()).length > 0) await workOnArchives();
}
