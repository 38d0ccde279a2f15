// The people who sign in to the console.
import { z } from 'zod';
import { DAY_MS, HOUR_MS, MINUTE_MS } from './duration';

/** Each may do all that the one before it may. */
export const ROLES = ['viewer', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export const covers = (role: Role, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

export const MAX_PASSWORD_LENGTH = 256;

export const newPasswordSchema = z
  .string()
  .min(12)
  .max(MAX_PASSWORD_LENGTH, { abort: true })
  .refine((password) => new Set(password).size >= 5, 'must have at least 5 different characters');

/** The longest outlasts a twelve-hour shift and its handover. */
export const SESSION = { idleMs: HOUR_MS, longestMs: 16 * HOUR_MS };

/** The first link is printed, and output often ends up in a log. */
export const LINK_LIFE_MS = { first: HOUR_MS, user: DAY_MS };

export const BROWSER_MEMORY_MS = 180 * DAY_MS;
export const ATTEMPT_PERIOD_MS = 15 * MINUTE_MS;

export interface AttemptLimit {
  counter: string;
  most: number;
}

/** What a password attempt counts against. Strangers can spend only the counters that a known browser does without. */
export function attemptLimits(name: string, address: string, knownBrowser?: string): AttemptLimit[] {
  if (knownBrowser) return [{ counter: `browser ${knownBrowser} ${name}`, most: 10 }];
  return [
    { counter: `address ${address}`, most: 50 },
    { counter: `pair ${address} ${name}`, most: 5 },
    { counter: `name ${name}`, most: 20 },
  ];
}
