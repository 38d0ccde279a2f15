import { DAY_MS, MINUTE_MS } from './duration';
import { ALL_DAY, DAY_MINUTES, minutesOf, openMinutes } from './hours';
import { WEEKDAYS, type ForbiddenPeriod } from './period';
import { OFFSET_STEP_MS, type Zone } from './zone';

const HORIZON_MS = 400 * DAY_MS;

/** For how long after `at` a forbidden period certainly goes on. `wall` is `at` on the local clock. */
function closedForMs(period: ForbiddenPeriod, at: number, wall: number): number {
  const until = period.until ? Date.parse(period.until) : Infinity;
  if (at >= until || (period.from && at < Date.parse(period.from))) return 0;
  const today = wall - (wall % DAY_MS);
  for (const day of [today, today - DAY_MS]) {
    const date = new Date(day);
    const monthAndDay = date.toISOString().slice(5, 10);
    if (period.weekdays?.every((weekday) => WEEKDAYS.indexOf(weekday) !== date.getUTCDay())) continue;
    if (period.dates?.every((ending) => !monthAndDay.endsWith(ending))) continue;
    for (const range of (period.hours ?? ALL_DAY).map(minutesOf)) {
      const left = day + range.until * MINUTE_MS - wall;
      if (left > 0 && wall >= day + range.from * MINUTE_MS) return Math.min(left, until - at);
    }
  }
  return 0;
}

/** When something may be sent: inside all of some lists of daily hours, and outside every forbidden period. */
export class Calendar {
  readonly #open: boolean[];
  /** A batch asks about one instant thousands of times. */
  #last = { at: NaN, opening: NaN };

  constructor(
    private readonly zone: Zone,
    hours: string[][],
    private readonly periods: ForbiddenPeriod[] = [],
  ) {
    this.#open = openMinutes(...hours);
  }

  isOpen(at: number): boolean {
    return this.nextOpening(at) === at;
  }

  /** The first open instant from `at` on, or Infinity if there is none for over a year. */
  nextOpening(at: number): number {
    if (at !== this.#last.at) this.#last = { at, opening: this.#search(at) };
    return this.#last.opening;
  }

  #search(start: number): number {
    for (let at = start; at < start + HORIZON_MS;) {
      const offset = this.zone.offsetMs(at);
      const closed = this.#closedForMs(at, at + offset);
      if (closed === 0) return at;
      // Across a change of the clocks the wall time jumps, so look again at each step on the way.
      at =
        this.zone.offsetMs(at + closed) === offset
          ? at + closed
          : Math.min(at + closed, at - (at % OFFSET_STEP_MS) + OFFSET_STEP_MS);
    }
    return Infinity;
  }

  #closedForMs(at: number, wall: number): number {
    const sinceMidnight = wall % DAY_MS;
    const opening = this.#open.indexOf(true, Math.floor(sinceMidnight / MINUTE_MS));
    let closed = Math.max(0, (opening < 0 ? DAY_MINUTES : opening) * MINUTE_MS - sinceMidnight);
    for (const period of this.periods) closed = Math.max(closed, closedForMs(period, at, wall));
    return closed;
  }
}
