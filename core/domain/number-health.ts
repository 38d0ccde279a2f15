// When a number that keeps failing is barred.
import { DAY_MS } from './duration';

/** The months, this one included, that the review and the report look at. */
export const MONTHS_IN_VIEW = 6;
const MONTHS_TO_BAR = 3;

/** A month in which a number was off, suspended or vacant. `month` is its start. */
export interface FailingMonth {
  month: number;
  lastAt: number;
}

/** Its middle names a month in every zone, so months recorded before a change of zone still line up. */
const middleOf = (month: number): Date => new Date(month + 15 * DAY_MS);

/** Such as "2027-01". */
export const monthName = (month: number): string => middleOf(month).toISOString().slice(0, 7);

/** Whether the number failed in three months running, all after `clearedAt`: its last delivery, or a lifted bar. */
export function deservesBar(failures: FailingMonth[], clearedAt: number): boolean {
  const months = new Set(
    failures
      .filter(({ lastAt }) => lastAt > clearedAt)
      .map(({ month }) => middleOf(month).getUTCFullYear() * 12 + middleOf(month).getUTCMonth()),
  );
  return [...months].some((first) => Array.from({ length: MONTHS_TO_BAR }).every((_, i) => months.has(first + i)));
}
