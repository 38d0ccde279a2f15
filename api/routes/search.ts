import { z } from 'zod';
import { CANCEL, DROP, RELEASE, retry, type BulkAction } from '../../core/domain/bulk-actions';
import { deliveredAt } from '../../core/domain/message';
import { filterSchema, requireOrder, type MessageFilter } from '../../core/domain/message-filter';
import { timeOfId } from '../../core/domain/message-id';
import { parsePhone } from '../../core/domain/phone';
import { Refusal } from '../../core/domain/refusal';
import { RELEASE_RESTORED } from '../../core/domain/restore';
import { tallyOf } from '../../core/domain/tally';
import { maskNumbers } from '../../core/runtime/log';
import { actOnMatches, countFollowedUp, countMatches } from '../../core/services/bulk';
import { findUnreleased, type UnreleasedRecipient } from '../../core/services/campaigns/unreleased';
import type { Core } from '../../core/services/core';
import { routesOf } from '../../core/services/dispatch';
import { readChannelStates } from '../../core/store/channel-states';
import { readWholeMessages } from '../../core/store/messages';
import { findIds } from '../../core/store/search';
import { unreleasedSchema } from '../campaign-view';
import { CSV, sendCsv } from '../csv';
import { messageSchema, messageView } from '../message-view';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route, type Route } from '../route';

/** A query string turns + into a space, so " 13125550123" can be in Chicago or in China. Both are looked for. */
const queriedNumberSchema = z
  .string()
  .max(40, { abort: true })
  .transform((written) => [written, written.replace(/^ /, '+')].flatMap((one) => parsePhone(one) ?? []))
  .refine((numbers) => numbers.length > 0, 'must be a whole mobile number');

const querySchema = filterSchema.extend({ to: queriedNumberSchema.optional() });

const EXPORT_PAGE = 500;
const EXPORT_COLUMNS = [
  'id',
  'createdAt',
  'to',
  'account',
  'reference',
  'client',
  'category',
  'campaign',
  'carrier',
  'channel',
  'status',
  'reason',
  'cause',
  'attempts',
  'parts',
  'deliveredAt',
  'text',
] as const;

async function* exportRows(
  core: Core,
  filter: MessageFilter,
): AsyncGenerator<Partial<Record<(typeof EXPORT_COLUMNS)[number], unknown>>> {
  const { zone } = core;
  for await (const rows of findUnreleased(core, filter)) yield* rows;
  for await (const ids of findIds(core.slowDb, filter, EXPORT_PAGE)) {
    for (const { message, content } of await readWholeMessages(core.db, ids)) {
      const { channel, cause, parts } = tallyOf(message, zone);
      yield {
        ...message,
        ...content,
        createdAt: zone.format(timeOfId(message.id)),
        channel,
        cause,
        attempts: message.progress.attempts.length,
        parts,
        deliveredAt: zone.formatIfSet(deliveredAt(message)),
      };
    }
  }
}

const bulkSchema = filterSchema.extend({
  all: z.boolean().optional().describe('Must be true when no filter field is given'),
  dryRun: z.boolean().default(false).describe('Only counts'),
});

/** The audit log gets no whole number. */
function auditedRequest({ zone }: Core, { to, from, until, ...rest }: MessageFilter): object {
  return { ...rest, to: to?.map(maskNumbers).join(), from: zone.formatIfSet(from), until: zone.formatIfSet(until) };
}

function bulkRoute<Body extends z.ZodType<z.output<typeof bulkSchema>>>(
  name: string,
  summary: string,
  body: Body,
  actionOf: (body: z.output<Body>) => BulkAction,
): Route {
  return route({
    method: 'POST',
    path: `/v1/messages/${name}`,
    summary,
    // Ignoring a `?dryRun=true` or a `?category=` would do what the caller meant to prevent.
    query: z.strictObject({}),
    body,
    reply: z.object({
      count: z.int().describe('The messages that were changed, or would be'),
      followedUp: z
        .int()
        .optional()
        .describe('Of a retry: those left out because a follow-up has given their rows a second try'),
      dryRun: z.boolean(),
    }),
    async handle({ core, client, body }) {
      const { dryRun, ...filter }: z.output<typeof bulkSchema> = body;
      if (!filter.all && !Object.keys(filter).some((field) => field in filterSchema.shape)) {
        throw Refusal.of('all', 'must be true when no filter is given');
      }
      requireOrder(filter);
      const action = actionOf(body);
      const count = dryRun
        ? await countMatches(core, action, filter)
        : await actOnMatches(core, client, action, filter, auditedRequest(core, filter));
      return { count, followedUp: await countFollowedUp(core, action, filter), dryRun };
    },
  });
}

export const searchRoutes = [
  route({
    method: 'GET',
    path: '/v1/messages',
    summary: 'Search messages, newest first',
    query: querySchema.extend({ limit: limitSchema, cursor: z.uuid(CURSOR_ERROR).toLowerCase().optional() }),
    reply: pageSchema(messageSchema).and(
      z.object({
        unreleased: z
          .array(unreleasedSchema)
          .optional()
          .describe('On the first page: up to `limit` recipients of campaigns that are not messages yet'),
      }),
    ),
    async handle({ core, query: { limit, cursor, ...filter } }) {
      requireOrder(filter);
      // Read first, so that one that is released meanwhile is found twice rather than never.
      const waiting: UnreleasedRecipient[] = [];
      if (!cursor) for await (const rows of findUnreleased(core, filter)) if (waiting.push(...rows) >= limit) break;
      const ids: string[] = [];
      for await (const found of findIds(core.slowDb, filter, limit + 1, cursor)) if (ids.push(...found) > limit) break;
      const [wholes, states] = await Promise.all([
        readWholeMessages(core.db, ids.slice(0, limit + 1)),
        readChannelStates(core.db),
      ]);
      const routes = routesOf(core.rules, states);
      const views = wholes.map((whole) => messageView(whole, core.rules, routes));
      return { ...pageOf(views, limit), unreleased: waiting.length > 0 ? waiting.slice(0, limit) : undefined };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/messages/export',
    summary: 'Download all that a search finds, as CSV',
    query: querySchema,
    produces: CSV,
    handle({ core, query, response }) {
      requireOrder(query);
      return sendCsv(response, 'messages.csv', EXPORT_COLUMNS, exportRows(core, query));
    },
  }),

  bulkRoute('cancel', 'Cancel the messages that fit a filter and have not ended', bulkSchema, () => CANCEL),
  bulkRoute(
    'retry',
    'Send the failed messages that fit a filter again',
    bulkSchema.extend({ includeUnconfirmed: z.boolean().optional().describe('Also those that may have arrived') }),
    ({ includeUnconfirmed, reason }) => retry(includeUnconfirmed ?? reason?.includes('unconfirmed') ?? false),
  ),
  bulkRoute(
    'release',
    'Let resends go that are held because receipts are broken; with the reason `restored`, what a restore has held',
    bulkSchema,
    ({ reason }) => (reason?.includes('restored') ? RELEASE_RESTORED : RELEASE),
  ),
  bulkRoute('drop', 'Give up resends that are held because receipts are broken', bulkSchema, () => DROP),
];
