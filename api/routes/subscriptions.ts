// Who has agreed to what: subscriptions, opt-outs, and the record of both.
import { z } from 'zod';
import { refuseCategory, requireCategory } from '../../core/domain/client';
import { accountSchema } from '../../core/domain/inbound/settings';
import { instantSchema } from '../../core/domain/instant';
import { nameSchema, textSchema } from '../../core/domain/names';
import { unknownCategory } from '../../core/domain/new-message';
import { phoneSchema } from '../../core/domain/phone';
import { Refusal } from '../../core/domain/refusal';
import type { Core } from '../../core/services/core';
import { importSubscriptions } from '../../core/services/inbound/import-subscriptions';
import { audit } from '../../core/store/audit';
import {
  CONSENT_ACTIONS,
  readOptOuts,
  searchConsents,
  searchOptOuts,
  searchSubscriptions,
  setStopped,
  subscribe,
  unsubscribe,
  type ConsentFilter,
  type OptedOut,
} from '../../core/store/subscriptions';
import { SHEETS } from '../csv';
import { limitSchema, pageOf, pageSchema, serialCursorSchema, type Page } from '../paging';
import { route } from '../route';
import { column, imported } from './number-files';
import { numberOf } from './numbers';

const evidence = textSchema(500).optional().describe("For the record: a form's number, a call's id");
const oneSchema = z.strictObject({
  number: phoneSchema,
  account: accountSchema.optional().describe('Binds the number to it, so that the number can ask about it'),
  category: nameSchema,
  evidence,
});
const listQuery = z.strictObject({
  number: phoneSchema.optional(),
  account: accountSchema.optional(),
  category: nameSchema.optional(),
  limit: limitSchema,
  cursor: serialCursorSchema,
});

const named = { id: z.string(), number: z.string(), account: z.string().nullable() };
const subscriptionSchema = z.object({
  ...named,
  category: z.string(),
  binds: z.boolean().describe('The number may ask about the account'),
  stopped: z.boolean().describe('The customer has opted out, which subscribing through the API does not undo'),
  since: instantSchema,
});
const consentSchema = z.object({
  ...named,
  at: instantSchema,
  category: z.string().nullable().describe('Null for all'),
  action: z.enum(CONSENT_ACTIONS),
  via: z.enum(['api', 'file', 'keyword']),
  actor: z.string().describe("A key's name, or the id of the customer's own text"),
  evidence: z.string().nullish(),
});
const optOutSchema = z.object({
  stopped: z.boolean().describe('Of every subscribed or promotional category that `categories` leaves out'),
  categories: z.record(z.string(), z.object({ stopped: z.boolean() })),
});

/** Throws unless the category exists and is the client's. */
async function requireKnownCategory(core: Core, client: string, category: string): Promise<void> {
  if (!core.rules.categories.has(category)) await core.cache.refresh();
  if (!core.rules.categories.has(category)) throw unknownCategory();
  requireCategory(core.rules, client, category);
}

/** A business system sees its own categories only. */
function filterOf({ rules }: Core, client: string, { category, ...rest }: z.output<typeof listQuery>): ConsentFilter {
  const own = [...rules.categories.keys()].filter((name) => !refuseCategory(rules, client, name));
  if (category) return { ...rest, categories: refuseCategory(rules, client, category) ? [] : [category] };
  return { ...rest, categories: own.length < rules.categories.size ? own : undefined };
}

async function listSubscriptions(
  core: Core,
  filter: ConsentFilter,
  limit: number,
): Promise<Page<z.output<typeof subscriptionSchema>>> {
  const found = await searchSubscriptions(core.slowDb, filter, limit + 1);
  return pageOf(
    found.map((one) => ({ ...one, account: one.account || null, since: core.zone.format(one.since) })),
    limit,
  );
}

function optOutView(rows: OptedOut['rows']): z.output<typeof optOutSchema> {
  const own = rows.filter(({ category }) => category).map(({ category, stopped }) => [category, { stopped }] as const);
  return { stopped: rows.some(({ category }) => !category), categories: Object.fromEntries(own) };
}

const viewOptOuts = ({ db }: Core, number: string): Promise<z.output<typeof optOutSchema>> =>
  readOptOuts(db, number).then(optOutView);

const OPT_OUT_CHANGES = [
  ['PUT', true, "Opt a number out at the customer's request"],
  ['DELETE', false, "Opt a number back in at the customer's request"],
] as const;

export const subscriptionRoutes = [
  route({
    method: 'GET',
    path: '/v1/subscriptions',
    summary: 'List subscriptions, newest first',
    query: listQuery,
    reply: pageSchema(subscriptionSchema),
    handle: ({ core, client, query }) => listSubscriptions(core, filterOf(core, client, query), query.limit),
  }),

  route({
    method: 'POST',
    path: '/v1/subscriptions',
    summary: 'Subscribe a number to a category, and bind it to an account. Repeating it changes nothing',
    body: oneSchema,
    reply: subscriptionSchema.optional(),
    async handle({ core, client: actor, body: { number, account = '', category, evidence } }) {
      await requireKnownCategory(core, actor, category);
      await core.db.transaction((tx) =>
        subscribe(tx, [{ number, account, category }], { via: 'api', actor, evidence }),
      );
      return (await listSubscriptions(core, { number, account, categories: [category] }, 1)).items[0];
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/subscriptions',
    summary: "End a subscription. With a number's last one to an account, its binding ends",
    query: oneSchema,
    async handle({ core, client: actor, query: { number, account = '', category, evidence } }) {
      // A category that has been removed must not keep its bindings for ever.
      requireCategory(core.rules, actor, category);
      await core.db.transaction(async (tx) => {
        if (!(await unsubscribe(tx, { number, account, category }, { via: 'api', actor, evidence })))
          throw new Refusal('not_found', 'There is no subscription with this number, account and category');
      });
    },
  }),

  route({
    method: 'POST',
    path: '/v1/subscriptions/import',
    summary: 'Subscribe and bind every number and account in a CSV or xlsx file',
    query: z.strictObject({
      category: nameSchema,
      phoneColumn: column,
      accountColumn: column,
      withoutAccounts: z.stringbool().default(false).describe('Subscribes the numbers alone, and binds none'),
      evidence,
    }),
    consumes: SHEETS,
    reply: z.object({
      ...imported,
      accepted: z.int().describe('Different rows'),
      added: z.int().describe('Those that were new'),
    }),
    handle: ({ core, client, request, query }) =>
      requireKnownCategory(core, client, query.category)
        .then(() => importSubscriptions(core, client, request, query))
        .finally(() => request.resume()),
  }),

  route({
    method: 'GET',
    path: '/v1/opt-outs',
    summary: 'List the numbers that have opted out of anything, in order',
    query: listQuery.pick({ number: true, limit: true, cursor: true }),
    reply: pageSchema(optOutSchema.extend({ number: z.string() })),
    async handle({ core, query: { number, limit, cursor = '' } }) {
      const found = await searchOptOuts(core.slowDb, { number, after: `+${cursor}` }, limit + 1);
      // A plus in a query would be read as a space.
      const { items, nextCursor } = pageOf(
        found.map((one) => ({ ...one, id: one.number.slice(1) })),
        limit,
      );
      return { items: items.map(({ number, rows }) => ({ number, ...optOutView(rows) })), nextCursor };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/opt-outs/{number}',
    summary: 'Read what a number has opted out of',
    reply: optOutSchema,
    handle: ({ core, params }) => viewOptOuts(core, numberOf(params)),
  }),

  ...OPT_OUT_CHANGES.map(([method, stopped, summary]) =>
    route({
      method,
      path: '/v1/opt-outs/{number}',
      summary,
      query: z.strictObject({ category: nameSchema.optional().describe('All when left out'), evidence }),
      reply: optOutSchema,
      async handle({ core, client: actor, params, query: { category, evidence } }) {
        const number = numberOf(params);
        if (category) await requireKnownCategory(core, actor, category);
        await core.db.transaction((tx) => {
          setStopped(tx, number, stopped, { via: 'api', actor, evidence }, category);
          audit(tx, { actor, action: `opt-outs.${method.toLowerCase()}`, subject: number, after: { category } });
          return tx.finish();
        });
        return viewOptOuts(core, number);
      },
    }),
  ),

  route({
    method: 'GET',
    path: '/v1/consents',
    summary: 'List every subscription, opt-out and their undoing, newest first',
    query: listQuery,
    reply: pageSchema(consentSchema),
    async handle({ core, client, query }) {
      const found = await searchConsents(core.slowDb, filterOf(core, client, query), query.limit + 1);
      const items = found.map((one) => ({
        ...one,
        at: core.zone.format(one.at),
        account: one.account || null,
        category: one.category || null,
      }));
      return pageOf(items, query.limit);
    },
  }),
];
