// Turns text into the parts that a carrier takes, and bytes back into text.
import iconv from 'iconv-lite';
import type { Encoding } from './wire';

export const MAX_TEXT_LENGTH = 2000;

export const bracketed = (signature: string | null | undefined): string => (signature ? `【${signature}】` : '');

/** What a channel sends text in, when the text allows. */
export type Alphabet = Encoding;

export interface SplitText {
  encoding: Encoding;
  parts: Buffer[];
}

// A part of a long message is smaller because its header takes room.
const SEPTETS = { alone: 160, part: 153 };
const UCS2_BYTES = { alone: 140, part: 134 };

// GSM 03.38, section 6.2.1. A character of the extension table is an escape and then its code.
const ESCAPE = 0x1b;
const GSM_BASIC =
  '@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !"#¤%&\'()*+,-./0123456789:;<=>?' +
  '¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà';
const GSM_EXTENSION = new Map([
  [0x0a, '\f'],
  [0x14, '^'],
  [0x28, '{'],
  [0x29, '}'],
  [0x2f, '\\'],
  [0x3c, '['],
  [0x3d, '~'],
  [0x3e, ']'],
  [0x40, '|'],
  [0x65, '€'],
]);

const ABSENT = -1;
const EXTENDED = 0x80;
/** The GSM code of each UTF-16 unit. */
const GSM_CODES = new Int16Array(0x10000).fill(ABSENT);
for (let code = 0; code < GSM_BASIC.length; code++) if (code !== ESCAPE) GSM_CODES[GSM_BASIC.charCodeAt(code)] = code;
for (const [code, character] of GSM_EXTENSION) GSM_CODES[character.charCodeAt(0)] = code | EXTENDED;

const gsmCode = (text: string, at: number): number => GSM_CODES[text.charCodeAt(at)] ?? ABSENT;
const septets = (code: number): number => (code >= EXTENDED ? 2 : 1);

/** What the handset shows, when the carrier adds a signature. One that the text has already is not doubled. */
export function asReceived(text: string, addedSignature?: string): string {
  const added = bracketed(addedSignature);
  return text.startsWith(added) && text !== added ? text : added + text;
}

/**
 * Text that does not fit the alphabet goes as UCS-2. GSM is one septet a byte. No character is cut in two.
 * The first part leaves room for a signature that the carrier adds, whose brackets only UCS-2 has.
 */
export function splitText(text: string, alphabet: Alphabet, addedSignature?: string): SplitText {
  if (addedSignature) {
    const roomBytes = 2 * bracketed(addedSignature).length;
    const parts = splitUcs2(asReceived(text, addedSignature));
    return { encoding: 'ucs2', parts: parts.map((part, index) => (index === 0 ? part.subarray(roomBytes) : part)) };
  }
  const parts = alphabet === 'ucs2' ? undefined : alphabet === 'gbk' ? wholeGbk(text) : splitLatin(text, alphabet);
  return parts ? { encoding: alphabet, parts } : { encoding: 'ucs2', parts: splitUcs2(text) };
}

/** The carrier turns GBK into UCS-2 for the radio network, so it holds no more, and is not for long messages. */
function wholeGbk(text: string): Buffer[] | undefined {
  if (text.length * 2 > UCS2_BYTES.alone) return undefined;
  const bytes = iconv.encode(text, 'cp936');
  // The euro sign's single byte is Microsoft's addition to GBK.
  return !text.includes('€') && decodeText(bytes, 'gbk') === text ? [bytes] : undefined;
}

/** ASCII is counted in septets too, since the carrier turns it into GSM for the radio network. */
function splitLatin(text: string, alphabet: 'gsm' | 'ascii'): Buffer[] | undefined {
  let total = 0;
  for (let at = 0; at < text.length; at++) {
    const code = gsmCode(text, at);
    if (code === ABSENT || (alphabet === 'ascii' && text.charCodeAt(at) > 0x7e)) return undefined;
    total += septets(code);
  }

  const limit = total <= SEPTETS.alone ? SEPTETS.alone : SEPTETS.part;
  const bytes = Buffer.allocUnsafe(total);
  const parts: Buffer[] = [];
  let start = 0;
  let end = 0;
  let used = 0;
  for (let at = 0; at < text.length; at++) {
    const code = gsmCode(text, at);
    if (used + septets(code) > limit) {
      parts.push(bytes.subarray(start, end));
      start = end;
      used = 0;
    }
    used += septets(code);
    if (alphabet === 'gsm' && code >= EXTENDED) bytes[end++] = ESCAPE;
    bytes[end++] = alphabet === 'gsm' ? code & ~EXTENDED : text.charCodeAt(at);
  }
  parts.push(bytes.subarray(start, end));
  return parts;
}

function splitUcs2(text: string): Buffer[] {
  const bytes = Buffer.allocUnsafe(text.length * 2);
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    bytes[2 * at] = unit >> 8;
    bytes[2 * at + 1] = unit & 0xff;
  }
  if (bytes.length <= UCS2_BYTES.alone) return [bytes];

  const parts: Buffer[] = [];
  for (let start = 0; start < bytes.length;) {
    let end = Math.min(start + UCS2_BYTES.part, bytes.length);
    const endsInHighSurrogate = (bytes.readUInt8(end - 2) & 0xfc) === 0xd8;
    if (endsInHighSurrogate && end < bytes.length) end -= 2;
    parts.push(bytes.subarray(start, end));
    start = end;
  }
  return parts;
}

/** Never throws. `ascii` reads the bytes above 0x7f as Latin-1, and `gbk` reads all of GB18030. */
export function decodeText(data: Buffer, encoding: Encoding): string {
  if (encoding === 'gsm') return decodeGsm(data);
  if (encoding === 'ascii') return data.toString('latin1');
  if (encoding === 'gbk') return iconv.decode(data, 'gb18030');
  const wholeUnits = Buffer.from(data.subarray(0, data.length & ~1));
  return wholeUnits.swap16().toString('utf16le');
}

/** Half of a surrogate pair, left by a cut between parts, is no more storable than a NUL. */
export const storableText = (data: Buffer, encoding: Encoding): string =>
  decodeText(data, encoding)
    .replaceAll('\0', '')
    .replace(/\p{Surrogate}/gu, '\ufffd');

function decodeGsm(data: Buffer): string {
  let text = '';
  let escaped = false;
  for (const code of data) {
    // A handset shows the basic character for an extension that it does not know.
    if (code !== ESCAPE) text += (escaped ? GSM_EXTENSION.get(code) : undefined) ?? GSM_BASIC[code] ?? '\ufffd';
    escaped = code === ESCAPE;
  }
  return text;
}
