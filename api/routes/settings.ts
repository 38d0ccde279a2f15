import { z } from 'zod';
import { nameSchema } from '../../core/domain/names';
import { checked } from '../../core/domain/refusal';
import { SECRET_FIELDS } from '../../core/domain/setting-edits';
import { SETTING_KINDS, SETTING_SCHEMAS, type Setting, type SettingKind } from '../../core/domain/settings';
import { exportSettings, SETTINGS_FILE_SCHEMA, settingChangeSchema } from '../../core/domain/settings-file';
import {
  applySettings,
  noSuchSetting,
  putSetting,
  removeSetting,
  setChannelMode,
} from '../../core/services/change-settings';
import type { Core } from '../../core/services/core';
import { channelStatusSchema, readChannelStatuses } from '../channel-view';
import { route, type Route } from '../route';
import { clientStatusSchema, readClientStatuses } from './clients';
import { readSecret, readWebhookStatuses, secretSchema, webhookStatusSchema } from './webhooks';

const WHAT: Record<SettingKind, string> = {
  channels: 'a channel: one account with a carrier',
  categories: 'a category: the priority, hours and resend rules of a kind of notice',
  'forbidden-periods': 'a period in which nothing is sent',
  prefixes: 'the carrier of a number prefix',
  'receipt-codes': 'a table of the causes that receipt codes stand for',
  'alert-rules': 'the alert thresholds and duty numbers, under the name `default`',
  clients: 'a client: a business system, with its categories and limits',
  webhooks: 'a webhook: an address that is sent events',
  holds: 'a hold, which stops the wire until it is removed',
  sources: 'a source: a PostgreSQL database for pipelines and queries',
  pipelines: 'a pipeline: its steps, parameters and triggers',
  keywords: 'a keyword rule, which answers texts from handsets',
  'inbound-rules': 'the limits and stock texts for answering handsets, under the name `default`',
  retention: 'how many months stay in the database, under the name `default`',
};

type View = Record<string, unknown> & { name: string };

/** What is shown beside a setting, of how it is doing. */
const STATUSES: Partial<Record<SettingKind, { shape: z.ZodRawShape; read(core: Core): Promise<Map<string, object>> }>> =
  {
    channels: { shape: channelStatusSchema.shape, read: readChannelStatuses },
    clients: { shape: clientStatusSchema.shape, read: readClientStatuses },
    webhooks: { shape: webhookStatusSchema.shape, read: readWebhookStatuses },
  };

/** Fresh from the database, since the last change may have gone through another process. */
async function readViews(core: Core, kind: SettingKind): Promise<View[]> {
  await core.cache.refresh();
  const statuses = await STATUSES[kind]?.read(core);
  return [...core.rules.settings[kind]].map(([name, value]) => ({ name, ...value, ...statuses?.get(name) }));
}

async function readView(core: Core, kind: SettingKind, name: string): Promise<View> {
  const view = (await readViews(core, kind)).find((candidate) => candidate.name === name);
  if (!view) throw noSuchSetting(kind, name);
  return view;
}

const withoutSecrets = (shape: z.ZodRawShape): z.ZodRawShape =>
  Object.fromEntries(Object.entries(shape).filter(([field]) => !SECRET_FIELDS.some((secret) => secret === field)));

function viewSchemaOf(kind: SettingKind): z.ZodType {
  const name = nameSchema;
  if (kind !== 'channels') return z.object({ name, ...SETTING_SCHEMAS[kind].shape, ...STATUSES[kind]?.shape });
  return z.union(
    SETTING_SCHEMAS.channels.options.map(({ shape }) =>
      z.object({ name, ...withoutSecrets(shape), ...channelStatusSchema.shape }),
    ),
  );
}

function routesFor(kind: SettingKind): Route[] {
  const path = `/v1/${kind}/{name}`;
  const reply = viewSchemaOf(kind);
  return [
    route({
      method: 'GET',
      path: `/v1/${kind}`,
      summary: `List the ${kind.replace('-', ' ')}`,
      reply: z.object({ items: z.array(reply) }),
      handle: async ({ core }) => ({ items: await readViews(core, kind) }),
    }),
    route({
      method: 'GET',
      path,
      summary: `Read ${WHAT[kind]}`,
      reply,
      handle: ({ core, params }) => readView(core, kind, params.name ?? ''),
    }),
    route({
      method: 'PUT',
      path,
      summary: `Create or replace ${WHAT[kind]}`,
      body: SETTING_SCHEMAS[kind],
      reply: kind === 'webhooks' ? (reply as z.ZodObject).extend(secretSchema.shape) : reply,
      async handle({ core, client, params, body }) {
        const name = checked(nameSchema, params.name, 'name');
        await putSetting(core, client, [kind, name], (): Setting<SettingKind> => body);
        return { ...(await readView(core, kind, name)), ...(kind === 'webhooks' && (await readSecret(core, name))) };
      },
    }),
    route({
      method: 'DELETE',
      path,
      summary: `Remove ${WHAT[kind]}`,
      handle: ({ core, client, params }) => removeSetting(core, client, [kind, params.name ?? '']),
    }),
  ];
}

const CHANNEL_ACTIONS = [
  ['pause', 'Stop sending on a channel, and move its queue to others', { paused: true }],
  ['drain', 'Let a channel finish its queue, and give it no more', { draining: true }],
  ['resume', 'Undo a pause or a drain', { paused: false, draining: false }],
] as const;

export const settingRoutes = [
  route({
    method: 'GET',
    path: '/v1/settings',
    summary: 'Export the settings, less passwords, holds and pauses',
    reply: SETTINGS_FILE_SCHEMA,
    async handle({ core }) {
      await core.cache.refresh();
      return exportSettings(core.rules.settings);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/settings/apply',
    summary: 'Create or replace many settings: all of them, or none',
    query: z.strictObject({
      dryRun: z.stringbool().default(false).describe('Only checks, and says what would change'),
      prune: z.stringbool().default(false).describe('Removes what a given section leaves out'),
    }),
    body: SETTINGS_FILE_SCHEMA,
    bodyLimit: '10MB',
    reply: z.object({ dryRun: z.boolean(), changes: z.array(settingChangeSchema) }),
    handle: async ({ core, client, query, body }) => ({
      dryRun: query.dryRun,
      changes: await applySettings(core, client, body, query),
    }),
  }),
  ...SETTING_KINDS.flatMap(routesFor),
  ...CHANNEL_ACTIONS.map(([action, summary, mode]) =>
    route({
      method: 'POST',
      path: `/v1/channels/{name}/${action}`,
      summary,
      reply: viewSchemaOf('channels'),
      async handle({ core, client, params: { name = '' } }) {
        await setChannelMode(core, client, name, mode);
        return readView(core, 'channels', name);
      },
    }),
  ),
];
