import { z } from 'zod';
import { hoursSchema } from './hours';
import { instantSchema } from './instant';
import { nameSchema, textSchema } from './names';

/** In the order of Date.getUTCDay. */
export const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] as const;

/** A time in which nothing is sent. It holds whenever all of its given conditions do. */
export const forbiddenPeriodSchema = z
  .strictObject({
    from: instantSchema.optional(),
    until: instantSchema.optional(),
    hours: hoursSchema.optional().describe('A range that crosses midnight belongs to the day on which it starts'),
    weekdays: z.array(z.enum(WEEKDAYS)).min(1).optional(),
    dates: z
      .array(
        z
          .string()
          .regex(
            /^((0[1-9]|1[0-2])-)?(0[1-9]|[12]\d|3[01])$/,
            'must be "MM-DD" for every year or "DD" for every month',
          ),
      )
      .min(1)
      .max(366)
      .optional(),
    categories: z.array(nameSchema).min(1).optional().describe('Every category when left out'),
    note: textSchema(500).optional(),
  })
  .refine((period) => period.until ?? period.hours ?? period.weekdays ?? period.dates, {
    path: ['until'],
    error: 'is needed unless hours, weekdays or dates are given',
  })
  .refine(({ from, until }) => !from || !until || Date.parse(from) < Date.parse(until), {
    path: ['until'],
    error: 'must come after from',
  });
export type ForbiddenPeriod = z.output<typeof forbiddenPeriodSchema>;
