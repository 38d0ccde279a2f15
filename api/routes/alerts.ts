import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { readAlerts } from '../../core/store/alerts';
import { route } from '../route';

const alertSchema = z.object({
  id: z.string(),
  kind: z.string(),
  subject: z.string(),
  detail: z.string(),
  openedAt: instantSchema,
  clearedAt: instantSchema.optional(),
});

export const alertRoutes = [
  route({
    method: 'GET',
    path: '/v1/alerts',
    summary: 'List the open alerts, and then the latest that have cleared',
    reply: z.object({ items: z.array(alertSchema) }),
    async handle({ core: { slowDb, zone } }) {
      const items = (await readAlerts(slowDb, 200)).map(({ openedAt, clearedAt, ...alert }) => ({
        ...alert,
        openedAt: zone.format(openedAt),
        clearedAt: clearedAt === null ? undefined : zone.format(clearedAt),
      }));
      return { items };
    },
  }),
];
