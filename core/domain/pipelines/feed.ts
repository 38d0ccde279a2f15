// What a rerun does with each row of a campaign step.
import type { Campaign } from '../campaign';
import { mayHaveArrived, type Message } from '../message';
import { isOnItsWay } from '../reach';
import type { Recipient } from '../recipients';
import type { Run } from './run';

/** With the longest names, a reference stays within its 255 characters. */
export const MAX_KEY_LENGTH = 100;

export const HELD_REASONS = ['changed', 'canceled', 'forgotten'] as const;
export type HeldReason = (typeof HELD_REASONS)[number];

/** Names hold no slash, so no two rows share a reference. */
export const scopeOf = ({ id, pipeline, dataDate }: Run, step: string): string =>
  `${pipeline ?? id}/${dataDate}/${step}`;

/** A row that an operator sends after all is a second message, and needs a reference of its own. */
export const referenceOf = (scope: string, key: string, heldIn?: number): string =>
  `${scope}${heldIn === undefined ? '' : `#${heldIn}`}/${key}`;

/** The same key, in the last started campaign that had it. */
export interface EarlierRow extends Pick<Recipient, 'state' | 'to' | 'text'> {
  campaign: Pick<Campaign, 'id' | 'status'>;
  released: boolean;
  message: Message | null;
}

export function verdictOf(now: Pick<Recipient, 'to' | 'text'>, earlier: EarlierRow): HeldReason | 'unchanged' {
  if (now.to !== earlier.to || now.text !== earlier.text) return 'changed';
  const { state, campaign, released, message } = earlier;
  const campaignCanceled = campaign.status === 'canceled';
  if (!message)
    return state === 'withdrawn' || (state === 'accepted' && campaignCanceled && !released) ? 'canceled' : 'unchanged';
  if (isOnItsWay(message, campaign)) return 'unchanged';
  const stopped = message.status === 'canceled' || (campaignCanceled && message.progress.attempts.length === 0);
  return stopped && !message.progress.attempts.some(mayHaveArrived) ? 'canceled' : 'unchanged';
}
