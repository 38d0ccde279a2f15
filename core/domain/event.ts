// What business systems are told: by webhook, by the feed and over SOAP.
import { z } from 'zod';
import { instantSchema } from './instant';
import { deliveredAt, REASONS, STATUSES, type Message, type Reason, type Status } from './message';

export const EVENT_TYPES = ['message.status', 'message.received', 'alert'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

const statusDataSchema = z.object({
  id: z.uuid().describe('Of the message'),
  status: z.enum(STATUSES),
  reference: z.string().nullable(),
  account: z.string().optional(),
  sequence: z.int().describe("Of one message's events, the one with the highest is the truth"),
  reason: z.enum(REASONS).optional(),
  carrierCode: z.string().optional().describe("What the carrier's receipt or refusal said"),
  deliveredAt: instantSchema.optional(),
  client: z.string(),
  category: z.string(),
  campaign: z.uuid().optional(),
});
export type StatusData = z.output<typeof statusDataSchema>;

const receivedSchema = z.looseObject({ id: z.string(), from: z.string(), to: z.string(), text: z.string() });

/** A text from a handset. Further fields are passed on as they are. */
export type Received = z.output<typeof receivedSchema>;

const alertDataSchema = z.object({
  id: z.string(),
  state: z.enum(['opened', 'cleared']),
  kind: z.string(),
  subject: z.string(),
  detail: z.string(),
});
export type AlertData = z.output<typeof alertDataSchema>;

const eventFields = { id: z.string().describe('Its position in the log, which is also a cursor'), at: instantSchema };

export const eventSchema = z.discriminatedUnion('type', [
  z.object({ ...eventFields, type: z.literal('message.status'), data: statusDataSchema }),
  z.object({ ...eventFields, type: z.literal('message.received'), data: receivedSchema }),
  z.object({ ...eventFields, type: z.literal('alert'), data: alertDataSchema }),
]);
export type PublicEvent = z.output<typeof eventSchema>;

/** A status as the log keeps it. There is one for every message, so it holds only what cannot be looked up later. */
export type StatusRecord = [
  id: string,
  status: Status,
  reason: Reason | null,
  carrierCode: string | null,
  deliveredAt: number | null,
  category: string,
  campaign: string | null,
];

/** What the carrier last said: of the attempt that was delivered if one was, else of the latest. */
function carrierCodeOf({ status, progress }: Message): string | null {
  const wanted = status === 'delivered' ? 'delivered' : 'failed';
  const attempts = status === 'delivered' ? progress.attempts : progress.attempts.slice(-1);
  const parts = attempts.flatMap((attempt) => attempt.parts);
  const part =
    parts.findLast(({ receipt }) => receipt?.state === wanted) ??
    parts.findLast(({ state, receipt }) => state === 'refused' || receipt);
  return part?.receipt?.stat ?? part?.code ?? null;
}

export function statusRecordOf(message: Message): StatusRecord {
  const { id, status, reason, category, campaign } = message;
  return [id, status, reason, carrierCodeOf(message), deliveredAt(message) ?? null, category, campaign];
}
