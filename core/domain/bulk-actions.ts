import type { Category } from './category';
import { cancel, end, REASONS, sendAgain, UNFINISHED, type Message } from './message';
import type { Scope } from './message-filter';

/** Something that an operator does to every message that fits a filter. */
export interface BulkAction {
  name: string;
  /** The messages that it can be done to. */
  scope: Scope;
  /** It also cancels the recipients that a campaign has not released yet. */
  withdraws?: true;
  apply(message: Message, category: Category, now: number): void;
}

export const CANCEL: BulkAction = {
  name: 'cancel',
  scope: { status: UNFINISHED },
  withdraws: true,
  apply: (message) => cancel(message),
};

/** An unconfirmed message may have arrived. And "power is off" must not be sent again after "power restored". */
export const retry = (unconfirmedToo: boolean): BulkAction => ({
  name: 'retry',
  scope: {
    status: ['failed'],
    reason: REASONS.filter((reason) => unconfirmedToo || reason !== 'unconfirmed'),
    newestOnTopic: true,
    neverArchived: true,
    followedUp: false,
  },
  apply: sendAgain,
});

export const RELEASE: BulkAction = {
  name: 'release',
  scope: { reason: ['receipts_broken'] },
  apply: (message) => (message.progress.hold = 'released'),
};

export const DROP: BulkAction = {
  name: 'drop',
  scope: RELEASE.scope,
  apply: (message) => end(message, 'failed', 'unconfirmed'),
};
