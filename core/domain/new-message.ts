import { z } from 'zod';
import { DAY_MS } from './duration';
import { instantSchema } from './instant';
import { lifespan, type Content, type Message } from './message';
import { newId } from './message-id';
import { textSchema } from './names';
import { phoneSchema } from './phone';
import { Refusal } from './refusal';
import type { Rules } from './rules';
import { fillWithParams, paramsSchema, requireOneWording, templateReferenceSchema } from './template';
import { MAX_TEXT_LENGTH } from './text';

export const MAX_DAYS_AHEAD = 366;

// Optional fields also take null, which is how many serialisers write a field that was not set.
export const newMessageSchema = z
  .strictObject({
    to: phoneSchema,
    category: z.string().max(64),
    text: textSchema(MAX_TEXT_LENGTH).nullish().describe('Sent as it is'),
    template: templateReferenceSchema.nullish(),
    params: paramsSchema.nullish().describe("The values of the template's blanks"),
    reference: textSchema(255).nullish().describe('Your own key. Repeating it returns the first message'),
    account: textSchema(64).nullish().describe("The customer's account, to search by"),
    topic: textSchema(64)
      .nullish()
      .describe('Cancels what still waits of the last message on this topic to this number'),
    sendAt: instantSchema.nullish(),
    expiresAt: instantSchema.nullish().describe("By default the category's lifetime after the message first falls due"),
  })
  .superRefine(requireOneWording)
  .refine(({ template, params }) => template != null || params == null, { path: ['params'], error: 'need a template' });
export type NewMessage = z.output<typeof newMessageSchema>;

/** The text that a request stands for, if its category may send it. */
export function textOf({ category, text, template: reference, params }: NewMessage, rules: Rules): string | Refusal {
  const template = rules.templates.forSending(reference, rules.categories.get(category)?.requireTemplate);
  if (template instanceof Refusal) return template;
  return template ? fillWithParams(template.wording, params) : (text ?? '');
}

/** Whether a request asks for this text, or would have under another version of its template. */
export const asksFor = ({ text, template, params }: NewMessage, sent: string, rules: Rules): boolean =>
  template == null
    ? text === sent
    : rules.templates.versionsOf(template).some(({ wording }) => fillWithParams(wording, params) === sent);

export const unknownCategory = (): Refusal =>
  Refusal.of('category', 'does not exist; GET /v1/categories lists them', 'unknown_category');

export const contentOf = ({ to, account, reference, topic }: NewMessage, text: string): Content => ({
  to,
  text,
  account: account ?? null,
  reference: reference ?? null,
  topic: topic ?? null,
});

/** The record of a message that is about to be stored, with its first attempt waiting. */
export function draftMessage(input: NewMessage, client: string, rules: Rules, now: number): Message | Refusal {
  const category = rules.categories.get(input.category);
  if (!category) return unknownCategory();
  const dueAt = input.sendAt ? Math.max(now, Date.parse(input.sendAt)) : now;
  if (dueAt > now + MAX_DAYS_AHEAD * DAY_MS) return Refusal.of('sendAt', `must be within ${MAX_DAYS_AHEAD} days`);
  const { firstDueAt, expiresAt: byDefault } = lifespan(category, dueAt);
  const expiresAt = input.expiresAt ? Date.parse(input.expiresAt) : byDefault;
  if (expiresAt <= dueAt) return Refusal.of('expiresAt', dueAt > now ? 'must come after sendAt' : 'is in the past');
  if (expiresAt > Math.max(byDefault, dueAt + MAX_DAYS_AHEAD * DAY_MS)) {
    return Refusal.of('expiresAt', `must be within ${MAX_DAYS_AHEAD} days of sending`);
  }
  return {
    id: newId(),
    client,
    category: category.name,
    campaign: null,
    carrier: rules.carrierOf(input.to),
    status: 'queued',
    reason: null,
    progress: { firstDueAt, expiresAt, dueAt, attempts: [] },
  };
}
