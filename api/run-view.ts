import { z } from 'zod';
import { instantSchema } from '../core/domain/instant';
import { parallelOf, WORK, type Step } from '../core/domain/pipelines/definition';
import { RUN_STATUSES, STEP_STATUSES, TRIGGERS, UNIT_STATUSES, type FeedReport } from '../core/domain/pipelines/run';
import type { Zone } from '../core/domain/zone';
import type { Core } from '../core/services/core';
import { findRun } from '../core/services/pipelines/operate';
import { workflowIdOfRun } from '../core/services/pipelines/advance';
import type { RunHead } from '../core/store/pipelines/runs';
import { readSteps } from '../core/store/pipelines/steps';
import { countUnits, readNotableUnits, type UnitRecord } from '../core/store/pipelines/units';

const UNITS_SHOWN = 100;

const timesSchema = z.object({
  startedAt: instantSchema.optional(),
  endedAt: instantSchema.optional(),
  durationMs: z.int().optional().describe('So far, until it ends'),
});

export const unitViewSchema = z.object({
  id: z.string().describe('Its place in the step, from 1'),
  row: z.record(z.string(), z.unknown()).describe('Its row of the forEach query'),
  status: z.enum(UNIT_STATUSES).describe('`unknown`: it may have committed, and an operator must say'),
  attempts: z.int(),
  code: z.int().optional(),
  message: z.string().optional(),
  ...timesSchema.shape,
});

const stepViewSchema = z.object({
  name: z.string(),
  stage: z.int(),
  serial: z.boolean(),
  kind: z.enum(WORK).optional(),
  status: z.enum(STEP_STATUSES),
  message: z.string().optional(),
  ...timesSchema.shape,
  parallel: z.int().optional(),
  byStatus: z.partialRecord(z.enum(UNIT_STATUSES), z.int()).describe('Counts of its units'),
  units: z.array(unitViewSchema).describe(`At most ${UNITS_SHOWN}, those in trouble or at work first`),
  campaign: z.uuid().optional(),
  report: z
    .object({
      rows: z.int(),
      fresh: z.int(),
      rejected: z.int(),
      unchanged: z.int(),
      changed: z.int(),
      canceled: z.int(),
      forgotten: z.int().describe('Held back, since an earlier run is too old to compare with'),
      changesCampaign: z.uuid().optional().describe('A draft of the rows that are held back'),
    })
    .optional()
    .describe("What became of a campaign step's rows"),
});

export const runHeadSchema = z.object({
  id: z.uuid(),
  pipeline: z.string().optional().describe('A one-off list of steps has none'),
  dataDate: z.iso.date(),
  trigger: z.enum(TRIGGERS),
  status: z.enum(RUN_STATUSES),
  reason: z.string().optional(),
  dueAt: instantSchema,
  ...timesSchema.shape,
  workflowId: z.string().optional(),
});

export const runViewSchema = runHeadSchema.extend({
  params: z.record(z.string(), z.unknown()).optional(),
  steps: z.array(stepViewSchema),
});
export type RunView = z.output<typeof runViewSchema>;
export type RunHeadView = z.output<typeof runHeadSchema>;

function timesOf(
  zone: Zone,
  { startedAt, endedAt }: Pick<RunHead, 'startedAt' | 'endedAt'>,
): z.output<typeof timesSchema> {
  const durationMs = startedAt === null ? undefined : Math.max(0, (endedAt ?? Date.now()) - startedAt);
  return { startedAt: zone.formatIfSet(startedAt), endedAt: zone.formatIfSet(endedAt), durationMs };
}

export function unitView(zone: Zone, record: UnitRecord): z.output<typeof unitViewSchema> {
  const { unit, row, status, attempts, code, message } = record;
  return {
    id: String(unit),
    row,
    status,
    attempts,
    code: code ?? undefined,
    message: message ?? undefined,
    ...timesOf(zone, record),
  };
}

export function runHeadView(zone: Zone, run: RunHead): RunHeadView {
  const { id, pipeline, dataDate, trigger, status, reason } = run;
  return {
    id,
    pipeline: pipeline ?? undefined,
    dataDate,
    trigger,
    status: run.waitsFor ? 'waiting' : status,
    reason: run.waitsFor ?? reason ?? undefined,
    dueAt: zone.format(run.dueAt),
    ...timesOf(zone, run),
    workflowId: workflowIdOfRun(run),
  };
}

const reportView = ({ changes, ...counts }: FeedReport): RunView['steps'][number]['report'] => ({
  ...counts,
  changesCampaign: changes?.campaign,
});

export async function readRunView({ slowDb, zone }: Core, id: string): Promise<RunView> {
  // In this order, so that nothing is shown as ended ahead of its parts.
  const run = await findRun(slowDb, id);
  const steps = await readSteps(slowDb, id);
  const [counts, units] = await Promise.all([
    countUnits(slowDb, id),
    readNotableUnits(
      slowDb,
      id,
      steps.map(({ position }) => position),
      UNITS_SHOWN,
    ),
  ]);
  return {
    ...runHeadView(zone, run),
    params: run.params ?? undefined,
    steps: steps
      .map((step) => {
        const { position, status, message, parallel, campaign, report } = step;
        const defined = run.definition.steps[position] as Step;
        return {
          name: defined.name,
          stage: defined.stage,
          serial: defined.serial,
          kind: WORK.find((work) => defined[work]),
          status,
          message: message ?? undefined,
          ...timesOf(zone, step),
          parallel: defined.forEach ? (parallel ?? parallelOf(defined)) : undefined,
          byStatus: counts.get(position) ?? {},
          units: units.filter((unit) => unit.position === position).map((unit) => unitView(zone, unit)),
          campaign: campaign ?? undefined,
          report: report ? reportView(report) : undefined,
        };
      })
      .sort((a, b) => a.stage - b.stage),
  };
}
