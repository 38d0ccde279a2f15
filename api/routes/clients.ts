// A client itself is a setting, so settings.ts has the routes that make and remove one.
import { z } from 'zod';
import { clientSchema, hasLimits } from '../../core/domain/client';
import { instantSchema } from '../../core/domain/instant';
import { nameSchema } from '../../core/domain/names';
import { checked } from '../../core/domain/refusal';
import { ROLES } from '../../core/domain/user';
import { noSuchSetting } from '../../core/services/change-settings';
import type { Core } from '../../core/services/core';
import { issueClientKey, revokeClientKey } from '../../core/services/named-keys';
import { readClientKeys, readSpent } from '../../core/store/clients';
import { route } from '../route';

const keySchema = z.object({
  id: z.uuid(),
  hint: z.string().describe('Its last characters'),
  createdAt: instantSchema,
});

/** What is said of a user or an administrator's key. */
const staffSchema = z.object({ role: z.enum(ROLES), timeZone: z.string(), demo: z.boolean() });

export const clientStatusSchema = z.object({
  spentToday: z.int().optional().describe('Counted only for a client with a limit'),
});

export async function readClientStatuses({
  db,
  rules,
  zone,
}: Core): Promise<Map<string, z.output<typeof clientStatusSchema>>> {
  const spent = await readSpent(db, zone.startOf('day', Date.now()));
  const counted = [...rules.settings.clients].filter(([, client]) => hasLimits(client));
  return new Map(counted.map(([name]) => [name, { spentToday: spent.get(name) ?? 0 }]));
}

export const clientRoutes = [
  route({
    method: 'GET',
    path: '/v1/me',
    summary: 'Say whose key or session this is, and what it may do',
    reply: z.object({
      name: z.string(),
      admin: z.boolean(),
      ...staffSchema.partial().shape,
      ...clientSchema.shape,
      ...clientStatusSchema.shape,
    }),
    async handle({ core, caller, client: name }) {
      await core.cache.refresh();
      const { clients, categories } = core.rules.settings;
      if (caller && caller.role !== 'client') {
        const platform = { timeZone: core.zone.name, demo: core.settings.launcher === 'demo' };
        return {
          name,
          admin: caller.role === 'admin',
          role: caller.role,
          ...platform,
          categories: [...categories.keys()],
        };
      }
      return {
        name,
        admin: false,
        categories: [],
        ...clients.get(name),
        ...(await readClientStatuses(core)).get(name),
      };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/clients/{name}/keys',
    summary: "List a client's keys",
    reply: z.object({ items: z.array(keySchema) }),
    async handle({ core, params: { name = '' } }) {
      await core.cache.refresh();
      if (!core.rules.settings.clients.has(name)) throw noSuchSetting('clients', name);
      const keys = await readClientKeys(core.db, name);
      return { items: keys.map((key) => ({ ...key, createdAt: core.zone.format(key.createdAt) })) };
    },
  }),

  route({
    method: 'POST',
    path: '/v1/clients/{name}/keys',
    summary: 'Make another key for a client. Its other keys go on working',
    status: 201,
    reply: keySchema.extend({ key: z.string().describe('Shown this once') }),
    async handle({ core, client, params: { name = '' } }) {
      const key = await issueClientKey(core, client, name);
      return { ...key, createdAt: core.zone.format(key.createdAt) };
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/clients/{name}/keys/{id}',
    summary: "Revoke one of a client's keys",
    handle: ({ core, client, params: { name = '', id = '' } }) =>
      revokeClientKey(core, client, checked(nameSchema, name, 'name'), id),
  }),
];
