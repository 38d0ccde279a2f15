import { z } from 'zod';
import { receiverUrlSchema } from './addresses';
import { durationMs, durationSchema, MINUTE_MS, SECOND_MS } from './duration';
import { EVENT_TYPES } from './event';
import { nameSchema } from './names';

export const webhookSchema = z.strictObject({
  url: receiverUrlSchema,
  events: z
    .array(z.enum(EVENT_TYPES))
    .min(1)
    .max(10)
    .default([...EVENT_TYPES]),
  client: nameSchema.optional().describe("Only this client's events; everything when left out"),
  batchSize: z.int().min(1).max(1000).default(1000).describe('The most events in one delivery'),
  timeout: durationSchema
    .refine((timeout) => !(durationMs(timeout) > MINUTE_MS), 'must be at most 1m')
    .default('15s')
    .describe('How long the receiver has to answer'),
});
export type Webhook = z.output<typeof webhookSchema>;

/** Only one delivery is ever being retried, so trying every five minutes for days burdens nobody. */
const RETRY_S = [5, 5, 10, 15, 30, 60, 120, 300];

/** The wait after so many failures in a row. */
export const retryDelayMs = (failures: number): number =>
  (RETRY_S[Math.min(failures, RETRY_S.length) - 1] ?? 0) * SECOND_MS;
