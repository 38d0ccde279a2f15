import { z } from 'zod';
import { EVENT_TYPES, eventSchema } from '../../core/domain/event';
import { listSchema } from '../../core/domain/message-filter';
import { nameSchema } from '../../core/domain/names';
import { readEvents, requireInLog } from '../../core/services/read-events';
import { readLogEnds } from '../../core/store/event-log';
import { CURSOR_ERROR } from '../paging';
import { route } from '../route';

export const feedRoute = route({
  method: 'GET',
  path: '/v1/events',
  summary: 'Read the events after a cursor, oldest first. None is ever skipped',
  query: z.strictObject({
    cursor: z
      .string()
      .regex(/^(\d{1,15}|latest)$/, `${CURSOR_ERROR}, or "latest"`)
      .optional()
      .describe('Left out, the feed starts at the oldest event that is kept; `latest` starts after the newest'),
    types: listSchema(z.enum(EVENT_TYPES)).optional().describe('With commas between; all when left out'),
    client: nameSchema.optional(),
    limit: z.coerce.number().int().min(1).max(5000).default(500),
  }),
  reply: z.object({
    items: z.array(eventSchema),
    nextCursor: z.string().describe('Keep it once the items are dealt with, and give it as `cursor` next time'),
    more: z.boolean().describe('Ask again at once, even if this page was empty'),
  }),
  async handle({ core, query: { cursor, types = EVENT_TYPES, client, limit } }) {
    if (cursor === 'latest') return { items: [], nextCursor: String((await readLogEnds(core.db)).head), more: false };
    const page = await readEvents(core, { types, client }, Number(cursor ?? 0), limit);
    if (cursor !== undefined) requireInLog('cursor', Number(cursor), page);
    return { items: page.events, nextCursor: String(page.cursor), more: page.cursor < page.head };
  },
});
