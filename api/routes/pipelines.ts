// The ways to start a run. A pipeline's definition is a setting.
import { z } from 'zod';
import { dataDateSchema } from '../../core/domain/pipelines/data-date';
import { checkSteps, taskFields } from '../../core/domain/pipelines/definition';
import { runParamsSchema } from '../../core/domain/pipelines/job';
import {
  changeRuns,
  pipelineOf,
  startBackfill,
  startByHand,
  startOneOff,
  startOnEvent,
} from '../../core/services/pipelines/start-runs';
import { instantSchema } from '../../core/domain/instant';
import { audit } from '../../core/store/audit';
import { forgetPipelineParams, readPipelineParams } from '../../core/store/pipelines/runs';
import { readSchedules } from '../../core/store/pipelines/schedules';
import { route } from '../route';

const params = runParamsSchema.default({}).describe("Override the pipeline's, for this run");
const rerun = z.boolean().default(false).describe('Runs a data date that has run before');

const startedSchema = z.object({
  id: z.uuid(),
  pipeline: z.string(),
  dataDate: z.iso.date(),
  created: z.boolean().describe('False if the data date had this run already'),
});
const allStartedSchema = z.object({ items: z.array(startedSchema) });

export const pipelineRoutes = [
  route({
    method: 'POST',
    path: '/v1/pipelines/{name}/runs',
    summary: 'Run a pipeline for a data date',
    body: z
      .strictObject({
        dataDate: dataDateSchema.optional().describe("By default what the pipeline's schedule gives now"),
        params,
        rerun,
      })
      .prefault({}),
    status: 202,
    reply: startedSchema,
    handle: ({ core, client, params: { name = '' }, body }) => startByHand(core, client, name, body),
  }),

  route({
    method: 'POST',
    path: '/v1/pipelines/{name}/backfill',
    summary: 'Run a pipeline for each data date of a range, oldest first',
    body: z.strictObject({
      from: dataDateSchema,
      to: dataDateSchema,
      every: z.enum(['day', 'month']).optional().describe("By default as the pipeline's schedule, or else each day"),
      params,
      rerun,
    }),
    status: 202,
    reply: allStartedSchema,
    handle: async ({ core, client, params: { name = '' }, body }) => ({
      items: await startBackfill(core, client, name, body),
    }),
  }),

  route({
    method: 'POST',
    path: '/v1/pipeline-events/{name}',
    summary: 'Run the pipelines that listen for an event. Repeating it starts nothing more',
    body: z.strictObject({ dataDate: dataDateSchema, params }),
    status: 202,
    reply: allStartedSchema,
    handle: async ({ core, client, caller, params: { name = '' }, body }) => ({
      items: await startOnEvent(core, client, name, body, caller?.role === 'client'),
    }),
  }),

  route({
    method: 'POST',
    path: '/v1/runs',
    summary: 'Run a one-off list of steps',
    body: z
      .strictObject({ ...taskFields, dataDate: dataDateSchema.optional().describe('Today when left out') })
      .superRefine(checkSteps),
    status: 202,
    reply: z.object({ id: z.uuid() }),
    handle: async ({ core, client, body }) => ({ id: await startOneOff(core, client, body) }),
  }),

  route({
    method: 'GET',
    path: '/v1/pipelines/{name}/state',
    summary: "Read a pipeline's parameters as its jobs have left them, and its next time",
    reply: z.object({ params: z.record(z.string(), z.unknown()), nextAt: instantSchema.optional() }),
    async handle({ core, params: { name = '' } }) {
      await core.cache.refresh();
      const inForce = await readPipelineParams(core.db, name, pipelineOf(core, name).params);
      const nextAt = (await readSchedules(core.db)).find(({ pipeline }) => pipeline === name)?.nextAt;
      return { params: inForce, nextAt: core.zone.formatIfSet(nextAt) };
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/pipelines/{name}/state',
    summary: "Forget what jobs have set, so that the definition's parameters hold again",
    handle: ({ core, client, params: { name = '' } }) =>
      changeRuns(core, async (tx) => {
        const before = await readPipelineParams(tx, name, pipelineOf(core, name).params);
        forgetPipelineParams(tx, name);
        audit(tx, { actor: client, action: 'pipelines.reset', subject: name, before });
      }),
  }),
];
