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
  keyword: z.string().nullable().describe('The rule that it matched; `_stop` and `_start` are built in'),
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

export const inboundRoutes = [
  route({
    method: 'GET',
    path: '/v1/inbound',
    summary: 'List texts from handsets with their replies, newest first',
    query: z.strictObject({
      number: textSchema(40).overwrite(senderOf).optional().describe('The sender'),
      keyword: textSchema(64).optional(),
      outcome: z.enum(INBOUND_OUTCOMES).optional(),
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
    async handle({ core, params: { id = '' } }) {
      const message = isId(id) ? await readInbound(core.db, id) : undefined;
      const [view] = await viewsOf(core, message ? [message] : []);
      if (!view) throw new Refusal('not_found', 'There is no such inbound message');
      return view;
    },
  }),
];
