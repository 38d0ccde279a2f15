// Carriers spell one id in several ways. These are the keys under which a response and its receipt meet.
import type { ChannelSettings } from './channel';
import type { Receipt } from './wire';

export interface ReceiptKeys {
  /** To try in this order. The first that finds a part is the only match. */
  sure: string[];
  /** The text id in the other base. One of these counts only when the recipient agrees. */
  guessed: string[];
}

/** Twice the longest legal id. A receipt's text can hold one that no index could. */
const MAX_KEY_LENGTH = 128;
const ZERO = 0x30;
const DECIMAL = /^\d{1,64}$/;
const HEX = /^[\da-f]{1,64}$/;

/** The one spelling for storing an id and for looking it up: lower case, with no leading zeros. */
export function idKey(id: string): string {
  let start = 0;
  while (start < id.length - 1 && id.charCodeAt(start) === ZERO) start++;
  return id.slice(start, start + MAX_KEY_LENGTH).toLowerCase();
}

// Ids run to 64 bits and beyond, where neighbours would round to the same Number.
const decimalAsHex = (key: string): string | undefined => (DECIMAL.test(key) ? BigInt(key).toString(16) : undefined);
const hexAsDecimal = (key: string): string | undefined => (HEX.test(key) ? BigInt(`0x${key}`).toString() : undefined);

/** The keys of the responses that a receipt may belong to. `spelling` applies to the text id only. */
export function receiptKeys(
  receipt: Pick<Receipt, 'id' | 'textId'>,
  spelling: Extract<ChannelSettings, { protocol: 'smpp' }>['idSpelling'],
): ReceiptKeys {
  const sure = receipt.id ? [idKey(receipt.id)] : [];
  const guessed: string[] = [];
  if (!receipt.textId) return { sure, guessed };

  const add = (keys: string[], key: string | undefined): void => {
    if (key !== undefined && !sure.includes(key)) keys.push(key);
  };
  const key = idKey(receipt.textId);
  // An id that is no number in the pinned base can only be meant as it stands.
  if (spelling === 'hex_to_dec') add(sure, decimalAsHex(key) ?? key);
  else if (spelling === 'dec_to_hex') add(sure, hexAsDecimal(key) ?? key);
  else add(sure, key);

  if (spelling === 'auto') {
    add(guessed, decimalAsHex(key));
    add(guessed, hexAsDecimal(key));
  }
  return { sure, guessed };
}
