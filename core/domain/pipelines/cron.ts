import { z } from 'zod';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const WEEKDAYS = 'sun mon tue wed thu fri sat'.split(' ');

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const FIELDS: { name: string; least: number; most: number; words: string[] }[] = [
  { name: 'second', least: 0, most: 59, words: [] },
  { name: 'minute', least: 0, most: 59, words: [] },
  { name: 'hour', least: 0, most: 23, words: [] },
  { name: 'day of the month', least: 1, most: 31, words: [] },
  { name: 'month', least: 1, most: 12, words: MONTHS },
  { name: 'day of the week', least: 0, most: 7, words: WEEKDAYS },
];

/** Empty if the field is not well formed. */
function valuesOf(text: string, { least, most, words }: (typeof FIELDS)[number]): number[] {
  const valueOf = (word: string): number =>
    words.includes(word) ? words.indexOf(word) + least : /^\d+$/.test(word) ? Number(word) : NaN;
  const values: number[] = [];
  for (const part of text.split(',')) {
    const [whole, from, to, step] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/([1-9]\d?))?$/.exec(part) ?? [];
    const first = from ? valueOf(from) : least;
    const last = to ? valueOf(to) : from && !step ? first : most;
    if (!whole || !(least <= first && first <= last && last <= most)) return [];
    for (let value = first; value <= last; value += Number(step ?? 1)) values.push(value);
  }
  return values;
}

function fieldsOf(cron: string): string[] {
  const fields = cron.trim().toLowerCase().split(/\s+/);
  return fields.length === 5 ? ['0', ...fields] : fields;
}

/** Checked here because Temporal, which keeps the time, sees the expression only after it has been saved. */
export const cronSchema = z
  .string()
  .max(200, { abort: true })
  .superRefine((cron, context) => {
    const fields = fieldsOf(cron);
    if (fields.length !== FIELDS.length) return context.addIssue('must have five fields, such as "30 2 * * *"');
    const values = FIELDS.map((field, index) => valuesOf(fields[index] ?? '', field));
    const bad = FIELDS.find((_, index) => values[index]?.length === 0);
    if (bad) return context.addIssue(`has a bad ${bad.name}, which goes from ${bad.least} to ${bad.most}`);
    const [days = [], months = []] = values.slice(3);
    if (months.every((month) => Math.min(...days) > (LONGEST_MONTHS[month - 1] ?? 0)))
      context.addIssue('names a day that never comes');
    // Cron runs on either of the two days, and Temporal only on both.
    if (fields[3] !== '*' && fields[5] !== '*')
      context.addIssue('must not name both a day of the month and of the week');
  });

/** Temporal takes seconds only together with a year. */
export const temporalCron = (cron: string): string => [...fieldsOf(cron), '*'].join(' ');
