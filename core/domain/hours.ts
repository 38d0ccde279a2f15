import { z } from 'zod';

export const DAY_MINUTES = 24 * 60;
export const ALL_DAY = ['00:00-24:00'];

const RANGE = /^([01]\d|2[0-3]):([0-5]\d)-(?:([01]\d|2[0-3]):([0-5]\d)|24:00)$/;

export const hoursSchema = z
  .array(
    z
      .string()
      .regex(RANGE, { error: 'must be a range such as "09:00-21:00"', abort: true })
      .refine((range) => range.slice(0, 5) !== range.slice(6), 'is empty; all day is "00:00-24:00"'),
  )
  .min(1)
  .max(48);

const minuteOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

/** A range as minutes from midnight. One that crosses midnight ends past 24:00. */
export function minutesOf(range: string): { from: number; until: number } {
  const [from, until] = [minuteOf(range.slice(0, 5)), minuteOf(range.slice(6))];
  return { from, until: until > from ? until : until + DAY_MINUTES };
}

/** For each minute of a day, whether it lies inside every one of these lists of ranges. */
export function openMinutes(...lists: string[][]): boolean[] {
  const ranges = lists.map((list) => list.map(minutesOf));
  return Array.from({ length: DAY_MINUTES }, (_, minute) =>
    ranges.every((list) =>
      list.some(({ from, until }) => (minute >= from && minute < until) || minute + DAY_MINUTES < until),
    ),
  );
}
