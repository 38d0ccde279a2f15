import { z } from 'zod';
import { OverLimit } from '../../core/domain/client';
import { STATUSES } from '../../core/domain/message';
import { newMessageSchema, type NewMessage } from '../../core/domain/new-message';
import { check, checked, Refusal } from '../../core/domain/refusal';
import type { Acceptance } from '../../core/services/accept';
import { cancelAs } from '../../core/services/cancel';
import type { Core } from '../../core/services/core';
import { routesOf } from '../../core/services/dispatch';
import { readMessage } from '../../core/services/read-message';
import { readChannelStates } from '../../core/store/channel-states';
import { messageSchema, messageView, type MessageView } from '../message-view';
import { problemOf, problemSchema } from '../problem';
import { route } from '../route';

const MAX_BATCH = 10_000;

export const acceptedSchema = z.object({ id: z.uuid(), status: z.enum(STATUSES) });
const batchOf = <Item extends z.ZodType>(item: Item): z.ZodObject<{ messages: z.ZodArray<Item> }, z.core.$strict> =>
  z.strictObject({ messages: z.array(item).max(MAX_BATCH) });

function withIdempotencyKey(message: NewMessage, header: string | string[] | undefined): NewMessage {
  if (header === undefined) return message;
  // Node reads a header as Latin-1, and the same key in a body is UTF-8.
  const key = checked(
    newMessageSchema.shape.reference,
    Buffer.from(String(header), 'latin1').toString(),
    'Idempotency-Key',
  );
  if (message.reference && message.reference !== key)
    throw Refusal.of('reference', 'differs from the Idempotency-Key header');
  return { ...message, reference: key };
}

async function viewOf(core: Core, id: string): Promise<MessageView> {
  const [whole, states] = await Promise.all([readMessage(core, id), readChannelStates(core.db)]);
  return messageView(whole, core.rules, routesOf(core.rules, states));
}

export const sendRoute = route({
  method: 'POST',
  path: '/v1/messages',
  summary: 'Send a message',
  headers: { 'Idempotency-Key': 'Another way to give `reference`' },
  body: newMessageSchema,
  bodyLimit: '64KB',
  status: 202,
  reply: acceptedSchema,
  async handle({ intake, client, headers, body }) {
    const [answer] = (await intake.accept(client, [withIdempotencyKey(body, headers['idempotency-key'])])) as [
      Acceptance,
    ];
    if (answer instanceof Refusal) throw answer;
    return { id: answer.id, status: answer.status };
  },
});

export const messageRoutes = [
  sendRoute,

  route({
    method: 'POST',
    path: '/v1/messages/batch',
    summary: 'Send many messages. A bad one stops no other',
    headers: { 'Idempotency-Key': 'Gives each message without a `reference` this key, a colon and its place from 0' },
    body: batchOf(z.unknown()),
    documentedBody: batchOf(newMessageSchema),
    bodyLimit: '32MB',
    status: 202,
    reply: z.object({ results: z.array(z.union([acceptedSchema, z.object({ error: problemSchema })])) }),
    async handle({ intake, client, headers, body }) {
      const key = headers['idempotency-key'];
      const inputs = body.messages.map((item, index) => {
        const input = check(newMessageSchema, item, 'message');
        return input instanceof Refusal || input.reference || !key
          ? input
          : withIdempotencyKey(input, `${String(key)}:${index}`);
      });
      const answers = await intake.accept(
        client,
        inputs.filter((input): input is NewMessage => !(input instanceof Refusal)),
      );
      // With nothing taken, the whole request can be sent again as it is.
      if (answers[0] instanceof OverLimit && answers.every((answer) => answer instanceof OverLimit)) throw answers[0];
      let next = 0;
      const results = inputs.map((input) => {
        const answer = input instanceof Refusal ? input : (answers[next++] as Acceptance);
        return answer instanceof Refusal ? { error: problemOf(answer) } : { id: answer.id, status: answer.status };
      });
      return { results };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/messages/{id}',
    summary: 'Read a message, with its attempts and receipts',
    reply: messageSchema,
    handle: ({ core, params }) => viewOf(core, params.id ?? ''),
  }),

  route({
    method: 'POST',
    path: '/v1/messages/{id}/cancel',
    summary: 'Cancel a message, or the resends of one that is with the carrier',
    reply: messageSchema,
    async handle({ core, client, params }) {
      const { id } = (await readMessage(core, params.id ?? '')).message;
      await core.changeMessages(async (changes) => {
        for (const message of await changes.lock([id])) {
          cancelAs(changes, message, client);
          if (message.status !== 'canceled')
            throw new Refusal('already_ended', `The message is already ${message.status}`);
        }
      });
      return viewOf(core, id);
    },
  }),
];
