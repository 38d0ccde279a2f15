// What business systems are told: by webhook, by the feed and over SOAP.
import { deliveredAt, type Message, type Reason, type Status } from './message';

export const EVENT_TYPES = ['message.status', 'message.received', 'alert'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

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

/** A text from a handset. Further fields are passed on as they are. */
export interface Received {
  id: string;
  from: string;
  to: string;
  text: string;
  [field: string]: unknown;
}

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
