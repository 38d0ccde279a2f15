import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { filterSchema, periodFields, requireOrder } from '../../core/domain/message-filter';
import { isId, timeOfId } from '../../core/domain/message-id';
import { phoneSchema } from '../../core/domain/phone';
import { checked, Refusal } from '../../core/domain/refusal';
import { ARCHIVE_STATES, isPastRetention, monthSchema } from '../../core/domain/retention';
import { readNotices } from '../../core/services/archives/proof';
import { findMonth, requestArchiving, requestErasure, requestRestore } from '../../core/services/archives/requests';
import type { Core } from '../../core/services/core';
import { readArchives, readErasure, type ArchiveRecord } from '../../core/store/archives/records';
import { CSV, sendCsv } from '../csv';
import { PROOF_COLUMNS, proofLines } from '../proof';
import { route } from '../route';

const archiveSchema = z.object({
  month: z.string().describe('In UTC'),
  state: z.enum(ARCHIVE_STATES),
  pastRetention: z.boolean(),
  pending: z.enum(['archive', 'restore']).optional().describe('What has been asked for, and is not done yet'),
  problem: z.string().optional().describe('Why the last request was given up'),
  messages: z.int().optional().describe('In its archive'),
  bytes: z.int().optional(),
  folder: z.string().optional().describe('Within the archive directory'),
  archivedAt: instantSchema.optional(),
  keepUntil: instantSchema.optional().describe('Until when the schedule leaves a restored month alone'),
});
export type ArchiveView = z.output<typeof archiveSchema>;
const archivesSchema = z.object({ items: z.array(archiveSchema) });

const erasureSchema = z.object({
  id: z.uuid(),
  status: z.enum(['pending', 'done']),
  requestedAt: instantSchema,
  doneAt: instantSchema.optional(),
  messages: z.int().optional().describe('Erased from the database'),
  archivedMessages: z.int().optional().describe('Erased from archives'),
  problem: z.string().optional().describe('Why it has to be tried again'),
});
export type ErasureView = z.output<typeof erasureSchema>;

const format = ({ zone }: Core, at: number | null | undefined): string | undefined =>
  at ? zone.format(at) : undefined;

function viewOf(core: Core, record: ArchiveRecord): ArchiveView {
  return {
    month: record.month,
    state: record.state,
    pastRetention: isPastRetention(record.month, core.rules.settings),
    pending: record.wanted ?? undefined,
    problem: record.problem ?? undefined,
    messages: record.messages ?? undefined,
    bytes: record.bytes ?? undefined,
    folder: record.folder ?? undefined,
    archivedAt: format(core, record.archivedAt),
    keepUntil: format(core, record.keepUntil),
  };
}

const readViews = async (core: Core): Promise<ArchiveView[]> =>
  (await readArchives(core.slowDb)).map((record) => viewOf(core, record));

async function readErasureView(core: Core, id: string): Promise<ErasureView> {
  const erasure = isId(id) && (await readErasure(core.db, id));
  if (!erasure) throw new Refusal('not_found', 'There is no erasure with this id');
  return {
    id,
    status: erasure.doneAt ? 'done' : 'pending',
    requestedAt: core.zone.format(timeOfId(id)),
    doneAt: format(core, erasure.doneAt),
    messages: erasure.erased ?? undefined,
    archivedMessages: erasure.erasedFromArchives ?? undefined,
    problem: erasure.problem ?? undefined,
  };
}

const monthOf = (params: Record<string, string>): string => checked(monthSchema, params.month, 'month');

export const archiveRoutes = [
  route({
    method: 'GET',
    path: '/v1/archives',
    summary: 'List the months, in the database and in archives, oldest first',
    reply: archivesSchema,
    handle: async ({ core }) => ({ items: await readViews(core) }),
  }),

  route({
    method: 'POST',
    path: '/v1/archives/run',
    summary: 'Have the months past the retention archived now',
    query: z.strictObject({ month: monthSchema.optional().describe('Only this one, even if it was restored lately') }),
    status: 202,
    reply: archivesSchema,
    async handle({ core, client, query }) {
      const months = await requestArchiving(core, client, query.month);
      return { items: (await readViews(core)).filter(({ month }) => months.includes(month)) };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/archives/{month}',
    summary: 'Read where a month is kept',
    reply: archiveSchema,
    handle: async ({ core, params }) => viewOf(core, await findMonth(core, monthOf(params))),
  }),

  route({
    method: 'POST',
    path: '/v1/archives/{month}/restore',
    summary: 'Have an archived month put back in the database',
    query: z.strictObject({
      keepDays: z.coerce
        .number()
        .int()
        .min(1)
        .max(3650)
        .default(30)
        .describe('For how long the schedule leaves it there'),
    }),
    status: 202,
    reply: archiveSchema,
    async handle({ core, client, params, query }) {
      await requestRestore(core, client, monthOf(params), query.keepDays);
      return viewOf(core, await findMonth(core, monthOf(params)));
    },
  }),

  route({
    method: 'GET',
    path: '/v1/proof',
    summary: "Download a customer's proof of notice, from the database and the archives, as CSV",
    query: z.strictObject({ number: phoneSchema.optional(), account: filterSchema.shape.account, ...periodFields }),
    produces: CSV,
    async handle({ core, query, response }) {
      if (!query.number && !query.account) throw Refusal.of('number', 'or account is required');
      requireOrder(query);
      const notices = await readNotices(core, query);
      await sendCsv(
        response,
        'proof.csv',
        PROOF_COLUMNS,
        notices.flatMap((whole) => proofLines(whole, core.zone)),
      );
    },
  }),

  route({
    method: 'POST',
    path: '/v1/erasures',
    summary: 'Cancel what waits for a number, and have its personal data erased everywhere. It cannot be undone',
    // Ignoring a `?dryRun=true` would do what the caller meant to prevent.
    query: z.strictObject({}),
    // In the body, which no proxy logs.
    body: z.strictObject({ number: phoneSchema }),
    status: 202,
    reply: erasureSchema,
    handle: async ({ core, client, body }) => readErasureView(core, await requestErasure(core, client, body.number)),
  }),

  route({
    method: 'GET',
    path: '/v1/erasures/{id}',
    summary: 'Read how far an erasure has come',
    reply: erasureSchema,
    handle: ({ core, params }) => readErasureView(core, params.id ?? ''),
  }),
];
