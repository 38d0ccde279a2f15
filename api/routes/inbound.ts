import { z } from 'zod';
import { senderOf } from '../../core/domain/inbound/joining';
import { INBOUND_OUTCOMES, type InboundMessage } from '../../core/domain/inbound/message';
import { instantSchema } from '../../core/domain/instant';
import { STATUSES } from '../../core/domain/message';
import { periodFields, requireOrder } from '../../core/domain/message-filter';
import { isId, timeOfId } from '../../core/domain/message-id';
import { textSchema } from '../../core/domain/names';
import { Refusal } from '../../core/domain/refusal';
import type { Core } from '../../core/services/core';
import { inboundWorkflowId } from '../../core/services/inbound/receive';
import { readInbound, searchInbound } from '../../core/store/inbound';
import { readWholeMessages } from '../../core/store/messages';
import { findIds } from '../../core/store/search';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route } from '../route';

const inboundSchema = z.object({
  id: z.uuid(),
  at: instantSchema,
  channel: z.string(),
  from: z.string(),
  to: z.string(),
  text: z.string(),
  incomplete: z.boolean().describe('Some of its parts never came. Each gap is marked with …'),
  keyword: z
    .string()
    .nullable()
    .describe(
      'The rule that it matched; `_stop` and `_start` are built in, and `_doubted` is an opt-in that was not obeyed',
    ),
  outcome: z.enum(INBOUND_OUTCOMES).nullable().describe('Null until it is answered'),
  error: z.string().nullable().describe('Why it got the fallback, or could not be answered'),
  answeredAt: instantSchema.nullable(),
  reply: z.object({ id: z.uuid(), text: z.string(), status: z.enum(STATUSES) }).nullable(),
  workflowId: z.string(),
});
export type InboundView = z.output<typeof inboundSchema>;

async function viewsOf({ db, zone }: Core, messages: InboundMessage[]): Promise<InboundView[]> {
  const sent = await readWholeMessages(
    db,
    messages.flatMap(({ reply }) => reply ?? []),
  );
  const replies = new Map(sent.map(({ message: { id, status }, content: { text } }) => [id, { id, text, status }]));
  return messages.map(({ deadline: _deadline, heldUntil: _heldUntil, answeredAt, reply, ...rest }) => ({
    ...rest,
    at: zone.format(timeOfId(rest.id)),
    answeredAt: answeredAt === null ? null : zone.format(answeredAt),
    reply: replies.get(reply ?? '') ?? null,
    workflowId: inboundWorkflowId(rest.id),
  }));
}

async function findInbound({ db }: Core, id: string): Promise<InboundMessage> {
  const message = isId(id) && (await readInbound(db, id));
  if (!message) throw new Refusal('not_found', 'There is no such inbound message');
  return message;
}

const lineSchema = z.discriminatedUnion('direction', [
  inboundSchema.extend({ direction: z.literal('in') }),
  z.object({
    direction: z.literal('out'),
    id: z.uuid(),
    at: instantSchema,
    text: z.string(),
    category: z.string(),
    status: z.enum(STATUSES),
  }),
]);

/** At least the newest `count`, newest first. Both kinds of id begin with their time. */
async function readLines(
  core: Core,
  number: string,
  count: number,
  cursor?: string,
): Promise<z.output<typeof lineSchema>[]> {
  const texts = await viewsOf(core, await searchInbound(core.slowDb, { number, cursor }, count));
  const ids: string[] = [];
  for await (const found of findIds(core.slowDb, { to: [number] }, count, cursor))
    if (ids.push(...found) >= count) break;
  const sent = (await readWholeMessages(core.db, ids)).map(
    ({ message: { id, category, status }, content: { text } }) => ({
      direction: 'out' as const,
      id,
      at: core.zone.format(timeOfId(id)),
      text,
      category,
      status,
    }),
  );
  return [...texts.map((text) => ({ ...text, direction: 'in' as const })), ...sent].sort((a, b) =>
    a.id < b.id ? 1 : -1,
  );
}

export const inboundRoutes = [
  route({
    method: 'GET',
    path: '/v1/inbound',
    summary: 'List texts from handsets with their replies, newest first',
    query: z.strictObject({
      number: textSchema(40).overwrite(senderOf).optional().describe('The sender'),
      keyword: textSchema(64).optional(),
      outcome: z.enum(INBOUND_OUTCOMES).optional(),
      latest: z.stringbool().optional().describe("Only each number's latest text"),
      ...periodFields,
      limit: limitSchema,
      cursor: z.uuid(CURSOR_ERROR).optional(),
    }),
    reply: pageSchema(inboundSchema),
    async handle({ core, query: { limit, ...filter } }) {
      requireOrder(filter);
      return pageOf(await viewsOf(core, await searchInbound(core.slowDb, filter, limit + 1)), limit);
    },
  }),

  route({
    method: 'GET',
    path: '/v1/inbound/{id}',
    summary: 'Read a text from a handset, with its reply',
    reply: inboundSchema,
    handle: async ({ core, params: { id = '' } }) =>
      (await viewsOf(core, [await findInbound(core, id)]))[0] as InboundView,
  }),

  route({
    method: 'GET',
    path: '/v1/inbound/{id}/conversation',
    summary: "List all that a text's sender has sent and been sent, newest first",
    query: z.strictObject({ limit: limitSchema, cursor: z.uuid(CURSOR_ERROR).toLowerCase().optional() }),
    reply: pageSchema(lineSchema).and(z.object({ number: z.string() })),
    async handle({ core, params: { id = '' }, query: { limit, cursor } }) {
      const { from: number } = await findInbound(core, id);
      return { number, ...pageOf(await readLines(core, number, limit + 1, cursor), limit) };
    },
  }),
];
