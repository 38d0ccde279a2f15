import { parsePhone } from '../phone';
import { quoted } from './limits';

const MAX_PHONE_CHARACTERS = 100;
/** With a point or a plus, since an account or a meter may well be called 1E12. */
const SCIENTIFIC = /^(\d)(?:[.,](\d+)E\+?|E\+)(\d{1,3})$/i;
const EXCEL_DIGITS = 15;
const LANDLINE = /^(?:(?:\+?86|0086)0?|0)(?:10|2\d|[3-9]\d\d)[2-9]\d{6,7}$|^[2-9]\d{6,7}$|^[48]00\d{7}$/;

/** Without what spreadsheets and exporters put around a number. */
const unwrap = (cell: string): string =>
  cell
    .normalize('NFKC')
    .trim()
    .replace(/^="(.*)"$|^['‘’`]/, '$1')
    .trim()
    .replace(/^(\+?\d+)[.,]0{1,4}$/, '$1')
    .replace(/^\d{1,3}(?:,\d{3})+(?:\.0+)?$/, (grouped) => grouped.replace(/,|\..*/g, ''));

/** The digits of 1.3900000001E10, where every one of them is written. */
function spelledOut(text: string): string | undefined {
  const [, first, rest = '', exponent] = SCIENTIFIC.exec(text) ?? [];
  return first && rest.length === Number(exponent) && rest.length < EXCEL_DIGITS ? first + rest : undefined;
}

/** Whether this stands for a whole number with more digits than it shows. */
export function isShortened(text: string): boolean {
  const parts = SCIENTIFIC.exec(text);
  return parts !== null && Number(parts[3]) > Math.min(parts[2]?.length ?? 0, EXCEL_DIGITS - 1);
}

export const shortened = (text: string): string =>
  `${quoted(text)} was shortened by Excel, and its last digits are lost; format the column as Text, then fill it ` +
  'again from the original list';

function whyNoPhone(text: string): string {
  if (isShortened(text)) return `the number ${shortened(text)}`;
  const digits = text.replace(/[\s()\p{Pd}]/gu, '');
  const parts = text.split(/[^\d+ -]+/).flatMap((part) => (parsePhone(part) ? part : part.split(/[ -]/)));
  if (parts.filter((part) => part.replace(/\D/g, '').length >= 7).length > 1)
    return `${quoted(text)} holds more than one number; keep one mobile number, or give each a row of its own`;
  if (LANDLINE.test(digits)) return `${quoted(text)} is a landline, which cannot receive texts; use a mobile number`;
  if (/^1\d*$/.test(digits) && digits.length !== 11)
    return `${quoted(text)} has ${digits.length} digits where a mobile number has 11; correct it, or put + before a country code`;
  return `${quoted(text)} is not a mobile number; write 11 digits, or a foreign number with + and its country code`;
}

/** A cell's number as E.164, or why it has none and what to do about it. */
export function readPhone(cell: string): { to: string } | { reason: string } {
  const plain = /^\d{11}$/.test(cell) && parsePhone(cell);
  if (plain) return { to: plain };
  const text = unwrap(cell.slice(0, MAX_PHONE_CHARACTERS));
  if (!text) return { reason: 'the number is empty; fill it in, or delete the row' };
  // parsePhone takes a dot for a separator, which would make a number out of a fraction.
  const unfit = cell.length > MAX_PHONE_CHARACTERS || /^\d+\.\d+$/.test(text);
  const to = unfit ? undefined : parsePhone(spelledOut(text) ?? text);
  return to ? { to } : { reason: whyNoPhone(text) };
}

/** A cell's account number, with its leading zeros; undefined if the cell is empty. */
export function readAccount(cell: string): { account: string | undefined } | { reason: string } {
  if (/^\d+$/.test(cell)) return { account: cell };
  const text = unwrap(cell);
  if (isShortened(text)) return { reason: `the account ${shortened(text)}` };
  return { account: spelledOut(text) ?? (text || undefined) };
}

/** Whether a cell is meant as a mobile number, even a ruined one. */
export const looksLikePhone = (cell: string): boolean => 'to' in readPhone(cell) || isShortened(cell);
