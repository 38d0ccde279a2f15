// Which part a receipt belongs to.
import type { PartPlace } from './attempt';
import type { Part, PartReceipt } from './message';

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

/** A part that was claimed and has no id. */
export interface UnansweredPart extends PartPlace {
  at: number;
  /** Its response may still come. */
  pending: boolean;
  /** Its attempt is over: its validity ran out while we were listening. */
  timedOut: boolean;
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
  // A part that was given up must not stand in the way of the resend that followed it.
  return all.length > 0
    ? all
    : pairUp(
        earlier.filter(({ timedOut }) => !timedOut),
        final,
      );
}
