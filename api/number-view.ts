import { z } from 'zod';
import { ANSWERS } from '../core/domain/carrier-answer';
import { CAUSES } from '../core/domain/cause';
import { instantSchema } from '../core/domain/instant';
import { CARRIERS } from '../core/domain/names';
import { monthName } from '../core/domain/number-health';
import type { Rules } from '../core/domain/rules';
import type { NumberRecord } from '../core/store/number-records';

export const numberSchema = z.object({
  number: z.string(),
  carrier: z.enum(CARRIERS).optional().describe('The override, for a ported number'),
  servedBy: z.enum(CARRIERS).optional().describe("The carrier in force: the override, or else the prefix's"),
  blocked: z.boolean(),
  note: z.string().optional(),
  barred: z.boolean(),
  barredAt: instantSchema.optional(),
  liftedAt: instantSchema.optional(),
  failedAt: instantSchema.optional().describe('Its latest handset failure, until a delivery or a lift clears it'),
  answer: z.enum(ANSWERS).optional().describe('What its carrier last said of it'),
  answeredAt: instantSchema.optional(),
  failures: z
    .array(z.object({ month: z.string(), cause: z.enum(CAUSES), failures: z.int(), lastAt: instantSchema }))
    .describe('Of this month and the five before, oldest first'),
});
export type NumberView = z.output<typeof numberSchema>;

export function viewNumber(record: NumberRecord, rules: Rules): NumberView {
  const { number, carrier, blocked, note, barredAt, answer } = record;
  return {
    number,
    carrier: carrier ?? undefined,
    servedBy: carrier ?? rules.carrierOf(number) ?? undefined,
    blocked,
    note: note ?? undefined,
    barred: barredAt !== null,
    barredAt: rules.zone.formatIfSet(barredAt),
    liftedAt: rules.zone.formatIfSet(record.liftedAt),
    failedAt: rules.zone.formatIfSet(record.failedAt),
    answer: answer ?? undefined,
    answeredAt: rules.zone.formatIfSet(record.answeredAt),
    failures: record.failures.map(({ month, cause, failures, lastAt }) => ({
      month: monthName(month),
      cause,
      failures,
      lastAt: rules.zone.format(lastAt),
    })),
  };
}
