import { z } from 'zod';
import { Calendar } from './calendar';
import { durationMs, durationSchema } from './duration';
import { ALL_DAY, hoursSchema, openMinutes } from './hours';
import { nameSchema, PRIORITIES, textSchema, type Priority } from './names';
import type { ForbiddenPeriod } from './period';
import type { Zone } from './zone';

const MAX_RESENDS = 3;

export const categorySchema = z
  .strictObject({
    priority: z.enum(PRIORITIES),
    description: textSchema(500).optional(),
    hours: hoursSchema.default(ALL_DAY),
    channels: z.array(nameSchema).max(100).default([]).describe('Its planned channels; any channel when empty'),
    lifetime: durationSchema.default('72h').describe('How long a message lives after it first falls due'),
    receiptTimeout: durationSchema.default('2h'),
    resend: z
      .strictObject({
        max: z.int().min(0).max(MAX_RESENDS).default(MAX_RESENDS),
        every: durationSchema.default('2h'),
        hours: hoursSchema.default(['09:00-21:00']),
        nextDayWhenBusy: z.boolean().default(false),
        busyAt: z.int().min(0).default(500_000).describe('Messages a day, in all categories'),
        unconfirmed: z.boolean().default(true).describe('Whether an attempt that got no receipt is resent'),
      })
      .prefault({}),
    repeatWindow: durationSchema
      .optional()
      .describe('Within it, the same number, account and text without a reference is the same message'),
    cap: z
      .strictObject({ max: z.int().min(1), per: durationSchema })
      .optional()
      .describe('The most messages of this category to one number'),
    legallyRequired: z.boolean().default(false).describe('Passes caps and automatic bars'),
    kind: z
      .enum(['notice', 'subscribed', 'promotional'])
      .default('notice')
      .describe("A customer's opt-out stops the last two, unless the category is legally required"),
    requireSubscription: z.boolean().default(false).describe('Sends only to numbers that have subscribed to it'),
    requireTemplate: z.boolean().default(false).describe('Sends only approved templates'),
    approvalAbove: z.int().min(0).optional().describe('A campaign with more recipients needs a second person'),
  })
  .refine(({ hours, resend }) => resend.max === 0 || openMinutes(hours, resend.hours).includes(true), {
    path: ['resend', 'hours'],
    error: "never overlap the category's hours, so no resend could ever leave",
    when: ({ issues }) => issues.length === 0,
  })
  .refine(
    ({ requireSubscription, kind, legallyRequired }) => !requireSubscription || (kind !== 'notice' && !legallyRequired),
    {
      path: ['requireSubscription'],
      error: 'is only for a subscribed or promotional category that is not legally required',
    },
  );
export type CategorySettings = z.output<typeof categorySchema>;

/** A category's settings in the form that decisions use. */
export interface Category {
  name: string;
  priority: Priority;
  channels: string[];
  calendar: Calendar;
  lifetimeMs: number;
  receiptTimeoutMs: number;
  resend: Omit<CategorySettings['resend'], 'every' | 'hours'> & { everyMs: number; calendar: Calendar };
  repeatWindowMs: number | undefined;
  cap: { max: number; perMs: number } | undefined;
  legallyRequired: boolean;
  /** An opt-out stops it. */
  optional: boolean;
  requireSubscription: boolean;
  requireTemplate: boolean;
  approvalAbove: number | undefined;
}

export function toCategory(
  name: string,
  settings: CategorySettings,
  zone: Zone,
  periods: ForbiddenPeriod[] = [],
): Category {
  const { hours, resend, cap, legallyRequired } = settings;
  const forbidden = periods.filter(({ categories }) => categories?.includes(name) ?? true);
  return {
    name,
    priority: settings.priority,
    channels: settings.channels,
    calendar: new Calendar(zone, [hours], forbidden),
    lifetimeMs: durationMs(settings.lifetime),
    receiptTimeoutMs: durationMs(settings.receiptTimeout),
    resend: {
      ...resend,
      everyMs: durationMs(resend.every),
      calendar: new Calendar(zone, [hours, resend.hours], forbidden),
    },
    repeatWindowMs: settings.repeatWindow ? durationMs(settings.repeatWindow) : undefined,
    cap: cap && !legallyRequired ? { max: cap.max, perMs: durationMs(cap.per) } : undefined,
    legallyRequired,
    optional: settings.kind !== 'notice' && !legallyRequired,
    requireSubscription: settings.requireSubscription,
    requireTemplate: settings.requireTemplate,
    approvalAbove: settings.approvalAbove,
  };
}
