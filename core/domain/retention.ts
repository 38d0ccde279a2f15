// Which months leave the database. A month is one of UTC, by the time of each message's id.
import { z } from 'zod';
import { firstIdAt } from './message-id';

/** The name of the one retention setting. */
export const RETENTION = 'default';

export const retentionSchema = z.strictObject({
  months: z.int().min(1).max(1200).describe('The whole months that stay in the database, besides this one'),
});

export const monthSchema = z.string().regex(/^2\d{3}-(0[1-9]|1[0-2])$/, 'must be a month such as 2027-01');

/** `clearing` is archived, with its references and campaign rows still being deleted. */
export const ARCHIVE_STATES = ['live', 'clearing', 'archived', 'restoring', 'restored'] as const;
export type ArchiveState = (typeof ARCHIVE_STATES)[number];

export interface Month {
  name: string;
  start: number;
  end: number;
  firstId: string;
  endId: string;
}

/** The month that holds an instant, or one `later` than that. */
export function monthAt(at: number, later = 0): Month {
  const day = new Date(at);
  const startOf = (offset: number): number => Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + offset);
  const [start, end] = [startOf(later), startOf(later + 1)];
  return {
    name: new Date(start).toISOString().slice(0, 7),
    start,
    end,
    firstId: firstIdAt(start),
    endId: firstIdAt(end),
  };
}

export const monthNamed = (name: string): Month => monthAt(Date.parse(name));

interface Settings {
  retention: Map<string, z.output<typeof retentionSchema>>;
}

/** Earlier months are past the retention. While none is set, this comes before every month's name. */
export function firstKeptMonth({ retention }: Settings): string {
  const kept = retention.get(RETENTION);
  return kept ? monthAt(Date.now(), -kept.months).name : '';
}

export const isPastRetention = (month: string, settings: Settings): boolean => month < firstKeptMonth(settings);
