import { z } from 'zod';
import { durationSchema } from './duration';
import { nameSchema } from './names';
import { phoneSchema } from './phone';

export const ALERT_KINDS = [
  'resend_rate',
  'attempts_exhausted',
  'channel_down',
  'channel_blocked',
  'channel_faulted',
  'wrong_secret',
  'receipts_broken',
  'workflow_backlog',
  'run_failed',
  'run_missed',
  'run_late',
  'run_needs_approval',
  'webhook_failing',
  'restored',
  'archive_failed',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

/** The name of the one set of alert rules. */
export const ALERT_RULES = 'default';

type Share = z.ZodType<{ percent: number; minMessages: number; window: string }>;

const share = (percent: number): Share =>
  z
    .strictObject({
      percent: z.number().positive().max(300).default(percent).describe('Of the messages sent'),
      minMessages: z.int().min(1).default(100).describe('Fewer messages than this say nothing'),
      window: durationSchema.default('24h').describe('Counts messages that fell due within it, in whole hours'),
    })
    .prefault({});

const after = (duration: string): z.ZodDefault<typeof durationSchema> =>
  durationSchema.default(duration).describe('How long it must last before the alert opens');

export const alertRulesSchema = z.strictObject({
  resendRate: share(20),
  attemptsExhausted: share(5),
  channelDown: z.strictObject({ after: after('1m') }).prefault({}),
  channelBlocked: z.strictObject({ after: after('30m') }).prefault({}),
  workflowBacklog: z.strictObject({ messages: z.int().min(1).default(100_000), after: after('15m') }).prefault({}),
  duty: z
    .strictObject({
      numbers: z.array(phoneSchema).max(50).default([]).describe('Who is texted when an alert opens or clears'),
      kinds: z.array(z.enum(ALERT_KINDS)).optional().describe('The alerts that are texted; all when left out'),
      category: nameSchema.default('duty-alert').describe('Of the texts. It must have high priority'),
      quietFor: durationSchema.default('30m').describe('The least time between two openings texted about one matter'),
      clearAfter: durationSchema.default('1m').describe('How long an alert must stay clear before that is texted'),
    })
    .prefault({}),
});
export type AlertRules = z.output<typeof alertRulesSchema>;

const DEFAULTS = alertRulesSchema.parse({});

export const alertRulesOf = (settings: { 'alert-rules': Map<string, AlertRules> }): AlertRules =>
  settings['alert-rules'].get(ALERT_RULES) ?? DEFAULTS;
