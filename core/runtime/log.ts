import pino from 'pino';

/** An id, which may hold a long run of digits; a run as long as a phone number; a mobile number written in groups. */
const NUMBERS = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<!\d)(\d{3,7}?|1[3-9]\d[ -])\d{4}([ -]?\d{4})(?!\d)/g;

/** Hides the middle of anything as long as a phone number, wherever in a line it stands. */
export function maskNumbers(text: string): string {
  return text.replace(NUMBERS, (whole, start?: string, end?: string) => (start ? `${start}****${end}` : whole));
}

/** Masks the text and not its JSON, in which an escape such as \u0000 has digits of its own. */
const maskQuoted = (quoted: string): string =>
  /\d{4}/.test(quoted) ? JSON.stringify(maskNumbers(JSON.parse(quoted) as string)) : quoted;

/** One JSON object a line, on standard error. */
export const log = pino(
  {
    level: process.env.POSTRIDER_LOG_LEVEL || 'info',
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // A database error carries the offending row, and so a customer's text.
    serializers: { err: (error: Error & { code?: string }) => ({ code: error.code, stack: error.stack ?? error }) },
    hooks: { streamWrite: (line) => line.replace(/"(?:[^"\\]|\\.)*"/g, maskQuoted) },
  },
  pino.destination({ fd: 2, sync: true }),
);
