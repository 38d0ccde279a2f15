import { DateTime } from 'luxon';
import { z } from 'zod';

export const dataDateSchema = z.iso
  .date({ error: 'must be a date such as "2027-01-31"', abort: true })
  .refine((date) => date >= '1900', 'must be from 1900 on');

export const DATE_RULES = ['today', 'yesterday', 'this-month', 'last-month'] as const;
export type DateRule = (typeof DATE_RULES)[number];
export type Period = 'day' | 'month';

export const periodOf = (rule: DateRule | undefined): Period => (rule?.endsWith('month') ? 'month' : 'day');

/** A month goes by its last day. */
const nameOf = (at: DateTime, period: Period): string => at.endOf(period).toISODate() ?? '';

export function dataDateAt(rule: DateRule, at: number, zone: string): string {
  const back = rule === 'yesterday' || rule === 'last-month' ? 1 : 0;
  return nameOf(DateTime.fromMillis(at, { zone }).minus({ [periodOf(rule)]: back }), periodOf(rule));
}

/** Each day or month that a range touches, but no more than `limit`. */
export function datesBetween(from: string, to: string, period: Period, limit: number): string[] {
  const dates: string[] = [];
  const last = DateTime.fromISO(to, { zone: 'utc' });
  let at = DateTime.fromISO(from, { zone: 'utc' }).startOf(period);
  for (; at <= last && dates.length < limit; at = at.plus({ [period]: 1 })) dates.push(nameOf(at, period));
  return dates;
}
