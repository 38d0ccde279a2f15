import fc from 'fast-check';
import { DateTime, IANAZone } from 'luxon';
import { Calendar } from '../../core/domain/calendar';
import { categorySchema } from '../../core/domain/category';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/domain/duration';
import { ALL_DAY, hoursSchema } from '../../core/domain/hours';
import { forbiddenPeriodSchema, WEEKDAYS, type ForbiddenPeriod } from '../../core/domain/period';
import { Zone } from '../../core/domain/zone';

function opening(zoneName: string, hours: string[], from: string, ...periods: ForbiddenPeriod[]) {
  const zone = new Zone(zoneName);
  return zone.format(new Calendar(zone, [hours], periods).nextOpening(Date.parse(from))).replace(':00.000', '');
}

describe('hours', () => {
  test.each([
    ['2027-03-01T21:59+08:00', '2027-03-01T22:00+08:00'],
    ['2027-03-02T00:00+08:00', '2027-03-02T00:00+08:00'],
    ['2027-03-02T05:59+08:00', '2027-03-02T05:59+08:00'],
    ['2027-03-02T06:00+08:00', '2027-03-02T22:00+08:00'],
  ])('22:00-06:00 crosses midnight: from %s it opens at %s', (from, expected) => {
    expect(opening('Asia/Shanghai', ['22:00-06:00'], from)).toBe(expected);
  });

  test.each([
    ['a short night', '09:00-21:00', '2027-03-13T21:00-05:00', '2027-03-14T09:00-04:00'],
    ['a long night', '09:00-21:00', '2027-11-06T21:00-04:00', '2027-11-07T09:00-05:00'],
    ['a start in the gap', '02:30-04:00', '2027-03-14T01:00-05:00', '2027-03-14T03:00-04:00'],
    ['a range inside the gap', '02:10-02:50', '2027-03-14T01:00-05:00', '2027-03-15T02:10-04:00'],
    ['the first of a repeated hour', '01:10-01:20', '2027-11-07T00:00-04:00', '2027-11-07T01:10-04:00'],
    ['the second of a repeated hour', '01:10-01:20', '2027-11-07T01:30-04:00', '2027-11-07T01:10-05:00'],
  ])('daylight saving: %s', (_, range, from, expected) => {
    expect(opening('America/New_York', [range], from)).toBe(expected);
  });

  test('a day starts at 01:00 where the clocks skip midnight', () => {
    const zone = new Zone('America/Santiago');
    const start = zone.startOf('day', Date.parse('2026-09-05T12:00-04:00'), 1);
    expect(zone.format(start)).toBe('2026-09-06T01:00:00.000-03:00');
  });

  test.each(['9:00-21:00', '09:00-09:00', '24:00-06:00', '09:00-24:01', '09:60-10:00', ''])(
    '%j is refused',
    (range) => {
      expect(hoursSchema.safeParse([range]).success).toBe(false);
    },
  );

  test('resend hours that never meet the category’s are refused, unless there are no resends', () => {
    const night = { priority: 'low', hours: ['21:00-09:00'] };
    expect(categorySchema.safeParse(night).error?.issues[0].path).toEqual(['resend', 'hours']);
    expect(categorySchema.safeParse({ ...night, resend: { max: 0 } }).success).toBe(true);
  });
});

describe('forbidden periods', () => {
  // 5 February 2027 is a Friday.
  test.each<[ForbiddenPeriod, string]>([
    [{ weekdays: ['sat', 'sun'] }, '2027-02-08T00:00+08:00'],
    [{ weekdays: ['fri'], hours: ['22:00-07:00'] }, '2027-02-06T07:00+08:00'],
    [{ weekdays: ['sat'], hours: ['22:00-07:00'] }, '2027-02-06T03:00+08:00'],
    [{ dates: ['02-06', '07'] }, '2027-02-08T00:00+08:00'],
    [{ dates: ['03-06'] }, '2027-02-06T03:00+08:00'],
    [{ from: '2027-02-05T00:00:00+08:00', until: '2027-02-13T08:30:00+08:00' }, '2027-02-13T08:30+08:00'],
    [{ from: '2027-02-07T00:00:00+08:00', until: '2027-02-13T08:30:00+08:00' }, '2027-02-06T03:00+08:00'],
  ])('from Saturday at 03:00, %j lets a message go at %s', (period, expected) => {
    expect(opening('Asia/Shanghai', ALL_DAY, '2027-02-06T03:00+08:00', period)).toBe(expected);
  });

  test('that cover all time never open', () => {
    expect(new Calendar(new Zone('UTC'), [ALL_DAY], [{ weekdays: [...WEEKDAYS] }]).nextOpening(1e12)).toBe(Infinity);
  });

  test.each([{}, { from: '2027-02-02T00:00:00Z', until: '2027-02-01T00:00:00Z' }, { dates: ['13-01'] }])(
    '%j is refused',
    (period) => expect(forbiddenPeriodSchema.safeParse(period).success).toBe(false),
  );
});

test('the calendar agrees with reading the wall clock at every step, around changes of the clocks', () => {
  const STEP_MS = 10 * MINUTE_MS;
  const changes = [
    ['America/New_York', '2027-03-14T07:00Z'],
    ['America/New_York', '2027-11-07T06:00Z'],
    ['America/Santiago', '2026-09-06T04:00Z'],
    ['America/Santiago', '2027-04-04T03:00Z'],
    ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ['Asia/Shanghai', '2027-12-31T16:00Z'],
  ].map(([timeZone, instant]) => {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
    const clock = Array.from({ length: 6 * 144 }, (_, step) => {
      const at = Date.parse(instant) - 2 * DAY_MS + step * STEP_MS;
      const [date, time] = format.format(at).split(' ');
      return { at, time, today: new Date(date), yesterday: new Date(Date.parse(date) - DAY_MS) };
    });
    return { zone: new Zone(timeZone), clock };
  });

  const time = fc.nat(143).map((step) => new Date(step * STEP_MS).toISOString().slice(11, 16));
  const range = fc.uniqueArray(time, { minLength: 2, maxLength: 2 }).map((ends) => ends.join('-'));
  const hours = fc.array(range, { minLength: 1, maxLength: 2 });
  const conditions = {
    hours,
    weekdays: fc.subarray([...WEEKDAYS], { minLength: 1, maxLength: 4 }),
    dates: fc.subarray(['03-14', '07', '04', '01-01', '31'], { minLength: 1 }),
    from: fc.nat(60),
    until: fc.integer({ min: 61, max: 120 }),
  };
  const periods = fc.array(fc.record(conditions, { requiredKeys: [] }), { maxLength: 2 });
  const lists = fc.array(hours, { minLength: 1, maxLength: 2 });

  const property = fc.property(fc.nat(5), lists, periods, fc.nat(400), (change, lists, drawn, start) => {
    const { zone, clock } = changes[change];
    const instant = (hour?: number) =>
      hour === undefined ? undefined : new Date(clock[0].at + hour * HOUR_MS).toISOString();
    const periods = drawn.map((period) => ({ ...period, from: instant(period.from), until: instant(period.until) }));

    /** The days on which those of the ranges that hold this moment began. */
    const daysOf = (ranges: string[], { time, today, yesterday }: (typeof clock)[number]) =>
      ranges.flatMap((range) => {
        const [from, until] = range.split('-');
        if (from < until) return time >= from && time < until ? today : [];
        return time >= from ? today : time < until ? yesterday : [];
      });
    const forbids = ({ from, until, hours = ALL_DAY, weekdays, dates }: ForbiddenPeriod, moment: (typeof clock)[0]) =>
      !(from && moment.at < Date.parse(from)) &&
      !(until && moment.at >= Date.parse(until)) &&
      daysOf(hours, moment).some(
        (day) =>
          (weekdays?.includes(WEEKDAYS[day.getUTCDay()]) ?? true) &&
          (dates?.some((date) => day.toISOString().slice(0, 10).endsWith(`-${date}`)) ?? true),
      );
    const expected = clock
      .slice(start)
      .find(
        (moment) =>
          lists.every((list) => daysOf(list, moment).length > 0) && !periods.some((period) => forbids(period, moment)),
      );

    const found = new Calendar(zone, lists, periods).nextOpening(clock[start].at);
    if (expected) expect(found).toBe(expected.at);
    else expect(found).toBeGreaterThan(clock.at(-1)!.at);
  });
  fc.assert(property, { seed: 4, numRuns: 600 });
});

test('an instant is written as Luxon writes it, in any zone and on either side of a change of the clocks', () => {
  const names = ['UTC', 'Europe/London', 'America/St_Johns', 'Asia/Kathmandu', 'Australia/Lord_Howe'];
  const zones = fc.constantFrom(...names.map((name) => new Zone(name)));
  const nearChange = fc.integer({ min: -HOUR_MS, max: HOUR_MS }).map((ms) => Date.parse('2027-04-03T15:00Z') + ms);
  const instants = fc.oneof(nearChange, fc.integer({ min: 1.6e12, max: 2.2e12 }));
  const property = fc.property(zones, instants, (zone, at) => {
    expect(zone.format(at)).toBe(DateTime.fromMillis(at, { zone: IANAZone.create(zone.name) }).toISO());
  });
  fc.assert(property, { seed: 1 });
});
