import { z } from 'zod';
import { nameSchema } from '../../core/domain/names';
import { dataDateSchema } from '../../core/domain/pipelines/data-date';
import { MAX_STEPS, parallelSchema } from '../../core/domain/pipelines/definition';
import { HELD_REASONS } from '../../core/domain/pipelines/feed';
import { RUN_STATUSES, UNIT_STATUSES } from '../../core/domain/pipelines/run';
import { findChanges, sendChanges } from '../../core/services/pipelines/changes';
import {
  approveRun,
  cancelRun,
  findRun,
  positionOf,
  resumeRun,
  skipRunStep,
} from '../../core/services/pipelines/operate';
import { readHeldRows } from '../../core/store/pipelines/feeds';
import { listRuns } from '../../core/store/pipelines/runs';
import { listUnits } from '../../core/store/pipelines/units';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route } from '../route';
import { readRunView, runHeadSchema, runHeadView, runViewSchema, unitView, unitViewSchema } from '../run-view';

const placeCursor = z
  .string()
  .regex(/^\d{1,9}$/, CURSOR_ERROR)
  .default('0');

const ACTIONS = [
  ['cancel', 'Cancel a run, and its running statements', cancelRun],
  ['approve', "Let a run's campaign go, which waits for its row count or its age", approveRun],
] as const;

export const runRoutes = [
  route({
    method: 'GET',
    path: '/v1/runs',
    summary: 'List runs, newest first',
    query: z.strictObject({
      pipeline: nameSchema.optional(),
      status: z.enum(RUN_STATUSES).optional(),
      dataDate: dataDateSchema.optional(),
      limit: limitSchema,
      cursor: z.uuid(CURSOR_ERROR).optional(),
    }),
    reply: pageSchema(runHeadSchema),
    async handle({ core, query: { limit, ...filter } }) {
      const runs = await listRuns(core.slowDb, filter, limit + 1);
      return pageOf(
        runs.map((run) => runHeadView(core.zone, run)),
        limit,
      );
    },
  }),

  route({
    method: 'GET',
    path: '/v1/runs/{id}',
    summary: 'Read a run, with its steps and units',
    reply: runViewSchema,
    handle: ({ core, params: { id = '' } }) => readRunView(core, id),
  }),

  route({
    method: 'GET',
    path: '/v1/runs/{id}/steps/{step}/units',
    summary: "List a step's units",
    query: z.strictObject({ status: z.enum(UNIT_STATUSES).optional(), limit: limitSchema, cursor: placeCursor }),
    reply: pageSchema(unitViewSchema),
    async handle({ core, params: { id = '', step = '' }, query: { status, limit, cursor } }) {
      const position = positionOf(await findRun(core.db, id), step);
      const units = await listUnits(core.slowDb, { run: id, position }, status, Number(cursor), limit + 1);
      return pageOf(
        units.map((unit) => unitView(core.zone, unit)),
        limit,
      );
    },
  }),

  route({
    method: 'POST',
    path: '/v1/runs/{id}/resume',
    summary: 'Go on with a failed run, or run an ended one again from a step',
    body: z
      .strictObject({
        parallel: parallelSchema.optional().describe('For the steps that failed'),
        skip: z.array(nameSchema).max(MAX_STEPS).optional().describe('Steps to pass over'),
        from: nameSchema.optional().describe('Does this step and all that follow it again, finished units too'),
        unknown: z.enum(['rerun', 'done']).optional().describe('What to do with units that may have committed'),
      })
      .prefault({}),
    reply: runViewSchema,
    async handle({ core, client, params: { id = '' }, body }) {
      await resumeRun(core, client, id, body);
      return readRunView(core, id);
    },
  }),

  route({
    method: 'POST',
    path: '/v1/runs/{id}/steps/{step}/skip',
    summary: 'Pass over a step that has failed, is waiting, or has yet to start',
    reply: runViewSchema,
    async handle({ core, client, params: { id = '', step = '' } }) {
      await skipRunStep(core, client, id, step);
      return readRunView(core, id);
    },
  }),

  route({
    method: 'GET',
    path: '/v1/runs/{id}/steps/{step}/changes',
    summary: 'List the rows that a campaign step has held back, since an earlier run had them in another form',
    query: z.strictObject({ limit: limitSchema, cursor: placeCursor }),
    reply: pageSchema(
      z.object({ id: z.string().describe("Its row's number"), key: z.string(), reason: z.enum(HELD_REASONS) }),
    ),
    async handle({ core, params: { id = '', step = '' }, query: { limit, cursor } }) {
      const changes = await findChanges(core, id, step);
      const rows = changes ? await readHeldRows(core.db, changes.feed, Number(cursor), limit + 1) : [];
      return pageOf(
        rows.map(({ row, key, held }) => ({ id: String(row), key, reason: held })),
        limit,
      );
    },
  }),

  route({
    method: 'POST',
    path: '/v1/runs/{id}/steps/{step}/changes/send',
    summary: 'Send the rows that a campaign step has held back',
    reply: z.object({ campaign: z.uuid() }),
    handle: async ({ core, client, params: { id = '', step = '' } }) => ({
      campaign: await sendChanges(core, client, id, step),
    }),
  }),

  ...ACTIONS.map(([action, summary, act]) =>
    route({
      method: 'POST',
      path: `/v1/runs/{id}/${action}`,
      summary,
      reply: runViewSchema,
      async handle({ core, client, params: { id = '' } }) {
        await act(core, client, id);
        return readRunView(core, id);
      },
    }),
  ),
];
