import { z } from 'zod';
import { receiverUrlSchema } from '../addresses';
import { DAY_MS, durationMs, durationSchema } from '../duration';
import { nameSchema, textSchema } from '../names';
import { requireOneWording, templateReferenceSchema, wordingSchema } from '../template';
import { cronSchema } from './cron';
import { DATE_RULES } from './data-date';
import { blanksOf, runParamsSchema } from './job';

export const MAX_STEPS = 200;
export const MAX_UNITS = 100_000;
const DEFAULT_PARALLEL = 4;

const IDENTIFIER = '(?:[\\p{L}_][\\p{L}\\p{N}_$]{0,62}|"[^"\\p{C}]{1,63}")';
const PROCEDURE = new RegExp(`^${IDENTIFIER}(?:\\.${IDENTIFIER})?$`, 'u');

const sqlSchema = textSchema(100_000).refine(
  (sql) => !/'\$\{[^${}]*\}'/.test(sql),
  'has a ${name} in quotes: it is a bound value, and needs none',
);

const timeSchema = durationSchema.refine((text) => !(durationMs(text) > 24 * DAY_MS), 'must be at most 24d');
export const parallelSchema = z.int().min(1).max(500);

/** Where a wait or a campaign gets its answer. */
const feed = { query: sqlSchema.optional(), http: receiverUrlSchema.optional() };
const hasOneFeed = ({ query, http }: { query?: string; http?: string }): boolean => !query !== !http;
const ONE_FEED = 'must have one of query and http';

const waitSchema = z
  .strictObject({
    ...feed,
    every: timeSchema.default('1m'),
    deadline: timeSchema.default('12h').describe("From the step's start. The run then fails, and alerts"),
  })
  .refine(hasOneFeed, ONE_FEED);

const columnSchema = textSchema(64);

const campaignSchema = z
  .strictObject({
    ...feed,
    key: columnSchema.describe('The column that tells rows apart, and names the same row in a rerun'),
    category: nameSchema,
    text: wordingSchema.optional(),
    template: templateReferenceSchema.optional(),
    phoneColumn: columnSchema.optional(),
    accountColumn: columnSchema.optional(),
    rows: z
      .strictObject({ min: z.int().min(0).optional(), max: z.int().min(0).optional() })
      .refine(({ min = 0, max = Infinity }) => min <= max, 'must have min at most max')
      .default({})
      .describe('A count outside this range waits for approval'),
    staleAfter: durationSchema.default('24h').describe('A run that reaches this step later waits for approval'),
  })
  .refine(hasOneFeed, ONE_FEED)
  .superRefine(requireOneWording);

export type CampaignStep = z.output<typeof campaignSchema>;

export const WORK = ['call', 'sql', 'http', 'wait', 'campaign'] as const;

const stepSchema = z.strictObject({
  name: nameSchema,
  stage: z.int().min(0).max(1_000_000).describe('Stages run in order, and the steps of one together'),
  source: nameSchema.optional().describe("The pipeline's when left out"),
  call: z
    .string()
    .regex(PROCEDURE, 'must be the name of a procedure, such as billing.compute')
    .optional()
    .describe('A procedure (params jsonb, INOUT code int, INOUT message text)'),
  sql: sqlSchema.optional(),
  http: receiverUrlSchema.optional(),
  wait: waitSchema.optional(),
  campaign: campaignSchema.optional(),
  forEach: sqlSchema.optional().describe('A query. Each of its rows is a unit of work'),
  parallel: parallelSchema.optional().describe(`Units at a time; ${DEFAULT_PARALLEL} when left out`),
  serial: z.boolean().default(false).describe('Runs alone, at its place in its stage'),
  disabled: z.boolean().default(false),
  commitsItself: z.boolean().default(false).describe('Runs outside a transaction. If cut off, waits for an operator'),
  timeout: timeSchema.default('1h').describe('For each unit, query or call'),
  retries: z.int().min(0).max(20).default(0),
  retryDelay: timeSchema.default('10s'),
});
export type Step = z.output<typeof stepSchema>;

const scheduleSchema = z.strictObject({
  cron: cronSchema.describe("In the platform's time zone"),
  dataDate: z.enum(DATE_RULES).describe('A month goes by its last day'),
  requirePrevious: z.boolean().default(false).describe('Waits until the data date before has succeeded'),
  catchUp: durationSchema.default('6h').describe('A time that an outage delays by more is missed, with an alert'),
  finishWithin: durationSchema.default('24h').describe('A run that has not ended by then is late, with an alert'),
});

/** What a pipeline and a one-off list of steps have in common. */
export const taskFields = {
  source: nameSchema.optional(),
  params: runParamsSchema.default({}),
  steps: z.array(stepSchema).min(1).max(MAX_STEPS),
};
export type Tasks = z.output<z.ZodObject<typeof taskFields>>;

/** A step's SQL, by the name of its field. */
export const statementsOf = ({ sql, forEach, wait, campaign }: Step): [string, string][] =>
  Object.entries({ sql, forEach, 'wait.query': wait?.query, 'campaign.query': campaign?.query }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );

export const addressOf = ({ http, wait, campaign }: Step): string | undefined => http ?? wait?.http ?? campaign?.http;

export const sourceOf = (tasks: Tasks, step: Step): string => step.source ?? tasks.source ?? '';
export const parallelOf = (step: Step): number => step.parallel ?? DEFAULT_PARALLEL;

export function checkSteps(tasks: Tasks, context: z.RefinementCtx): void {
  tasks.steps.forEach((step, position) => {
    const refuse = (field: string | undefined, message: string): void =>
      context.addIssue({
        code: 'custom',
        path: ['steps', position, ...(field ? [field] : [])],
        message: `(step "${step.name}") ${message}`,
      });
    if (tasks.steps.findIndex(({ name }) => name === step.name) < position) refuse('name', 'is used twice');
    if (WORK.filter((work) => step[work]).length !== 1)
      refuse(undefined, `must have exactly one of: ${WORK.join(', ')}`);
    if (step.forEach && (step.wait || step.campaign)) refuse('forEach', 'goes only with call, sql or http');
    if (step.commitsItself && !step.call && !step.sql) refuse('commitsItself', 'goes only with call or sql');
    if (step.commitsItself && step.retries > 0) refuse('retries', 'could repeat what the step has committed by itself');
    const statements = statementsOf(step);
    if ((step.call || statements.length > 0) && !sourceOf(tasks, step))
      refuse('source', 'is required, here or for all steps');
    for (const [field, sql] of statements) {
      // The columns of a forEach row are not known yet.
      if (field === 'sql' && step.forEach) continue;
      const unknown = blanksOf(sql).find((name) => name !== 'dataDate' && !Object.hasOwn(tasks.params, name));
      if (unknown) refuse(field, `uses \${${unknown}}, which is not in params`);
    }
  });
}

export const pipelineSchema = z
  .strictObject({
    description: textSchema(500).optional(),
    ...taskFields,
    schedule: scheduleSchema.optional(),
    after: z.array(nameSchema).max(50).default([]).describe('Runs once all these have succeeded for a data date'),
    on: z.array(nameSchema).max(50).default([]).describe('Runs when one of these events is posted'),
    clients: z.array(nameSchema).max(100).default([]).describe('The business systems that may post those events'),
    allowOverlap: z.boolean().default(false).describe('Lets runs for different data dates go at once'),
    password: z
      .string()
      .regex(/^[\x21-\x7e]{1,4000}$/, 'must be printable ASCII with no spaces')
      .optional()
      .describe('The bearer token of its HTTP calls. Kept when left out, and never returned'),
  })
  .superRefine(checkSteps);
export type Pipeline = z.output<typeof pipelineSchema>;
