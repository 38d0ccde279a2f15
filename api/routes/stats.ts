import { z } from 'zod';
import { STATUSES } from '../../core/domain/message';
import { readTotals } from '../../core/store/tallies';
import { route } from '../route';

export const statsRoutes = [
  route({
    method: 'GET',
    path: '/v1/stats',
    summary: 'Count messages by status',
    reply: z.object({ byStatus: z.record(z.enum(STATUSES), z.int()) }),
    handle: async ({ core }) => ({ byStatus: (await readTotals(core.db)).byStatus }),
  }),
];
