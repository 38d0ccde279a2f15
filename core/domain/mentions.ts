// Finding a number in free text, for erasing it.

/** Matches the number as people write it, but not within a longer one. PostgreSQL and JavaScript read it alike. */
export function mentionPattern(number: string): string {
  const spaced = (digits: string): string => [...digits].join('[ -]?');
  const whole = number.startsWith('+86')
    ? `(?:(?:[+]|00)?86[ -]?)?${spaced(number.slice(3))}`
    : `(?:[+]|00)?${spaced(number.slice(1))}`;
  return `(?<![0-9])${whole}(?![0-9])`;
}

/** What stands in for a number. It is as valid in JSON without quotes as within them. */
export const BLANK = '0';
