import { z } from 'zod';
import { CARRIERS, textSchema } from '../../core/domain/names';
import { phoneSchema } from '../../core/domain/phone';
import { checked } from '../../core/domain/refusal';
import { liftBar, putNumber } from '../../core/services/change-numbers';
import type { Core } from '../../core/services/core';
import { auditAlone } from '../../core/store/audit';
import { previewReview, reviewNumbers, startOfView } from '../../core/services/review-numbers';
import { NUMBER_LISTS, readNumber, readNumbers } from '../../core/store/number-records';
import { numberSchema, viewNumber, type NumberView } from '../number-view';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route } from '../route';
import { dryRun, numberFileRoutes, waiting } from './number-files';

const path = '/v1/numbers/{number}';

export const numberOf = (params: Record<string, string>): string => checked(phoneSchema, params.number, 'number');

async function readView(core: Core, number: string): Promise<NumberView> {
  return viewNumber(await readNumber(core.db, number, startOfView(core.zone)), core.rules);
}

export const numberRoutes = [
  // Ahead of /v1/numbers/{number}, which would take their last word for a number.
  ...numberFileRoutes,

  route({
    method: 'POST',
    path: '/v1/numbers/review',
    summary: 'Run the monthly review now, and wait for it',
    query: z.strictObject({ dryRun }),
    reply: z.object({ reviewed: z.int(), barred: z.int(), waiting }),
    async handle({ core, client, query }) {
      if (query.dryRun) return previewReview(core);
      const after = await reviewNumbers(core, client);
      await auditAlone(core.db, { actor: client, action: 'numbers.review', subject: 'all', after });
      return after;
    },
  }),

  route({
    method: 'GET',
    path: '/v1/numbers',
    summary: 'List the numbers of which something is known, in order',
    query: z.strictObject({
      list: z.enum(NUMBER_LISTS).default('all'),
      limit: limitSchema,
      cursor: z
        .string()
        .regex(/^\d{1,20}$/, CURSOR_ERROR)
        .optional(),
    }),
    reply: pageSchema(numberSchema),
    async handle({ core, query: { list, limit, cursor = '' } }) {
      const records = await readNumbers(core.slowDb, list, startOfView(core.zone), `+${cursor}`, limit + 1);
      // A plus in a query would be read as a space.
      const { items, nextCursor } = pageOf(
        records.map((record) => ({ ...record, id: record.number.slice(1) })),
        limit,
      );
      return { items: items.map((record) => viewNumber(record, core.rules)), nextCursor };
    },
  }),

  route({
    method: 'GET',
    path,
    summary: "Read a number's carrier, block, bar and failures",
    reply: numberSchema,
    handle: ({ core, params }) => readView(core, numberOf(params)),
  }),

  route({
    method: 'PUT',
    path,
    summary: "Set a number's carrier, block and note",
    body: z.strictObject({
      carrier: z.enum(CARRIERS).nullish().describe('Overrides the prefix, for a ported number'),
      blocked: z.boolean().optional().describe('Stops even legally required notices. Kept when left out'),
      note: textSchema(500).nullish(),
    }),
    reply: numberSchema,
    async handle({ core, client, params, body }) {
      await putNumber(core, client, numberOf(params), body);
      return readView(core, numberOf(params));
    },
  }),

  route({
    method: 'DELETE',
    path,
    summary: "Remove a number's carrier, block and note. Its bar and failures stay",
    handle: ({ core, client, params }) => putNumber(core, client, numberOf(params), { blocked: false }),
  }),

  route({
    method: 'POST',
    path: `${path}/lift`,
    summary: 'Lift a bar. Only new failures count towards another',
    reply: numberSchema,
    async handle({ core, client, params }) {
      await liftBar(core, client, numberOf(params));
      return readView(core, numberOf(params));
    },
  }),
];
