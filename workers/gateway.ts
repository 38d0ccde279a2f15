import { createChannelActivities } from '../activities/channel';
import { HeldChannels } from '../activities/channel/held-channels';
import { Loop } from '../core/runtime/loop';
import type { RunningRole, Settings } from '../core/runtime/settings';
import { canLogIn } from '../core/services/channel-login';
import { Core } from '../core/services/core';
import { reportWrongSecret } from '../core/store/channel-states';
import { channelWorkflowId, TASK_QUEUES } from '../workflows/contract';
import { Temporal } from './temporal';

/** The process that holds the carrier links. */
export async function startGateway(settings: Settings): Promise<RunningRole> {
  const core = await Core.open(settings, 'gateway');
  const channels = new HeldChannels(core);
  const temporal = new Temporal(settings.temporal, core.name, [
    {
      taskQueue: TASK_QUEUES.gateways,
      activities: createChannelActivities(core, channels),
      maxConcurrentActivityTaskExecutions: 1000,
      // Each open poll of a frozen gateway would swallow a channel for a heartbeat timeout.
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: '1s',
    },
  ]);

  // Starting a workflow that runs changes nothing, so this also brings back one that was terminated or lost.
  const starting = new Loop("starting the channels' workflows", { everyMs: 3000 }, async () => {
    if (!temporal.connected) return;
    for (const name of core.rules.settings.channels.keys()) {
      await temporal.call((client) =>
        client.workflow.start('channel', {
          workflowId: channelWorkflowId(name),
          taskQueue: TASK_QUEUES.urgent,
          args: [{ name }],
          workflowIdConflictPolicy: 'USE_EXISTING',
        }),
      );
    }
  });
  const checking = new Loop("checking the channels' passwords", { everyMs: 3000 }, async () => {
    for (const name of core.rules.settings.channels.keys()) {
      if (!canLogIn(core, name)) await reportWrongSecret(core.db, name, core.name);
    }
  });
  core.cache.onChange(starting.wake);
  temporal.onConnect = starting.wake;

  return {
    check: () => Promise.all([core.cache.refresh(), temporal.check()]),
    async stop() {
      await Promise.all([starting.stop(), checking.stop(), temporal.stop(), channels.close()]);
      await core.close();
    },
  };
}
