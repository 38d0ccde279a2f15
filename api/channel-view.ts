import { z } from 'zod';
import { instantSchema } from '../core/domain/instant';
import { priorityOfRank } from '../core/domain/lane';
import type { Core } from '../core/services/core';
import { readChannelStates } from '../core/store/channel-states';
import { readQueues } from '../core/store/pool';

export const channelStatusSchema = z.object({
  state: z
    .enum(['up', 'blocked', 'draining', 'paused', 'faulted', 'down'])
    .describe('`faulted`: paused by itself, because the carrier refuses its submits'),
  gateway: z.string().optional().describe('The process that holds it, or last did'),
  links: z.int(),
  rate: z.number().describe('Parts accepted a second, lately'),
  rateLimit: z.number().optional().describe('The limit in force, which throttling lowers'),
  queue: z.object({ high: z.int(), medium: z.int(), low: z.int() }),
  lastError: z.object({ at: instantSchema, message: z.string() }).optional(),
});
export type ChannelStatus = z.output<typeof channelStatusSchema>;

export async function readChannelStatuses({ db, rules, zone }: Core): Promise<Map<string, ChannelStatus>> {
  const [states, queues] = await Promise.all([readChannelStates(db), readQueues(db)]);
  return new Map(
    states.map(({ name, state, blocked, gateway, details: { links = 0, rate = 0, rateLimit, lastError } }) => {
      const { paused, draining } = rules.settings.channels.get(name) ?? {};
      const queue = { high: 0, medium: 0, low: 0 };
      for (const { channel, rank, waiting } of queues) if (channel === name) queue[priorityOfRank(rank)] += waiting;
      const sending = draining ? 'draining' : blocked ? 'blocked' : 'up';
      const status: ChannelStatus = {
        state: paused ? 'paused' : state === 'up' ? sending : state === 'down' ? 'down' : 'faulted',
        gateway: gateway ?? undefined,
        links,
        rate,
        rateLimit,
        queue,
        lastError: lastError && { at: zone.format(lastError.at), message: lastError.message },
      };
      return [name, status];
    }),
  );
}
