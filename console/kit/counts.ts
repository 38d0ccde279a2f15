import { http, type Body } from './api';

/** The messages that fit a filter and have not ended: what a confirmation says that it touches. */
export const countUnsent = async (filter: Body<'/v1/messages/cancel'>): Promise<number> =>
  (await http.POST('/v1/messages/cancel', { body: { ...filter, dryRun: true } })).data!.count;
