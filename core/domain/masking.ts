// Phone numbers as a viewer sees them. They turn up in texts and files however people write them.

const DIGIT = '[0-9０-９]';
const GAP = '[\\p{Zs}\\p{Pd}\\p{Cf}()（）]{0,2}';

const NUMBERS = new RegExp(
  [
    // An id is matched only to be passed over.
    '([\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12})',
    `${DIGIT}{11,}`,
    `[+＋]${DIGIT}(?:${GAP}${DIGIT}){6,14}(?!${DIGIT})`,
    `(?<!${DIGIT})(?:(?:00)?86)?[1１][3-9３-９](?:${GAP}${DIGIT}){9}(?!${DIGIT})`,
    // Dots in any other places are an IP address's.
    '(?<!\\d)1[3-9]\\d\\.\\d{4}\\.\\d{4}(?!\\d)',
  ].join('|'),
  'gu',
);
const DIGITS = new RegExp(DIGIT, 'g');
const LONGEST_NUMBER = 15;

/** Hides the four digits before the last four. In a run too long for one number, a number could be anywhere. */
function hide(written: string): string {
  const count = written.match(DIGITS)?.length ?? 0;
  const first = count > LONGEST_NUMBER ? 3 : count - 8;
  let index = -1;
  return written.replace(DIGITS, (digit) => (++index >= first && index < count - 4 ? '*' : digit));
}

export const maskText = (text: string): string => text.replace(NUMBERS, (found, id?: string) => id ?? hide(found));

/** A copy of JSON data with every number masked: in texts, in keys, and where a source's column was numeric. */
export function maskData(data: unknown): unknown {
  if (typeof data === 'string') return maskText(data);
  if (typeof data === 'number') return /^(86)?1[3-9]\d{9}$/.test(String(data)) ? hide(String(data)) : data;
  if (Array.isArray(data)) return data.map(maskData);
  if (typeof data !== 'object' || data === null || data instanceof Date) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [maskText(key), maskData(value)]));
}
