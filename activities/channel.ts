import { ApplicationFailure, Context } from '@temporalio/activity';
import type { HeldChannels } from './channel/held-channels';

export interface ChannelActivities {
  /** Holds the channel's links and submits its queue. It returns only when the channel has been removed. */
  runChannel(name: string): Promise<void>;
}

const HEARTBEAT_MS = 500;

export function createChannelActivities(channels: HeldChannels): ChannelActivities {
  return {
    async runChannel(name) {
      const context = Context.current();
      const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      let watching: NodeJS.Timeout | undefined;
      try {
        const runner = await channels.hold(name);
        if (!runner) return;
        // The retry offers the channel to another gateway. If none has the database either, this one adopts it again.
        const outOfTouch = new Promise<never>((_, reject) => {
          const message = `The gateway of channel ${name} cannot reach the database`;
          watching = setInterval(() => {
            if (!runner.isInTouch) reject(ApplicationFailure.create({ message, category: 'BENIGN' }));
          }, HEARTBEAT_MS);
        });
        // Cancellation leaves the links sending: the SDK also cancels when Temporal hangs, and the wire must go on.
        await Promise.race([runner.ended, context.cancelled, outOfTouch]);
        throw new Error(`Channel ${name} has left this gateway`);
      } finally {
        clearInterval(beating);
        clearInterval(watching);
      }
    },
  };
}
