// What the wire does to a message: claims, responses and receipts.
import type { Category } from './category';
import { MINUTE_MS } from './duration';
import {
  isFinal,
  isUnanswered,
  isWaiting,
  newPart,
  openAttempt,
  type Attempt,
  type Message,
  type Part,
  type PartReceipt,
} from './message';
import type { ReceiptState, SubmitResult } from './wire';

/** Where a part is. `attempt` and `part` count from 0. */
export interface PartPlace {
  messageId: string;
  attempt: number;
  part: number;
}

/** The right to write one part once. */
export interface Claim extends PartPlace {
  epoch: number;
  at: number;
}

/** Starts the next attempt, with all its parts waiting. */
export function beginAttempt(
  { progress }: Message,
  { channel, account, epoch, encoding, reference, signature, oneReceipt }: Omit<Attempt, 'parts' | 'timedOut'>,
  parts: number,
): Attempt {
  const attempt: Attempt = { channel, account, epoch, encoding, reference, signature, oneReceipt, parts: [] };
  while (attempt.parts.length < parts) attempt.parts.push(newPart('waiting', 0));
  progress.attempts.push(attempt);
  return attempt;
}

/** Claims up to `limit` waiting parts of the open attempt. The rest stay in the pool. */
export function claimParts(message: Message, attempt: Attempt, epoch: number, limit: number, now: number): Claim[] {
  const { id: messageId, progress } = message;
  const claims: Claim[] = [];
  if (attempt.epoch !== epoch) {
    // The gateway that claimed them is gone, and so are their responses.
    for (const part of attempt.parts) if (part.state === 'claimed') part.state = 'unknown';
    attempt.epoch = epoch;
  }
  for (const [index, part] of attempt.parts.entries()) {
    if (!isWaiting(part) || claims.length >= limit) continue;
    attempt.parts[index] = newPart('claimed', now);
    claims.push({ messageId, attempt: progress.attempts.length - 1, part: index, epoch, at: now });
  }
  if (!attempt.parts.some(isWaiting)) progress.dueAt = undefined;
  return claims;
}

/** A carrier that honours it has dropped the old copy before a new one goes. */
export const validityMs = ({ progress }: Message, category: Category, now: number): number =>
  Math.min(category.receiptTimeoutMs * 0.9, progress.expiresAt - now);

/** 200 ms, 400 ms, 800 ms and so on, up to a minute. */
const backOffMs = (postponed: number): number => Math.min(100 * 2 ** postponed, MINUTE_MS);

/** The carrier does not have the part, so it goes back to the pool and spends no attempt. */
function handBack(message: Message, attempt: Attempt, part: Part, backOff: boolean, now: number): void {
  const { progress } = message;
  const open = openAttempt(message) === attempt;
  part.state = 'waiting';
  if (!open) return;
  // With no part at the carrier, any channel may take it.
  if (attempt.parts.every(isWaiting)) progress.attempts.pop();
  if (isFinal(message)) return;
  if (backOff) progress.postponed = (progress.postponed ?? 0) + 1;
  // What was merely not written keeps its place in the queue.
  progress.dueAt = backOff ? now + backOffMs(progress.postponed ?? 0) : Math.min(progress.firstDueAt, now);
}

/** Runs a change to an attempt; if that ends it, its unsent parts leave the pool. */
function changeAttempt(message: Message, attempt: Attempt, change: () => void): void {
  const wasOpen = openAttempt(message) === attempt;
  change();
  if (wasOpen && !openAttempt(message)) message.progress.dueAt = undefined;
}

/** Records the answer to a claim. A repeated answer, or one to a claim that is no longer the part's, changes nothing. */
export function recordResult(message: Message, claim: Claim, result: SubmitResult, now: number): void {
  const attempt = message.progress.attempts[claim.attempt];
  const part = attempt?.parts[claim.part];
  if (!attempt || !part || part.at !== claim.at || attempt.epoch < claim.epoch || !isUnanswered(part)) return;
  if ('code' in result) part.code = result.code;
  switch (result.kind) {
    case 'accepted':
      part.state = 'accepted';
      part.id = result.id;
      message.progress.postponed = undefined;
      return;
    case 'unknown':
    case 'refused':
      return changeAttempt(message, attempt, () => (part.state = result.kind));
    case 'throttled':
    case 'settings':
    case 'unwritten':
      return handBack(message, attempt, part, result.kind !== 'unwritten', now);
  }
}

/** A receipt replaces only one that says less. */
export const RECEIPT_WEIGHT: Record<ReceiptState, number> = { intermediate: 0, unknown: 1, failed: 2, delivered: 3 };

/** Records a receipt for a part, which adopts `id` if it has none. False if it told nothing new. */
export function recordReceipt(message: Message, place: PartPlace, receipt: PartReceipt, id?: string): boolean {
  const attempt = message.progress.attempts[place.attempt];
  const part = attempt?.parts[place.part];
  if (!attempt || !part) return false;
  if (part.receipt && RECEIPT_WEIGHT[part.receipt.state] >= RECEIPT_WEIGHT[receipt.state]) return false;
  changeAttempt(message, attempt, () => {
    part.state = 'accepted';
    part.id ??= id;
    part.receipt = receipt;
  });
  return true;
}

/** Gives up waiting for the attempt's receipts. */
export function timeOut(message: Message, attempt: Attempt): void {
  changeAttempt(message, attempt, () => (attempt.timedOut = true));
}
