// What the three protocols spell alike: times, numbers, alphabets, digests and the states of a report.
import { createHash } from 'node:crypto';
import { HOUR_MS, SECOND_MS } from '../../domain/duration';
import type { Encoding, ReceiptState, Submit } from '../../domain/wire';
import type { Packet } from '../protocol';
import { printable, stateOf } from '../receipt-text';
import { inboundOf, withoutHeader } from '../user-data';

const BEIJING_MS = 8 * HOUR_MS;

/** Formatting costs more than the rest of a packet, and a burst asks for the same few seconds. */
const formatted = new Map<number, string>();

/** YYYYMMDDhhmmss in Beijing, whatever the host's zone. */
export function beijingTime(at: number): string {
  const second = Math.floor(at / SECOND_MS);
  let text = formatted.get(second);
  if (text === undefined) {
    if (formatted.size >= 64) formatted.clear();
    text = new Date(second * SECOND_MS + BEIJING_MS).toISOString().replace(/\D/g, '').slice(0, 14);
    formatted.set(second, text);
  }
  return text;
}

/** The number MMDDhhmmss. */
export const timestampOf = (at: number): number => Number(beijingTime(at).slice(4));

/** An absolute time, rounded down, but at least a second away so that it has not passed on arrival. */
export const writeExpiry = ({ validityMs }: Submit): string =>
  `${beijingTime(Date.now() + Math.max(validityMs, 2 * SECOND_MS)).slice(2)}032+`;

/** The time left. Undefined for anything but a Beijing time. */
export function readExpiry(expiry = ''): number | undefined {
  if (!/^\d{12}032\+$/.test(expiry)) return undefined;
  const unit = (at: number): number => Number(expiry.slice(at, at + 2));
  return Date.UTC(2000 + unit(0), unit(2) - 1, unit(4), unit(6), unit(8), unit(10)) - BEIJING_MS - Date.now();
}

/** A foreign number gets 00, since without it +1 390 000 0001 would be a Chinese subscriber's. */
export function writeNumber(e164: string, countryCode: boolean): string {
  return e164.startsWith('+86') ? e164.slice(countryCode ? 1 : 3) : `00${e164.slice(1)}`;
}

export const CODINGS: Record<Encoding, number> = { gsm: 0, ascii: 0, ucs2: 8, gbk: 15 };
const UCS2_UNSIGNED = 25;

export function encodingOf(coding = 0): Encoding {
  if (coding === CODINGS.ucs2 || coding === UCS2_UNSIGNED) return 'ucs2';
  return coding === CODINGS.gbk ? 'gbk' : 'ascii';
}

export interface Login {
  account: string;
  password: string;
  timestamp: number;
  /** The account is filled with NULs to this length first. */
  padTo: number;
}

/** The digest of a CMPP or SMGP login, which differ in how many NULs follow the account. */
export function loginDigest({ account, password, timestamp, padTo }: Login, nuls: number): string {
  const joined = account.padEnd(padTo, '\0') + '\0'.repeat(nuls) + password + String(timestamp).padStart(10, '0');
  return createHash('md5').update(joined, 'latin1').digest('hex');
}

/** The SMS centre never reported, so the text may have arrived. */
const NO_NEWS = /^[MI]C:?0*(1|151)$/i;

/** A code such as MK:0001 or 640. A strange word, or a bare zero, may as well mean success. */
const isCode = (stat: string): boolean => /^[\w:-]+$/.test(stat) && /\d/.test(stat) && !/^0+$/.test(stat);

/** Besides the standard words, gateways report failures by codes of their own. */
export function reportState(stat: string): ReceiptState {
  return stateOf(stat) ?? (isCode(stat) && !NO_NEWS.test(stat) ? 'failed' : 'unknown');
}

/** It is kept as evidence and acknowledged. Refused, it would only come again. */
export const unreadable = (frame: Buffer): Packet => ({
  kind: 'receipt',
  receipt: { state: 'unknown', raw: `unreadable packet ${frame.toString('hex')}` },
});

export interface Delivered {
  from?: string;
  to?: string;
  coding?: number;
  /** Not 0 when the content opens with a user data header. */
  udhi?: number;
}

export function readInbound({ from = '', to = '', coding = 0, udhi }: Delivered, data: Buffer): Packet {
  const userData = udhi ? withoutHeader(data) : { data };
  const addresses = { from: printable(from), to: printable(to) };
  return { kind: 'inbound', inbound: inboundOf(addresses, coding, encodingOf(coding), userData) };
}
