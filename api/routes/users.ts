import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { nameSchema } from '../../core/domain/names';
import { checked } from '../../core/domain/refusal';
import { ROLES } from '../../core/domain/user';
import type { Zone } from '../../core/domain/zone';
import { findUser, inviteUser, makeFirstLink, removeUser, resetPassword, setRole } from '../../core/services/users';
import type { Link } from '../../core/services/users';
import { readUsers, type User } from '../../core/store/users';
import { route } from '../route';

const role = z.enum(ROLES);

const userSchema = z.object({
  name: z.string(),
  role,
  hasPassword: z.boolean(),
  createdAt: instantSchema,
  signedInAt: instantSchema.optional(),
  linkExpiresAt: instantSchema.optional().describe('While a link waits to be used'),
});
export type UserView = z.output<typeof userSchema>;

const linkSchema = z.object({
  link: z.string().describe("Shown this once. It goes after the console's address"),
  expiresAt: instantSchema,
});
export type LinkView = z.output<typeof linkSchema>;

function userView({ name, role, passwordHash, createdAt, signedInAt, linkExpiresAt }: User, zone: Zone): UserView {
  const format = (at: number | null): string | undefined => (at === null ? undefined : zone.format(at));
  return {
    name,
    role,
    hasPassword: passwordHash !== null,
    createdAt: zone.format(createdAt),
    signedInAt: format(signedInAt),
    linkExpiresAt: format(linkExpiresAt),
  };
}

const linkView = ({ path, expiresAt }: Link, zone: Zone): LinkView => ({
  link: path,
  expiresAt: zone.format(expiresAt),
});

const nameOf = (params: Record<string, string>): string => checked(nameSchema, params.name, 'name');

export const userRoutes = [
  route({
    method: 'GET',
    path: '/v1/users',
    summary: "List the console's users",
    reply: z.object({ items: z.array(userSchema) }),
    handle: async ({ core: { db, zone } }) => ({ items: (await readUsers(db)).map((user) => userView(user, zone)) }),
  }),

  route({
    method: 'POST',
    path: '/v1/users',
    summary: 'Invite a user, who chooses a password with the one-time link',
    body: z.strictObject({ name: nameSchema, role }),
    status: 201,
    reply: linkSchema,
    handle: async ({ core, client, body }) => linkView(await inviteUser(core, client, body.name, body.role), core.zone),
  }),

  route({
    method: 'PUT',
    path: '/v1/users/{name}',
    summary: "Change a user's role, which ends their sessions",
    body: z.strictObject({ role }),
    reply: userSchema,
    async handle({ core, client, params, body }) {
      await setRole(core, client, nameOf(params), body.role);
      return userView(await findUser(core.db, nameOf(params)), core.zone);
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/users/{name}',
    summary: 'Remove a user',
    handle: ({ core, client, params }) => removeUser(core, client, nameOf(params)),
  }),

  route({
    method: 'POST',
    path: '/v1/users/{name}/reset',
    summary: "End a user's password and sessions, and make a one-time link to choose another",
    reply: linkSchema,
    handle: async ({ core, client, params }) => linkView(await resetPassword(core, client, nameOf(params)), core.zone),
  }),

  route({
    method: 'POST',
    path: '/v1/first-link',
    summary: 'Make a one-time link for the first administrator. The reply is empty once there is one',
    reply: linkSchema.partial(),
    async handle({ core }) {
      const link = await makeFirstLink(core);
      return link ? linkView(link, core.zone) : {};
    },
  }),
];
