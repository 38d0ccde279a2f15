import { z } from 'zod';

/** The name of a channel, a category or another setting. It appears in addresses and workflow ids. */
export const nameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, 'must be 1 to 64 letters, digits, dots, dashes or underscores');

/** Names that differ only in case or width are taken for the same. */
export const foldName = (name: string): string => name.normalize('NFKC').toLowerCase();

/** Most urgent first. */
export const PRIORITIES = ['high', 'medium', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];

export const CARRIERS = ['mobile', 'unicom', 'telecom', 'broadnet'] as const;
export type Carrier = (typeof CARRIERS)[number];

/** PostgreSQL cannot store a NUL, and half of a surrogate pair is no character. */
export const UNSTORABLE = /[\0\p{Surrogate}]/u;

/** Free text. */
export const textSchema = (max: number): z.ZodString =>
  z
    .string()
    .max(max, { abort: true })
    .refine((text) => text.trim() !== '', 'must not be empty')
    .refine((text) => !UNSTORABLE.test(text), 'must not hold a NUL or half of a surrogate pair');
