// How far a campaign's rows got, which decides whom a follow-up or a rerun may text.
import type { Campaign } from './campaign';
import { isFinal, mayHaveArrived, type Message } from './message';
import { timeOfId } from './message-id';
import type { ReleasedRecipient } from './recipients';

export const REACHES = ['delivered', 'uncertain', 'failed', 'unsent'] as const;
export type Reach = (typeof REACHES)[number];

export const REACHED: Reach[] = ['delivered', 'uncertain'];

type Ended = Pick<Campaign, 'id' | 'status'>;

/**
 * Whether a row's message has yet to end. It can be an earlier one that the row repeated, or one that an operator has
 * retried. The others of a canceled campaign are stopped even before they are marked.
 */
export const isOnItsWay = (message: Message, { id, status }: Ended): boolean =>
  !isFinal(message) && (message.progress.retriedAt !== undefined || status !== 'canceled' || message.campaign !== id);

/** How far a row of a campaign that has ended got. Undefined if it was left out, by the upload or by an operator. */
export function reachOf(
  { state, messageId, message }: Pick<ReleasedRecipient, 'state' | 'messageId' | 'message'>,
  campaign: Ended,
): Reach | undefined {
  if (state !== 'accepted') return undefined;
  if (!message) return messageId ? 'uncertain' : 'unsent';
  const { status, reason, progress } = message;
  if (status === 'delivered') return 'delivered';
  if (progress.attempts.some(mayHaveArrived) || isOnItsWay(message, campaign)) return 'uncertain';
  if (status === 'canceled' && reason !== 'campaign_canceled') return undefined;
  return status === 'failed' || progress.attempts.length > 0 ? 'failed' : 'unsent';
}

/** A follow-up that says the same again, or that leaves out those who got the first, stands in for their messages. */
export const isSecondTry = (followUp: Campaign, reaches: Reach[], first: Campaign): boolean =>
  followUp.text === first.text || !reaches.includes('delivered');

/** Whether a row's earlier message has arrived or set out again since a second try was drafted for it. */
export function needsNoSecondTry(message: Message, first: Ended, followUp: Campaign, reaches: Reach[]): boolean {
  const reach = reachOf({ state: 'accepted', messageId: message.id, message }, first);
  if (!reach || !REACHED.includes(reach)) return false;
  const { retriedAt = 0 } = message.progress;
  return retriedAt >= timeOfId(followUp.id) || !reaches.some((wanted) => REACHED.includes(wanted));
}
