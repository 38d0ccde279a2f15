// How SMPP spells a message's alphabet, text, sender and validity.
import { SECOND_MS } from '../../domain/duration';
import type { Alphabet } from '../../domain/text';
import type { Encoding } from '../../domain/wire';
import { concatOf, type UserData, withoutHeader } from '../user-data';
import { ENCODING, ESM_CLASS, NPI, TON } from './library';
import type { Fields } from './pdu';

export const DATA_CODINGS: Record<Encoding, number> = {
  gsm: ENCODING.SMSC_DEFAULT,
  ascii: ENCODING.ASCII,
  ucs2: ENCODING.UCS2,
  // SMPP has no code for it, so no channel can choose it. Gateways in China borrow CMPP's.
  gbk: 15,
};

/** What 0 means is the carrier's choice. From 0x10 up the groups of GSM 03.38, section 4, apply. */
export function encodingOf(coding: number, alphabet: Alphabet): Encoding {
  if (coding === ENCODING.SMSC_DEFAULT) return alphabet === 'ascii' ? 'ascii' : 'gsm';
  if (coding < 0x10) return coding === ENCODING.UCS2 ? 'ucs2' : 'ascii';
  if (coding >= 0xf0) return coding & 0x04 ? 'ascii' : 'gsm';
  if (coding >= 0xe0) return 'ucs2';
  if (coding >= 0x80) return 'gsm';
  if (coding & 0x04) return 'ascii';
  return coding & 0x08 ? 'ucs2' : 'gsm';
}

const EMPTY = Buffer.alloc(0);

/** The text's bytes from whichever field holds them, and its place in a long message by header or by SAR. */
export function userDataOf(fields: Fields): UserData {
  const bytes = fields.message_payload ?? fields.short_message ?? EMPTY;
  if ((fields.esm_class ?? 0) & ESM_CLASS.UDH_INDICATOR) return withoutHeader(bytes);
  return {
    data: bytes,
    concat: concatOf(fields.sar_msg_ref_num, fields.sar_total_segments, fields.sar_segment_seqnum),
  };
}

/** A sender with a plus is international, other digits are the carrier's to interpret, and the rest is a name. */
export function senderAddress(sender: string): { ton: number; npi: number; address: string } {
  if (/^\+\d+$/.test(sender)) return { ton: TON.INTERNATIONAL, npi: NPI.ISDN, address: sender.slice(1) };
  if (/^\d+$/.test(sender)) return { ton: TON.UNKNOWN, npi: NPI.ISDN, address: sender };
  return { ton: TON.ALPHANUMERIC, npi: NPI.UNKNOWN, address: sender };
}

/** Months and years have no fixed length, so days are the largest unit that we write. */
const MAX_VALIDITY_SECONDS = 100 * 86_400 - 1;
const twoDigits = (value: number): string => String(Math.floor(value)).padStart(2, '0');

/** A relative time (section 7.1.1.2) needs no agreement on clocks. It is rounded down, but never to nothing. */
export function writeValidity(validityMs: number): string {
  const seconds = Math.min(MAX_VALIDITY_SECONDS, Math.max(1, Math.floor(validityMs / SECOND_MS)));
  const clock = twoDigits((seconds / 3600) % 24) + twoDigits((seconds / 60) % 60) + twoDigits(seconds % 60);
  return `0000${twoDigits(seconds / 86_400)}${clock}000R`;
}

/** Undefined for anything but a relative time in days and less. */
export function readValidity(validity: string): number | undefined {
  if (!/^0000\d{11}R$/.test(validity)) return undefined;
  const unit = (at: number): number => Number(validity.slice(at, at + 2));
  return (((unit(4) * 24 + unit(6)) * 60 + unit(8)) * 60 + unit(10)) * SECOND_MS;
}
