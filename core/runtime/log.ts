import pino from 'pino';

/** Hides the middle of anything as long as a phone number, wherever in a line it stands. */
export function maskNumbers(text: string): string {
  return text.replace(/(?<![\w.-])(\d{3,7}?)\d{4}(\d{4})(?![\w-])/g, '$1****$2');
}

/** One JSON object a line, on standard error. */
export const log = pino(
  {
    level: process.env.POSTRIDER_LOG_LEVEL || 'info',
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // A database error carries the offending row, and so a customer's text.
    serializers: { err: (error: Error & { code?: string }) => ({ code: error.code, stack: error.stack ?? error }) },
    hooks: { streamWrite: (line) => line.replace(/"(?:[^"\\]|\\.)*"/g, maskNumbers) },
  },
  pino.destination({ fd: 2, sync: true }),
);
