// What passes between the platform and a carrier, in no protocol's terms.
import type { Priority } from './names';

export type Encoding = 'gsm' | 'ascii' | 'ucs2' | 'gbk';

/** One part of a message, ready to be written. */
export interface Submit {
  /** E.164, with its plus sign. */
  to: string;
  encoding: Encoding;
  /** The part's text, without a user data header. */
  data: Buffer;
  /** Set on the parts of a long message. `number` counts from 1, and `reference` is one byte. */
  concat?: { reference: number; total: number; number: number };
  priority: Priority;
  /** How long the carrier may keep trying. */
  validityMs: number;
  /** The epoch of the claim. Where the sender makes the ids, it keeps two gateways from making the same one. */
  epoch?: number;
}

export type SubmitResult =
  | { kind: 'accepted'; id: string }
  /** The carrier asked for patience, and does not have the part. */
  | { kind: 'throttled'; code: string }
  /** Refused over this message, such as a bad number. */
  | { kind: 'refused'; code: string }
  /** Refused over the channel's settings, such as its sender. */
  | { kind: 'settings'; code: string }
  /** The carrier may have the part. `code` is a vague error; without it no response came. */
  | { kind: 'unknown'; code?: string }
  /** No byte of it reached the socket. */
  | { kind: 'unwritten' };

export type ReceiptState = 'delivered' | 'failed' | 'intermediate' | 'unknown';

export interface Receipt {
  /** The id from a field of its own, spelt as in the response. It is tried first. */
  id?: string;
  /** The id from the receipt's text, which some carriers spell in another base. */
  textId?: string;
  /** The handset's number as the carrier wrote it, if it did. */
  recipient?: string;
  state: ReceiptState;
  /** The receipt gives two states that disagree, so it must not cause a resend. */
  conflict?: true;
  /** The carrier's word for the state, such as DELIVRD or MK:0001. */
  stat?: string;
  /** The carrier's error code, as sent. */
  error?: string;
  /** The receipt as it came, as printable text with no NUL: the proof of notice. */
  raw: string;
}

/** One part of a text from a handset. */
export interface Inbound {
  from: string;
  to: string;
  /** The protocol's own code for the alphabet. */
  coding: number;
  /** What that code means on this channel. */
  encoding: Encoding;
  /** The bytes after any user data header. Parts are joined as bytes, since a character can span two. */
  data: Buffer;
  /** This part's bytes as text, with no NUL. */
  text: string;
  concat?: { reference: number; total: number; number: number };
}
