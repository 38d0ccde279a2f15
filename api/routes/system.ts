import { z } from 'zod';
import { TEMPORAL_UI_PATH } from '../../core/runtime/settings';
import { readSettingsVersion } from '../../core/store/settings';
import { readTotals } from '../../core/store/tallies';
import { route } from '../route';

export const systemRoutes = [
  route({
    method: 'GET',
    path: '/readyz',
    summary: 'Whether a message can be accepted',
    open: true,
    reply: z.object({ ready: z.literal(true) }),
    async handle({ core }) {
      await readSettingsVersion(core.db);
      return { ready: true as const };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/system',
    summary: 'Where Temporal is, and how far behind',
    reply: z.object({
      temporal: z.object({ address: z.string(), namespace: z.string(), ui: z.string().optional() }),
      workflowBacklog: z.int().describe('Messages whose workflow has not started'),
      timeZone: z.string(),
    }),
    async handle({ core }) {
      const { address, namespace, uiUrl } = core.settings.temporal;
      const { unstarted } = await readTotals(core.db);
      return {
        temporal: { address, namespace, ui: uiUrl && TEMPORAL_UI_PATH },
        workflowBacklog: unstarted,
        timeZone: core.zone.name,
      };
    },
  }),
];
