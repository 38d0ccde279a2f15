import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { nameSchema } from '../../core/domain/names';
import { checked } from '../../core/domain/refusal';
import { issueKey, revokeKey } from '../../core/services/named-keys';
import { readKeys } from '../../core/store/api-keys';
import { route } from '../route';

export const keyRoutes = [
  route({
    method: 'GET',
    path: '/v1/keys',
    summary: 'List the names that have a key',
    reply: z.object({
      items: z.array(z.object({ name: nameSchema, createdAt: instantSchema, madeBy: z.array(z.string()) })),
    }),
    async handle({ core: { db, zone } }) {
      return {
        items: (await readKeys(db)).map((key) => ({ ...key, createdAt: zone.format(key.createdAt) })),
      };
    },
  }),

  route({
    method: 'PUT',
    path: '/v1/keys/{name}',
    summary: 'Make or replace a key with every right, which acts under this name',
    reply: z.object({ name: nameSchema, key: z.string().describe('Shown this once') }),
    async handle({ core, client, params }) {
      const name = checked(nameSchema, params.name, 'name');
      return { name, key: await issueKey(core, client, name) };
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/keys/{name}',
    summary: 'Revoke a key',
    handle: ({ core, client, params }) => revokeKey(core, client, checked(nameSchema, params.name, 'name')),
  }),
];
