// What an operator sets about texts from handsets: a rule for each keyword, and the rules that hold for all.
import { z } from 'zod';
import { receiverUrlSchema } from '../addresses';
import { durationMs, durationSchema, MINUTE_MS } from '../duration';
import { nameSchema, textSchema } from '../names';
import { signatureSchema } from '../signature';
import { templateReferenceSchema, Wording, wordingSchema } from '../template';

const ACTIONS = ['reply', 'query', 'forward', 'subscribe', 'unsubscribe'] as const;

const wordSchema = z
  .string()
  .regex(/^[\p{L}\p{N}?？][\p{L}\p{N} ]{0,31}$/u, 'must be 1 to 32 letters, digits or spaces');

const deadlineSchema = durationSchema.refine((text) => durationMs(text) <= 5 * MINUTE_MS, 'must be at most 5m');

/** What every text, statement and request of a rule can use besides its arguments. */
const GIVEN = ['account', 'from'];

const keywordFields = z.strictObject({
  words: z.array(wordSchema).min(1).max(20).describe('Any of them begins the text. Help lists the first'),
  description: textSchema(40).optional().describe('For customers: help lists the rules that have one'),
  action: z.enum(ACTIONS),
  public: z
    .boolean()
    .default(false)
    .describe('A query, forward or subscribe rule serves any number, and takes no account'),
  arguments: z
    .array(z.string().regex(/^[a-z]\w{0,31}$/i, 'must be a name such as "month"'))
    .max(8)
    .default([])
    .describe('The names of what follows the word and the account. The last takes the rest of the text'),
  text: wordingSchema.optional().describe('The reply, with blanks as ${name}'),
  template: templateReferenceSchema.optional().describe('In place of `text`'),
  notFound: textSchema(500).optional().describe('The reply when a query finds no row'),
  source: nameSchema.optional(),
  sql: textSchema(10_000).optional().describe('One SELECT. Each ${name} becomes a parameter'),
  url: receiverUrlSchema.optional(),
  password: z
    .string()
    .regex(/^[!-~]{1,1000}$/, 'must be up to 1000 ASCII characters, with no spaces')
    .optional()
    .describe('Sent to `url` as a bearer token. Kept when left out, and never returned'),
  category: nameSchema.optional().describe('To subscribe to, or to unsubscribe from'),
  client: nameSchema.optional().describe('The business system whose webhooks and feed also get these texts'),
  deadline: deadlineSchema.optional(),
});
export type Keyword = z.output<typeof keywordFields>;

/** The fields that only some actions have. */
const FIELDS: Record<Keyword['action'], { needs: (keyof Keyword)[]; allows: (keyof Keyword)[] }> = {
  reply: { needs: [], allows: ['text', 'template'] },
  query: { needs: ['source', 'sql'], allows: ['text', 'template', 'notFound', 'deadline'] },
  forward: { needs: ['url'], allows: ['password', 'deadline'] },
  subscribe: { needs: ['category'], allows: ['text', 'template'] },
  unsubscribe: { needs: ['category'], allows: ['text', 'template'] },
};
const PARTICULAR = new Set(Object.values(FIELDS).flatMap(({ needs, allows }) => [...needs, ...allows]));

export const takesAccount = (rule: Keyword): boolean =>
  !rule.public && rule.action !== 'reply' && rule.action !== 'unsubscribe';

/** The first blank of a text or a statement that the rule has no value for. */
const unknownBlank = (rule: Keyword, { variables }: Wording): string | undefined =>
  variables.find(
    (name) => name !== 'from' && !rule.arguments.includes(name) && !(name === 'account' && takesAccount(rule)),
  );

function checkKeyword(rule: Keyword, context: z.RefinementCtx): void {
  const fault = (field: string, message: string): void => context.addIssue({ code: 'custom', path: [field], message });
  const { needs, allows } = FIELDS[rule.action];
  for (const field of PARTICULAR) {
    const given = rule[field] !== undefined;
    if (!given && needs.includes(field)) fault(field, `is required by the action ${rule.action}`);
    if (given && !needs.includes(field) && !allows.includes(field))
      fault(field, `is not for the action ${rule.action}`);
  }
  if (allows.includes('text') && (rule.text === undefined) === (rule.template === undefined))
    fault('text', 'or template is required, and not both');
  if (new Set([...GIVEN, ...rule.arguments]).size < GIVEN.length + rule.arguments.length)
    fault('arguments', 'must differ from each other and from "account" and "from", which are given');

  // A query's text is filled from columns, which only the source knows.
  const field = rule.action === 'query' ? 'sql' : 'text';
  const wording = new Wording(rule[field] ?? '');
  const unknown = unknownBlank(rule, wording);
  if (unknown) fault(field, `has the blank \${${unknown}}, which the rule has no value for`);
  if (!rule.sql) return;
  if (/'\$\{[^{}]*\}'/.test(rule.sql)) fault('sql', 'must not put quotes around a blank, which becomes a parameter');
  if (takesAccount(rule) && !wording.variables.includes('account'))
    fault('sql', 'must choose its row by ${account}, unless the rule is public');
}

export const keywordSchema = keywordFields.superRefine(checkKeyword);

/** The name of the one set of inbound rules. */
export const INBOUND_RULES = 'default';

const limit = (max: number, per: string): z.ZodType<{ max: number; per: string }> =>
  z.strictObject({ max: z.int().min(0).max(10_000).default(max), per: durationSchema.default(per) }).prefault({});

const saying = (text: string, blank?: string): z.ZodDefault<typeof wordingSchema> =>
  wordingSchema
    .refine(
      (given) => new Wording(given).variables.every((name) => name === blank),
      blank ? `can have no blank but \${${blank}}` : 'can have no blanks',
    )
    .default(text);

export const inboundRulesSchema = z.strictObject({
  category: nameSchema.default('query-reply').describe('Of the replies. It must have high priority'),
  signature: signatureSchema.optional().describe('Put before every reply that has none'),
  deadline: deadlineSchema.default('10s').describe('After it, the customer gets the fallback'),
  joinWithin: deadlineSchema.default('2m').describe("How long a long text's first part waits for the others"),
  repeatWithin: deadlineSchema.default('5s').describe('The same text from the same number within it counts once'),
  replyLimit: limit(20, '1h').describe('Replies of every kind to one number'),
  helpLimit: limit(3, '24h').describe('Replies to one number about texts that were not understood'),
  texts: z
    .strictObject({
      help: saying('您好，可发送以下指令：${keywords}。', 'keywords'),
      fallback: saying('抱歉，系统繁忙，暂时无法答复，请稍后再试。'),
      incomplete: saying('抱歉，您的短信未能完整收到，请重新发送。'),
      notBound: saying('本手机号未绑定该户号，请到营业厅或联系客服办理绑定。'),
      whichAccount: saying('本手机号绑定了多个户号，请在指令后加上户号：${accounts}。', 'accounts'),
      notFound: saying('抱歉，未查到相关信息。'),
      stopped: saying('您已退订账单等订阅类及推广类短信，停电等重要通知不受影响。恢复接收请回复HF。'),
      started: saying('您已恢复接收订阅类及推广类短信。退订请回复TD。'),
    })
    .prefault({}),
});
export type InboundRules = z.output<typeof inboundRulesSchema>;

const DEFAULTS = inboundRulesSchema.parse({});

export const inboundRulesOf = (settings: { 'inbound-rules': Map<string, InboundRules> }): InboundRules =>
  settings['inbound-rules'].get(INBOUND_RULES) ?? DEFAULTS;

export const accountSchema = textSchema(64).trim();
