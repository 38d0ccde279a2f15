// What was unfinished at a back-up may have gone since, so after a restore it waits for an operator's word.
import type { BulkAction } from './bulk-actions';
import { cancel, isFinal, type Message } from './message';

/** The latest restore. */
export interface Restore {
  at: number;
  cause: string;
  /** The newest message that it brought back. */
  lastMessage: string | null;
  /** Every unfinished message up to that one carries the mark. */
  marked: boolean;
  /** No operator has ended its hold yet. */
  open: boolean;
}

/** Marks a message as it is read, so that none can leave while the rest are being marked. */
export function holdIfRestored(message: Message, restore: Restore | undefined): void {
  if (!restore?.lastMessage || restore.marked || message.id > restore.lastMessage || isFinal(message)) return;
  if ((message.progress.releasedAt ?? 0) < restore.at) message.progress.restored = true;
}

export const RELEASE_RESTORED: BulkAction = {
  name: 'release',
  scope: { reason: ['restored'] },
  apply({ progress }, _, now) {
    progress.restored = undefined;
    progress.releasedAt = now;
  },
};

export const CANCEL_RESTORED: BulkAction = {
  name: 'cancel',
  scope: RELEASE_RESTORED.scope,
  apply: (message) => cancel(message),
};
