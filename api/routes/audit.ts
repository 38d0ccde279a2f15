import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { periodFields, requireOrder } from '../../core/domain/message-filter';
import { nameSchema, textSchema } from '../../core/domain/names';
import { readAudit } from '../../core/store/audit';
import { limitSchema, pageOf, pageSchema, serialCursorSchema } from '../paging';
import { route } from '../route';

const entrySchema = z.object({
  id: z.string(),
  at: instantSchema,
  actor: z.string().describe("A key's name; `temporal` for a signal sent straight to a workflow; or `system`"),
  action: z.string(),
  subject: z.string(),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
});

export const auditRoutes = [
  route({
    method: 'GET',
    path: '/v1/audit',
    summary: 'List changes of settings and actions of operators, newest first',
    query: z.strictObject({
      actor: nameSchema.optional(),
      action: textSchema(100).optional().describe('Such as `channels.put`, or `channels` for all of that kind'),
      subject: textSchema(255).optional(),
      ...periodFields,
      limit: limitSchema,
      cursor: serialCursorSchema,
    }),
    reply: pageSchema(entrySchema),
    async handle({ core, query: { limit, ...filter } }) {
      requireOrder(filter);
      const entries = await readAudit(core.slowDb, filter, limit + 1);
      return pageOf(
        entries.map((entry) => ({ ...entry, at: core.zone.format(entry.at) })),
        limit,
      );
    },
  }),
];
