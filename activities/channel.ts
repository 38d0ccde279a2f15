import { ApplicationFailure, Context } from '@temporalio/activity';
import { canLogIn } from '../core/services/channel-login';
import type { Core } from '../core/services/core';
import type { HeldChannels } from './channel/held-channels';

export interface ChannelActivities {
  /** Holds the channel's links and submits its queue. It returns only when the channel has been removed. */
  runChannel(name: string): Promise<void>;
}

const HEARTBEAT_MS = 500;

export function createChannelActivities(core: Core, channels: HeldChannels): ChannelActivities {
  return {
    async runChannel(name) {
      const context = Context.current();
      const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      let watching: NodeJS.Timeout | undefined;
      try {
        // Before it is taken, since taking it would close the links of a gateway that can send.
        if (!canLogIn(core, name)) {
          const message = `A gateway cannot read the password of channel ${name}: its POSTRIDER_SECRET is another`;
          throw ApplicationFailure.create({ message, category: 'BENIGN', nextRetryDelay: '1s' });
        }
        const runner = await channels.hold(name);
        if (!runner) return;
        // The retry offers the channel to another gateway. If none has the database either, this one adopts it again.
        const outOfTouch = new Promise<never>((_, reject) => {
          const message = `The gateway of channel ${name} cannot reach the database`;
          watching = setInterval(() => {
            if (!canLogIn(core, name)) void runner.stop();
            if (!runner.isInTouch) reject(ApplicationFailure.create({ message, category: 'BENIGN' }));
          }, HEARTBEAT_MS);
        });
        // Cancellation leaves the links sending: the SDK also cancels when Temporal hangs, and the wire must go on.
        await Promise.race([runner.ended, context.cancelled, outOfTouch]);
        throw ApplicationFailure.create({ message: `Channel ${name} has left this gateway`, category: 'BENIGN' });
      } finally {
        clearInterval(beating);
        clearInterval(watching);
      }
    },
  };
}
