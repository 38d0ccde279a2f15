import type { Dayjs } from 'dayjs';
import { instantOf, wallClock } from '../../kit';

export const UNITS = ['hour', 'day', 'month'] as const;
export type Unit = (typeof UNITS)[number];

/** Where each period begins, given today. */
export const PERIODS = {
  today: (today: Dayjs): Dayjs => today,
  week: (today: Dayjs): Dayjs => today.subtract(6, 'day'),
  days30: (today: Dayjs): Dayjs => today.subtract(29, 'day'),
  year: (today: Dayjs): Dayjs => today.startOf('month').subtract(11, 'month'),
};
export type PeriodName = keyof typeof PERIODS;

const MAX_STEPS = 800;
const DAYS_IN: Record<Unit, number> = { hour: 1 / 24, day: 1, month: 30 };
const KEYS: Record<Unit, string> = { hour: 'YYYY-MM-DD HH:00', day: 'YYYY-MM-DD', month: 'YYYY-MM' };

export interface Span {
  /** Undefined for dates that were picked. */
  name?: PeriodName;
  from: string;
  until: string;
  per: Unit;
  /** Those that give a chart that can be read. */
  units: Unit[];
}

const instantIn = (text = ''): string | undefined => (Number.isNaN(Date.parse(text)) ? undefined : text);

export function spanOf(given: { period?: string; from?: string; until?: string; per?: string }): Span {
  const today = wallClock().startOf('day');
  const name = Object.hasOwn(PERIODS, given.period ?? '') ? (given.period as PeriodName) : 'week';
  const until = instantIn(given.until) ?? instantOf(today.add(1, 'day'));
  const from = instantIn(given.from) ?? instantOf(PERIODS[name](wallClock(Date.parse(until) - 1).startOf('day')));
  const days = (Date.parse(until) - Date.parse(from)) / 86_400_000;
  const units = UNITS.filter((unit) => unit === 'month' || days / DAYS_IN[unit] <= MAX_STEPS);
  const per = units.find((unit) => unit === given.per) ?? (days <= 3 ? 'hour' : days <= 92 ? 'day' : 'month');
  return { name: (given.from ?? given.until) ? undefined : name, from, until, per, units };
}

/** The API writes a row's start by the platform's wall clock, so its first characters name the step. */
export const stepOf = (start: string, per: Unit): string => start.slice(0, KEYS[per].length).replace('T', ' ');

/** Every step of the span, so that a quiet one is drawn as a gap. */
export function stepsOf({ from, until, per }: Span): string[] {
  // In UTC the browser's own summer time cannot skip an hour.
  const [first, end] = [from, until].map((at) => wallClock(at).utc(true)) as [Dayjs, Dayjs];
  const steps: string[] = [];
  for (let at = first.startOf(per); at.isBefore(end) && steps.length < MAX_STEPS; at = at.add(1, per))
    steps.push(at.format(KEYS[per]));
  return steps;
}
