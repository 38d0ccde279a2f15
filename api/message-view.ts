import { z } from 'zod';
import { CAUSES } from '../core/domain/cause';
import { instantSchema } from '../core/domain/instant';
import { laneOf } from '../core/domain/lane';
import {
  causeOf,
  deliveredAt,
  outcomeOf,
  OUTCOMES,
  PART_STATES,
  REASONS,
  STATUSES,
  submittedAt,
  type Attempt,
  type Message,
  type Status,
} from '../core/domain/message';
import { timeOfId } from '../core/domain/message-id';
import { CARRIERS } from '../core/domain/names';
import { nextWait, WAITS } from '../core/domain/plan';
import { serves, type Route } from '../core/domain/routing';
import type { Rules } from '../core/domain/rules';
import type { Zone } from '../core/domain/zone';
import type { WholeMessage } from '../core/store/messages';
import { messageWorkflowId } from '../core/services/read-message';

const OBSTACLES = ['on_hold', 'no_channel', 'channel_down'] as const;

/** An object and not a record, so that clients made from the OpenAPI document know its fields. */
export const byStatusSchema = z.object(
  Object.fromEntries(STATUSES.map((status) => [status, z.int()])) as Record<Status, z.ZodInt>,
);

const attemptSchema = z.object({
  number: z.int(),
  channel: z.string(),
  submittedAt: instantSchema,
  outcome: z.enum(OUTCOMES),
  cause: z.enum(CAUSES).optional(),
  parts: z.array(
    z.object({
      state: z.enum(PART_STATES),
      carrierId: z.string().optional(),
      code: z.string().optional().describe("The carrier's result, if it was an error"),
      receipt: z
        .object({
          state: z.string(),
          stat: z.string().optional(),
          error: z.string().optional(),
          at: instantSchema,
          raw: z.string(),
        })
        .optional(),
    }),
  ),
});

export const messageSchema = z.object({
  id: z.uuid(),
  status: z.enum(STATUSES),
  reason: z
    .enum([...REASONS, ...OBSTACLES])
    .optional()
    .describe('Why it failed, was canceled or cannot go'),
  to: z.string(),
  category: z.string(),
  client: z.string().describe('Who sent it'),
  text: z.string(),
  account: z.string().optional(),
  reference: z.string().optional(),
  topic: z.string().optional(),
  campaign: z.uuid().optional(),
  followedBy: z
    .uuid()
    .optional()
    .describe('The follow-up that gave its row a second try, so that it cannot be retried'),
  carrier: z.enum(CARRIERS).optional(),
  createdAt: instantSchema,
  expiresAt: instantSchema,
  deliveredAt: instantSchema.optional(),
  waitingFor: z.enum(WAITS).optional(),
  nextAt: instantSchema.optional().describe('When that wait ends, where it has a set end'),
  attempts: z.array(attemptSchema),
  workflowId: z.string(),
});
export type MessageView = z.output<typeof messageSchema>;

function attemptView(attempt: Attempt, index: number, zone: Zone): z.output<typeof attemptSchema> {
  return {
    number: index + 1,
    channel: attempt.channel,
    submittedAt: zone.format(submittedAt(attempt)),
    outcome: outcomeOf(attempt),
    cause: causeOf(attempt),
    parts: attempt.parts.map(({ state, id, code, receipt }) => ({
      state,
      carrierId: id,
      code,
      receipt: receipt && {
        state: receipt.state,
        stat: receipt.stat,
        error: receipt.error,
        at: zone.format(receipt.at),
        raw: receipt.raw,
      },
    })),
  };
}

/** What keeps a waiting attempt from the wire, other than time and the queue. */
function obstacleOf(message: Message, rules: Rules, routes: Route[]): (typeof OBSTACLES)[number] | undefined {
  if (message.progress.dueAt === undefined) return undefined;
  if (rules.isHeld(laneOf(message))) return 'on_hold';
  const serving = routes.filter((route) => serves(route, message.carrier));
  if (serving.length === 0) return 'no_channel';
  return message.status === 'queued' && serving.every(({ state }) => state !== 'up') ? 'channel_down' : undefined;
}

export function messageView({ message, content }: WholeMessage, rules: Rules, routes: Route[]): MessageView {
  const { id, status, category, progress } = message;
  const { zone } = rules;
  const now = Date.now();
  const wait = nextWait(message, rules.categoryOf(message), now);
  const overdue = wait?.for === 'receipt' && wait.until < now;
  return {
    id,
    status,
    reason: message.reason ?? obstacleOf(message, rules, routes),
    to: content.to,
    category,
    client: message.client,
    text: content.text,
    account: content.account ?? undefined,
    reference: content.reference ?? undefined,
    topic: content.topic ?? undefined,
    campaign: message.campaign ?? undefined,
    followedBy: progress.followedBy,
    carrier: message.carrier ?? undefined,
    createdAt: zone.format(timeOfId(id)),
    expiresAt: zone.format(progress.expiresAt),
    deliveredAt: zone.formatIfSet(deliveredAt(message)),
    waitingFor: overdue ? 'listening' : wait?.for,
    nextAt: wait && wait.for !== 'channel' && !overdue ? zone.format(wait.until) : undefined,
    attempts: progress.attempts.map((attempt, index) => attemptView(attempt, index, zone)),
    workflowId: messageWorkflowId(id),
  };
}
