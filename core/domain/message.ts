// A message's record. Its status is never set by hand: `settle` derives it from the facts that the record holds.
import type { Category } from './category';
import type { Cause } from './cause';
import type { Carrier } from './names';
import type { Encoding, Receipt } from './wire';

export const STATUSES = ['scheduled', 'queued', 'sent', 'delivered', 'failed', 'canceled'] as const;
export type Status = (typeof STATUSES)[number];
export const UNFINISHED: Status[] = ['scheduled', 'queued', 'sent'];

export const REASONS = [
  // Of a failed message
  'undeliverable',
  'unconfirmed',
  'refused',
  'vacant',
  'blacklisted',
  'expired',
  'blocked',
  'barred',
  'capped',
  'opted_out',
  'not_subscribed',
  // Of a canceled one
  'requested',
  'superseded',
  'campaign_canceled',
  // Of a scheduled one whose resend is held
  'receipts_broken',
  // Of any unfinished one that is held after a restore
  'restored',
] as const;
export type Reason = (typeof REASONS)[number];

export type PartReceipt = Pick<Receipt, 'state' | 'conflict' | 'stat' | 'error' | 'raw'> & {
  at: number;
  cause?: Cause;
};

export const PART_STATES = ['waiting', 'claimed', 'accepted', 'unknown', 'refused'] as const;

export interface Part {
  state: (typeof PART_STATES)[number];
  /** When it was claimed. With the attempt's epoch, this tells one claim of a part from the next. */
  at: number;
  /** The carrier's id. */
  id?: string;
  /** The carrier's result, if it was an error. */
  code?: string;
  receipt?: PartReceipt;
}

export const newPart = (state: Part['state'], at: number): Part => ({ state, at, id: undefined, receipt: undefined });

/** One try at the whole text, on one channel. It exists from its first claim, and only while a carrier may have a part. */
export interface Attempt {
  channel: string;
  /** The carrier account, within which ids are unique. */
  account: number;
  epoch: number;
  encoding: Encoding;
  /** The concatenation reference of a long message. */
  reference?: number;
  /** The carrier's own signature, for which a long message's first part left room. */
  signature?: string;
  /** One receipt speaks for all parts. */
  oneReceipt?: true;
  /** Its receipt timeout passed while we were listening. */
  timedOut?: true;
  parts: Part[];
}

/** Instants are epoch milliseconds. */
export interface Progress {
  firstDueAt: number;
  expiresAt: number;
  /** Set while an attempt, or the rest of one, waits in the pool: the earliest that it may go. */
  dueAt?: number;
  /** How often in a row the waiting attempt was handed back. */
  postponed?: number;
  /** Its resends were put off to this day's start, because the day before was busy. */
  deferredTo?: number;
  /** Its resend waits for an operator, or an operator has let it go. */
  hold?: 'held' | 'released';
  /** It was unfinished at a back-up that has been restored, so it may have gone since. Nothing leaves while this is set. */
  restored?: true;
  /** When an operator lifted that. */
  releasedAt?: number;
  /** The number of attempts before an operator had the failed message sent again. */
  earlierAttempts?: number;
  /** When that last was. */
  retriedAt?: number;
  /** The follow-up that has given its row a second try, after which no operator can have it sent again. */
  followedBy?: string;
  /** Its number failed recently, so it goes after the others of its priority. */
  goesLast?: true;
  /** It is a reply, and this is the channel that the question came by. */
  via?: string;
  workflowStarted?: true;
  attempts: Attempt[];
}

export interface Message {
  id: string;
  client: string;
  category: string;
  campaign: string | null;
  carrier: Carrier | null;
  status: Status;
  reason: Reason | null;
  progress: Progress;
}

/** What is personal about a message. It never changes, and never reaches Temporal. */
export interface Content {
  to: string;
  text: string;
  account: string | null;
  reference: string | null;
  topic: string | null;
}

export const OUTCOMES = ['open', 'delivered', 'failed', 'refused', 'unconfirmed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

const isDelivered = ({ receipt }: Part): boolean => receipt?.state === 'delivered';
const hasFailed = ({ receipt }: Part): boolean => receipt?.state === 'failed' && !receipt.conflict;
export const isWaiting = ({ state }: Part): boolean => state === 'waiting';

/** The carrier may have it, under an id that we do not know. */
export const isUnanswered = ({ state }: Part): boolean => state === 'claimed' || state === 'unknown';

export function outcomeOf({ parts, oneReceipt, timedOut }: Attempt): Outcome {
  if (parts.every(isDelivered)) return 'delivered';
  if (parts.some(({ state }) => state === 'refused')) return 'refused';
  if (parts.some(hasFailed)) return 'failed';
  // A handset shows nothing of a text that lacks a part.
  if (parts.some(isWaiting)) return timedOut ? 'failed' : 'open';
  if (oneReceipt && parts.some(isDelivered)) return 'delivered';
  return timedOut ? 'unconfirmed' : 'open';
}

export const causeOf = (attempt: Attempt): Cause | undefined =>
  outcomeOf(attempt) === 'failed'
    ? (attempt.parts.find(hasFailed)?.receipt ?? { cause: 'platform' as const }).cause
    : undefined;

export const submittedAt = ({ parts }: Attempt): number => parts.reduce((last, { at }) => Math.max(last, at), 0);

/** When its latest receipt came, or 0. */
export const receiptAt = ({ parts }: Attempt): number =>
  parts.reduce((last, { receipt }) => Math.max(last, receipt?.at ?? 0), 0);

export function deliveredAt({ progress }: Message): number | undefined {
  const attempt = progress.attempts.find((candidate) => outcomeOf(candidate) === 'delivered');
  return attempt && receiptAt(attempt);
}

export const isFinal = ({ status }: Pick<Message, 'status'>): boolean =>
  status === 'delivered' || status === 'failed' || status === 'canceled';

/** The attempts that count against the resend limit. */
export const spentAttempts = ({ progress }: Message): Attempt[] =>
  progress.earlierAttempts ? progress.attempts.slice(progress.earlierAttempts) : progress.attempts;

/** The attempt that is under way, if one is. */
export function openAttempt(message: Message): Attempt | undefined {
  const last = spentAttempts(message).at(-1);
  return last && outcomeOf(last) === 'open' ? last : undefined;
}

export const mayHaveArrived = (attempt: Attempt): boolean =>
  ['open', 'unconfirmed'].includes(outcomeOf(attempt)) && !attempt.parts.some(isWaiting);

export function end(message: Message, status: 'delivered' | 'failed' | 'canceled', reason: Reason | null): void {
  const { restored, attempts } = message.progress;
  const doubted = status === 'failed' && reason !== 'vacant' && (restored || attempts.some(mayHaveArrived));
  message.status = status;
  message.reason = doubted ? 'unconfirmed' : reason;
  message.progress.dueAt = message.progress.hold = undefined;
}

/** A failure that no resend can mend. */
function lastingFailure(attempts: Attempt[]): Reason | undefined {
  for (const attempt of attempts) {
    if (outcomeOf(attempt) === 'refused') return 'refused';
    const cause = causeOf(attempt);
    if (cause === 'vacant' || cause === 'blacklisted') return cause;
  }
  return undefined;
}

function mayResend(last: Attempt, spent: number, { resend }: Category): boolean {
  if (spent > resend.max) return false;
  if (outcomeOf(last) === 'failed') return true;
  // The carrier has answered, and does not know or contradicts itself: that is not silence, and a resend could double.
  return resend.unconfirmed && !last.parts.some(({ receipt }) => receipt?.state === 'unknown' || receipt?.conflict);
}

/** Brings the status in line with the facts. Every change to a message ends with this. */
export function settle(message: Message, category: Category, now: number): void {
  const { progress } = message;
  if (deliveredAt(message) !== undefined) return end(message, 'delivered', null);
  const spent = spentAttempts(message);
  const lasting = lastingFailure(spent);
  const last = spent.at(-1);
  // A late receipt or response can turn "may have arrived" into a known failure.
  if (message.reason === 'unconfirmed') {
    return end(message, 'failed', lasting ?? (last && outcomeOf(last) === 'failed' ? 'undeliverable' : 'expired'));
  }
  if (isFinal(message)) return;
  if (lasting) return end(message, 'failed', lasting);
  if (now >= progress.expiresAt) return end(message, 'failed', 'expired');

  if (last && outcomeOf(last) === 'open') {
    message.status = 'sent';
  } else if (progress.dueAt !== undefined) {
    const calendar = last ? category.resend.calendar : category.calendar;
    message.status = (progress.postponed || progress.dueAt <= now) && calendar.isOpen(now) ? 'queued' : 'scheduled';
  } else if (last && mayResend(last, spent.length, category)) {
    if (outcomeOf(last) !== 'unconfirmed') progress.hold = undefined;
    message.status = 'scheduled';
  } else {
    return end(message, 'failed', 'undeliverable');
  }
  message.reason = progress.restored ? 'restored' : progress.hold === 'held' ? 'receipts_broken' : null;
}

/** Stops whatever has not left. False if the message had already ended. */
export function cancel(
  message: Message,
  reason: 'requested' | 'superseded' | 'campaign_canceled' = 'requested',
): boolean {
  if (isFinal(message)) return false;
  end(message, 'canceled', reason);
  return true;
}

/** When a message that may go from `dueAt` on first can, and when it then expires. */
export function lifespan(category: Category, dueAt: number): Pick<Progress, 'firstDueAt' | 'expiresAt'> {
  const opening = category.calendar.nextOpening(dueAt);
  const firstDueAt = Number.isFinite(opening) ? opening : dueAt;
  return { firstDueAt, expiresAt: firstDueAt + category.lifetimeMs };
}

/** Gives a failed message a new life and a new set of attempts. It stays one message, so a late receipt still stops it. */
export function sendAgain(message: Message, category: Category, now: number): boolean {
  if (message.status !== 'failed') return false;
  const { progress } = message;
  progress.earlierAttempts = progress.attempts.length;
  progress.retriedAt = now;
  progress.expiresAt = lifespan(category, now).expiresAt;
  progress.dueAt = now;
  progress.postponed = progress.deferredTo = progress.restored = undefined;
  message.status = 'queued';
  message.reason = null;
  return true;
}
