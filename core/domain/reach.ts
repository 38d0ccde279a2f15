// How far a campaign's rows got, which decides whom a follow-up or a rerun may text.
import type { Campaign } from './campaign';
import { isFinal, mayHaveArrived, type Message } from './message';
import type { ReleasedRecipient } from './recipients';

export const REACHES = ['delivered', 'uncertain', 'failed', 'unsent'] as const;
export type Reach = (typeof REACHES)[number];

type Ended = Pick<Campaign, 'id' | 'status'>;

/**
 * Whether a row's message has yet to end. It can be an earlier one that the row repeated, or one that an operator has
 * retried. Those of a canceled campaign are stopped even before they are marked.
 */
export const isOnItsWay = (message: Message, { id, status }: Ended): boolean =>
  !isFinal(message) && !(status === 'canceled' && message.campaign === id);

/** How far a row of a campaign that has ended got. Undefined if it was left out, by the upload or by an operator. */
export function reachOf({ state, messageId, message }: ReleasedRecipient, campaign: Ended): Reach | undefined {
  if (state !== 'accepted') return undefined;
  if (!message) return messageId ? 'uncertain' : 'unsent';
  const { status, reason, progress } = message;
  if (status === 'delivered') return 'delivered';
  if (progress.attempts.some(mayHaveArrived) || isOnItsWay(message, campaign)) return 'uncertain';
  if (status === 'canceled' && reason !== 'campaign_canceled') return undefined;
  return status === 'failed' || progress.attempts.length > 0 ? 'failed' : 'unsent';
}
