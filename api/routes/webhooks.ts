// A webhook itself is a setting, so settings.ts has the routes that make and remove one.
import { z } from 'zod';
import { durationMs, durationSchema } from '../../core/domain/duration';
import { instantSchema } from '../../core/domain/instant';
import type { Core } from '../../core/services/core';
import { findWebhookState, replay, rotateSecret } from '../../core/services/webhooks/manage';
import { DELIVERY_OUTCOMES, readDeliveries, readWebhookStates } from '../../core/store/webhooks';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route } from '../route';

const positionSchema = z.string().regex(/^\d{1,15}$/, 'must be the id of an event, or a cursor');

export const webhookStatusSchema = z.object({
  cursor: positionSchema.describe('Nothing up to this position is left to deliver'),
  behind: z.int().describe('Later events in the log, whether or not they are for this webhook'),
  failures: z.int().describe('In a row'),
  failingSince: instantSchema.optional(),
  retryAt: instantSchema.optional(),
  lastError: z.string().optional(),
});

export async function readWebhookStatuses({
  db,
  zone,
}: Core): Promise<Map<string, z.output<typeof webhookStatusSchema>>> {
  return new Map(
    (await readWebhookStates(db)).map(({ name, cursor, head, failures, failingSince, retryAt, lastError }) => [
      name,
      {
        cursor: String(cursor),
        behind: head - cursor,
        failures,
        failingSince: zone.formatIfSet(failingSince),
        retryAt: zone.formatIfSet(retryAt),
        lastError: lastError ?? undefined,
      },
    ]),
  );
}

export const secretSchema = z.object({ secret: z.string().describe('Signs the deliveries') });

export const readSecret = async (core: Core, name: string): Promise<z.output<typeof secretSchema>> => ({
  secret: core.vault.open((await findWebhookState(core, name)).sealedSecret),
});

const deliverySchema = z.object({
  id: z.string(),
  at: instantSchema,
  outcome: z.enum(DELIVERY_OUTCOMES),
  webhookId: z.string().optional().describe('Its `webhook-id` header'),
  first: positionSchema.describe('The id of its first event'),
  last: positionSchema,
  events: z.int().optional(),
  status: z.int().optional().describe("Of the receiver's reply"),
  error: z.string().optional(),
  durationMs: z.int().optional(),
});

export const webhookRoutes = [
  route({
    method: 'GET',
    path: '/v1/webhooks/{name}/deliveries',
    summary: "Read a webhook's delivery log, newest first",
    query: z.strictObject({
      outcome: z.enum(DELIVERY_OUTCOMES).optional(),
      limit: limitSchema,
      cursor: z
        .string()
        .regex(/^\d{1,15}$/, CURSOR_ERROR)
        .optional(),
    }),
    reply: pageSchema(deliverySchema),
    async handle({ core, params: { name = '' }, query }) {
      await findWebhookState(core, name);
      const found = await readDeliveries(core.slowDb, name, { ...query, limit: query.limit + 1 });
      return pageOf(
        found.map((one) => ({
          ...one,
          at: core.zone.format(one.at),
          first: String(one.first),
          last: String(one.last),
        })),
        query.limit,
      );
    },
  }),

  route({
    method: 'POST',
    path: '/v1/webhooks/{name}/replay',
    summary: 'Deliver again from an instant or a position on. With neither, retry now',
    body: z
      .strictObject({
        from: instantSchema.transform(Date.parse).optional(),
        after: positionSchema.transform(Number).optional().describe('A later position than the cursor skips events'),
      })
      .refine(({ from, after }) => from === undefined || after === undefined, {
        path: ['after'],
        error: 'cannot go with from',
      })
      .prefault({}),
    reply: z.object({ cursor: positionSchema }),
    handle: async ({ core, client, params: { name = '' }, body }) => ({
      cursor: String(await replay(core, client, name, body)),
    }),
  }),

  route({
    method: 'POST',
    path: '/v1/webhooks/{name}/rotate',
    summary: 'Give a webhook a new secret',
    body: z
      .strictObject({ overlap: durationSchema.default('24h').describe('How long the old secret signs too') })
      .prefault({}),
    reply: secretSchema,
    handle: async ({ core, client, params: { name = '' }, body }) => ({
      secret: await rotateSecret(core, client, name, durationMs(body.overlap)),
    }),
  }),
];
