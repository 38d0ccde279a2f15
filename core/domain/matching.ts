// Which part a receipt belongs to.
import type { PartPlace } from './attempt';
import { DAY_MS, MINUTE_MS } from './duration';
import { isFinal, isUnanswered, openAttempt, type Attempt, type Message, type Part, type PartReceipt } from './message';

/** How long after a submit its receipt is still matched. */
export const MATCH_WINDOW_MS = 4 * DAY_MS;

/** A claim is written within a second, and its response recorded within another. */
const RESPONSE_SLACK_MS = 2000;

/** A part and its receipt can be timed by different hosts. */
const CLOCK_SLACK_MS = MINUTE_MS;

/** A receipt with all that is needed to match it, now or later. */
export interface HeardReceipt {
  account: number;
  /** The id as the carrier wrote it. */
  id: string;
  /** Normalised ids to try, in order. */
  keys: string[];
  /** The id in other bases. These count only when the recipient agrees. */
  guessedKeys: string[];
  /** The digits of the handset that it names. */
  handset?: string;
  receipt: PartReceipt;
}

/** A part under the id that a carrier gave it. */
export interface AcceptedPart extends PartPlace {
  account: number;
  key: string;
  to: string;
}

/** The parts that could be the receipt's, under the first of `keys` that has any. */
export function candidatesFor(
  { account, handset }: HeardReceipt,
  keys: string[],
  partsUnder: (key: string) => AcceptedPart[],
): AcceptedPart[] {
  for (const key of keys) {
    const agreeing = partsUnder(key).filter(
      (part) => part.account === account && (!handset || part.to.endsWith(handset)),
    );
    if (agreeing.length > 0) return agreeing;
  }
  return [];
}

const awaitsReceipt = ({ receipt }: Part): boolean => !receipt || receipt.state === 'intermediate';

/** Carriers reuse ids. A receipt that could belong to two parts stays unmatched. */
export function chooseCandidate(
  heard: HeardReceipt,
  candidates: AcceptedPart[],
  partAt: (place: PartPlace) => Part | undefined,
): AcceptedPart | undefined {
  if (candidates.length <= 1) return candidates[0];
  let left = [...new Map(candidates.map((place) => [partAt(place), place]))];
  for (const test of [(part: Part): boolean => part.id === heard.id, awaitsReceipt]) {
    const passing = left.filter(([part]) => part && test(part));
    if (passing.length > 0) left = passing;
  }
  return left.length === 1 ? left[0]?.[1] : undefined;
}

/** A receipt that was here before the part left is about an earlier use of the same id. */
export const predates = ({ receipt }: HeardReceipt, part: Part): boolean => receipt.at < part.at - CLOCK_SLACK_MS;

/** A part that was claimed and has no id. */
export interface UnansweredPart extends PartPlace {
  at: number;
  /** Its response may still come. */
  pending: boolean;
  /** When a receipt ceased to be expected: never while its attempt is awaited, and else at the receipt timeout. */
  expectedUntil: number;
}

export interface Listening {
  account: number;
  now: number;
  receiptTimeoutMs: number;
  /** How long the gateway that wrote an attempt waits for a response; undefined if that gateway is gone. */
  responseTimeoutMs(attempt: Attempt): number | undefined;
}

/** A message's parts that could adopt a receipt from one carrier account. */
export function unansweredParts(message: Message, listening: Listening): UnansweredPart[] {
  const { account, now, receiptTimeoutMs } = listening;
  const awaited = isFinal(message) ? undefined : openAttempt(message);
  return message.progress.attempts.flatMap((attempt, number) => {
    if (attempt.account !== account) return [];
    const responseMs = listening.responseTimeoutMs(attempt);
    // Waiting for a response past the receipt timeout would resend a text whose receipt is here.
    const pendingMs = responseMs === undefined ? -Infinity : Math.min(responseMs + RESPONSE_SLACK_MS, receiptTimeoutMs);
    const parts = attempt.parts.flatMap((part, index): UnansweredPart | [] => {
      if (!isUnanswered(part) || now - part.at > MATCH_WINDOW_MS) return [];
      return {
        messageId: message.id,
        attempt: number,
        part: index,
        at: part.at,
        pending: part.state === 'claimed' && now - part.at < pendingMs,
        expectedUntil: attempt === awaited ? Infinity : part.at + receiptTimeoutMs,
      };
    });
    if (!attempt.oneReceipt || parts.some(({ pending }) => pending)) return parts;
    // Only one receipt will come, however many of its parts lack an id.
    return attempt.parts.every(awaitsReceipt) ? parts.slice(-1) : [];
  });
}

function pairUp<R extends HeardReceipt>(parts: UnansweredPart[], receipts: R[]): [UnansweredPart, R][] {
  const possible = receipts.filter(({ receipt }) => parts.some(({ at }) => at <= receipt.at));
  const [first] = parts;
  if (!first || possible.length === 0) return [];
  const agree = new Set(possible.map(({ receipt }) => `${receipt.state} ${receipt.cause}`)).size === 1;
  const oneAttempt = parts.every(
    ({ messageId, attempt }) => messageId === first.messageId && attempt === first.attempt,
  );
  // Within one attempt it does not matter which part had which fate.
  if (possible.length < parts.length || !(agree || (oneAttempt && possible.length === parts.length))) return [];
  const pairs = possible
    .slice(-parts.length)
    .map((heard, index): [UnansweredPart, R] => [parts[index] ?? first, heard]);
  return pairs.every(([part, heard]) => part.at <= heard.receipt.at) ? pairs : [];
}

/**
 * Pairs one recipient's unanswered parts with the unmatched receipts that name it, when the count leaves no doubt:
 * N receipts that agree settle N parts that were claimed before they came.
 */
export function adoptReceipts<R extends HeardReceipt>(parts: UnansweredPart[], receipts: R[]): [UnansweredPart, R][] {
  if (parts.some(({ pending }) => pending)) return [];
  const final = receipts
    .filter(({ receipt }) => receipt.state !== 'intermediate')
    .sort((a, b) => a.receipt.at - b.receipt.at);
  const lastHeard = final.at(-1)?.receipt.at ?? 0;
  const earlier = parts.filter(({ at }) => at <= lastHeard).sort((a, b) => a.at - b.at);
  const all = pairUp(earlier, final);
  if (all.length > 0) return all;
  // A part that was given up must not stand in the way of a later one, but keeps the receipts that could be its own.
  const givenUpAt = Math.max(0, ...earlier.map(({ expectedUntil }) => expectedUntil).filter((at) => at <= lastHeard));
  return pairUp(
    earlier.filter(({ expectedUntil }) => expectedUntil > lastHeard),
    final.filter(({ receipt }) => receipt.at >= givenUpAt),
  );
}
