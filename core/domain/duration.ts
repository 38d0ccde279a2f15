import { z } from 'zod';

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;

/** "2h" as milliseconds; NaN for anything that is not a duration. */
export function durationMs(duration: string): number {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN));
}

export const durationSchema = z
  .string()
  .regex(DURATION, { error: 'must be a duration such as "2h", "30s" or "500ms"', abort: true })
  .refine((text) => durationMs(text) >= 100 && durationMs(text) <= 366 * DAY_MS, 'must be from 100ms to 366d');
