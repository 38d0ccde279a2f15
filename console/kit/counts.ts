import { http, type Body, type Query } from './api';

/** The messages that fit a filter and have not ended: what a confirmation says that it touches. */
export const countUnsent = async (filter: Body<'/v1/messages/cancel'>): Promise<number> =>
  (await http.POST('/v1/messages/cancel', { body: { ...filter, dryRun: true } })).data!.count;

/** The same from the roll-ups, which is quick for any number: those that fit any of these filters. */
export async function countUnfinished(...filters: Query<'/v1/stats'>[]): Promise<number> {
  const replies = await Promise.all(filters.map((query) => http.GET('/v1/stats', { params: { query } })));
  return replies.reduce((sum, { data }) => {
    const { scheduled = 0, queued = 0, sent = 0 } = data?.byStatus ?? {};
    return sum + scheduled + queued + sent;
  }, 0);
}
