import { DIMENSIONS, useFilters, type Body, type Filters } from '../../kit';

export const KEYS = ['to', 'account', 'reference', 'id'] as const;
export const NAMES = [...KEYS, ...DIMENSIONS, 'status', 'reason', 'campaign', 'from', 'until'] as const;

export type MessageFilters = Filters<(typeof NAMES)[number]>;
export type Filter = Omit<Body<'/v1/messages/cancel'>, 'all' | 'dryRun'>;

export const useMessageFilters = (): [MessageFilters, (changes: MessageFilters) => void] => useFilters(NAMES);

/** Anything can be typed into an address. The API checks it, and says what is wrong. */
export const filterOf = ({ id, status, reason, ...rest }: MessageFilters): Filter =>
  ({ ...rest, id: id?.split(','), status: status?.split(','), reason: reason?.split(',') }) as Filter;
