import { z } from 'zod';
import { ALERT_KINDS } from '../../core/domain/alert-rules';
import { instantSchema } from '../../core/domain/instant';
import { readAlerts, readOpenAlerts } from '../../core/store/alerts';
import { route } from '../route';

const alertSchema = z.object({
  id: z.string(),
  kind: z.enum(ALERT_KINDS),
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
    query: z.strictObject({ open: z.stringbool().default(false).describe('Lists only the open ones') }),
    reply: z.object({ items: z.array(alertSchema) }),
    async handle({ core: { slowDb, zone }, query }) {
      const alerts = await (query.open ? readOpenAlerts(slowDb) : readAlerts(slowDb, 200));
      const items = alerts.map(({ openedAt, clearedAt, ...alert }) => ({
        ...alert,
        openedAt: zone.format(openedAt),
        clearedAt: zone.formatIfSet(clearedAt),
      }));
      return { items };
    },
  }),
];
