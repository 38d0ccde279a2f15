// Makes whole texts of the parts that carriers deliver, and tells a repeated delivery from a new text.
import { hash } from 'node:crypto';
import { MINUTE_MS, SECOND_MS } from '../duration';
import { parsePhone } from '../phone';
import { storableText } from '../text';
import type { Encoding, Inbound } from '../wire';

/** For how long a part is remembered. */
export const REMEMBER_MS = 10 * MINUTE_MS;
/** For how long after a channel comes back its carrier is taken to be delivering what we never acknowledged. */
const CATCHING_UP_MS = 10 * SECOND_MS;

/** `unbrokenSince` is the instant from which the channel has acknowledged all that it was given, on links that held. */
export type HeardInbound = Inbound & { channel: string; at: number; unbrokenSince: number };

export interface Piece {
  /** From 1. */
  number: number;
  encoding: Encoding;
  data: Buffer;
}

/** The parts of one text that have come so far. */
export interface PartSet {
  key: string;
  /** Of the first to come. */
  at: number;
  channel: string;
  from: string;
  to: string;
  total: number;
  pieces: Piece[];
  /** It has been passed on, and is kept only so that a repeat is known as one. */
  passed: boolean;
}

export interface WholeText extends Pick<PartSet, 'channel' | 'from' | 'to'> {
  text: string;
  incomplete: boolean;
}

/** Carriers leave out the plus. A service number such as 10690001234 or 95588123456 is not a handset abroad. */
export const senderOf = (written: string): string =>
  parsePhone(written) ?? (/^(?!1|86|9[56])\d+$/.test(written) ? parsePhone(`+${written}`) : undefined) ?? written;

/**
 * What the parts of a text and their repeats share, whichever link they come by. A number's changes of consent all
 * share one key, whichever service number they go to, so that only the latest can be repeated, and the last of TD, HF,
 * TD counts.
 */
export function keyOf({ from, to, concat, data }: Inbound, changesConsent: boolean): string {
  const which = concat ? [to, concat.reference, concat.total] : changesConsent ? [] : [to, data.toString('base64')];
  return hash('sha256', JSON.stringify([from, ...which]), 'base64url');
}

export function textOf({ channel, from, to, total, pieces }: PartSet): WholeText {
  // Neighbours are joined as bytes, since a character can span two parts.
  const runs: Piece[][] = [];
  for (const piece of pieces.toSorted((a, b) => a.number - b.number)) {
    const last = runs.at(-1)?.at(-1);
    if (last?.number === piece.number - 1 && last.encoding === piece.encoding) runs.at(-1)?.push(piece);
    else runs.push([piece]);
  }
  let [text, next] = ['', 1];
  for (const run of runs) {
    const { number, encoding } = run[0] as Piece;
    text += (number > next ? '…' : '') + storableText(Buffer.concat(run.map(({ data }) => data)), encoding);
    next = number + run.length;
  }
  return { channel, from, to, text: text + (next <= total ? '…' : ''), incomplete: pieces.length < total };
}

export interface RepeatRule {
  withinMs: number;
  /** Since when the part's channel has had a receiving link; null if that is too recent to be on record. */
  receivingSince: number | null;
}

/** A long text has a reference of its own. A short one has nothing but the time to tell it from the same words again. */
function isRepeatInTime(first: PartSet, { at }: HeardInbound, { withinMs, receivingSince }: RepeatRule): boolean {
  const since = receivingSince ?? at;
  const linkBroke = first.at < since && at - since < CATCHING_UP_MS;
  return at - first.at <= (first.total > 1 || linkBroke ? REMEMBER_MS : withinMs);
}

/** The set as it is with one more part, and the texts that can now be passed on. Undefined for a repeat. */
export function addPart(
  known: PartSet | undefined,
  part: HeardInbound & { key: string },
  rule: RepeatRule,
): { set: PartSet; texts: WholeText[] } | undefined {
  const { key, at, channel, from, to, encoding, data, concat: { number, total } = { number: 1, total: 1 } } = part;
  const twin = known?.pieces.find((piece) => piece.number === number);
  if (known?.to === to && twin?.data.equals(data) && isRepeatInTime(known, part, rule)) return undefined;

  const open = known?.passed ? undefined : known;
  // Another part in a place that is taken: the handset has used the reference again.
  const texts = open && twin ? [textOf(open)] : [];
  const earlier = open && !twin ? open : { key, at, channel, from, to, total, pieces: [] };
  const pieces = [...earlier.pieces, { number, encoding, data }];
  const set = { ...earlier, pieces, passed: pieces.length === total };
  return { set, texts: set.passed ? [...texts, textOf(set)] : texts };
}
