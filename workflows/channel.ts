import { proxyActivities } from '@temporalio/workflow';
import type { ChannelActivities } from '../activities/channel';
import { TASK_QUEUES } from './contract';

const { runChannel } = proxyActivities<ChannelActivities>({
  taskQueue: TASK_QUEUES.gateways,
  startToCloseTimeout: '3650 days',
  // A frozen gateway can swallow one retry with its open poll, so a takeover can cost this twice.
  heartbeatTimeout: '4s',
  retry: { initialInterval: '200ms', backoffCoefficient: 1 },
});

/** Keeps a channel on some gateway. When that one dies, the activity's retry moves it to another. */
export async function channel({ name }: { name: string }): Promise<void> {
  await runChannel(name);
}
