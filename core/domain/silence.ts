// Whether the lack of a receipt says anything about a message. Without these rules, one outage sends every customer
// four copies.
import { outcomeOf, receiptAt, submittedAt, type Attempt } from './message';

/** What a channel's gateway last said about its receiving links. */
export interface Listener {
  receivingSince: number | null;
  /** Everything that the carrier sent up to this instant is on record. */
  heardAt: number | null;
  /** When an overdue receipt from before `receivingSince` last came: the carrier is still catching up. */
  backlogAt: number | null;
}

export interface Evidence {
  /** One for each channel on the attempt's carrier account. */
  listeners: Listener[];
  /** The attempts that its channel accepted around it. */
  neighbours: Attempt[];
}

export const NEIGHBOURS = 100;

/**
 * Whether the account has been listening for a tenth of the timeout, up to `since` at least, with no older receipts
 * still coming in.
 */
export function wasListening(attempt: Attempt, evidence: Evidence, timeoutMs: number, since: number): boolean {
  const older = evidence.neighbours.filter((other) => submittedAt(other) <= submittedAt(attempt));
  const lastOld = Math.max(0, ...older.map(receiptAt), ...evidence.listeners.map(({ backlogAt }) => backlogAt ?? 0));
  return evidence.listeners.some(
    ({ receivingSince, heardAt }) =>
      receivingSince !== null &&
      heardAt !== null &&
      // The slack spares a quiet link a probe for each message when timeouts are hours long.
      heardAt >= since - timeoutMs / 100 &&
      heardAt - Math.max(receivingSince, lastOld) >= timeoutMs / 10,
  );
}

/** Whether so many attempts around one are silent too that the channel's receipts are broken, not its messages. */
export function receiptsAreBroken({ neighbours }: Evidence, timeoutMs: number, now: number): boolean {
  const silent = neighbours.filter(
    (other) => ['open', 'unconfirmed'].includes(outcomeOf(other)) && now - submittedAt(other) >= timeoutMs / 2,
  );
  return silent.length >= NEIGHBOURS / 2;
}
