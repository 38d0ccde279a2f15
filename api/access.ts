// Who is calling, and what they may do. A route is for administrators alone unless CLIENT_ROUTES or roles.ts lists it.
import type { IncomingMessage } from 'node:http';
import { within } from '../core/domain/addresses';
import type { Client } from '../core/domain/client';
import { covers, type Role } from '../core/domain/user';
import { hashKey } from '../core/runtime/secrets';
import { findCampaign } from '../core/services/campaigns/record';
import type { Core } from '../core/services/core';
import { findMessage } from '../core/services/read-message';
import { touchSession } from '../core/store/sessions';
import { isUnattended, readCookie, requireOwnPage } from './cookies';
import { HttpError } from './problem';
import { leastRole } from './roles';
import type { Route } from './route';

export interface Caller {
  name: string;
  role: Role | 'client';
  /** Has signed in, rather than sent a key. */
  isUser?: true;
}

/**
 * How a route is kept to a client's own things:
 * - `self`: it only ever acts in the caller's name.
 * - `message`, `campaign`: `{id}` must be the client's. Another's is answered as one that does not exist.
 * - `query`, `body`: the filter's `client` is set to the caller.
 * - `subscriptions`: the client must have that right. The route keeps to its categories.
 */
type Scope = 'self' | 'message' | 'campaign' | 'query' | 'body' | 'subscriptions';

export const CLIENT_ROUTES: Record<string, Scope | undefined> = {
  'GET /v1/me': 'self',
  'POST /v1/messages': 'self',
  'POST /v1/messages/batch': 'self',
  'GET /v1/messages/{id}': 'message',
  'POST /v1/messages/{id}/cancel': 'message',
  'GET /v1/messages': 'query',
  'GET /v1/messages/export': 'query',
  'POST /v1/messages/cancel': 'body',
  'GET /v1/events': 'query',
  'GET /v1/stats': 'query',
  'GET /v1/stats/breakdown': 'query',
  'GET /v1/stats/export': 'query',
  'GET /v1/subscriptions': 'subscriptions',
  'POST /v1/subscriptions': 'subscriptions',
  'DELETE /v1/subscriptions': 'subscriptions',
  'POST /v1/subscriptions/import': 'subscriptions',
  'POST /v1/pipeline-events/{name}': 'self',
  'POST /v1/campaigns': 'self',
  'GET /v1/campaigns': 'query',
  'GET /v1/campaigns/{id}': 'campaign',
  'PUT /v1/campaigns/{id}': 'campaign',
  'DELETE /v1/campaigns/{id}': 'campaign',
  'PUT /v1/campaigns/{id}/recipients': 'campaign',
  'POST /v1/campaigns/{id}/recipients': 'campaign',
  'GET /v1/campaigns/{id}/recipients': 'campaign',
  'PUT /v1/campaigns/{id}/recipients/pages/{page}': 'campaign',
  'GET /v1/campaigns/{id}/rejects': 'campaign',
  'GET /v1/campaigns/{id}/report': 'campaign',
  'POST /v1/campaigns/{id}/test': 'campaign',
  'POST /v1/campaigns/{id}/schedule': 'campaign',
  'POST /v1/campaigns/{id}/start': 'campaign',
  'POST /v1/campaigns/{id}/pause': 'campaign',
  'POST /v1/campaigns/{id}/resume': 'campaign',
  'POST /v1/campaigns/{id}/cancel': 'campaign',
  'POST /v1/campaigns/{id}/follow-up': 'campaign',
};

export const scopeOf = ({ method, path }: Route): Scope | undefined => CLIENT_ROUTES[`${method} ${path}`];

const addressTests = new WeakMap<Client, (address: string) => boolean>();

function requireAddress(client: Client, address = ''): void {
  if (!client.addresses) return;
  let isListed = addressTests.get(client);
  if (!isListed) addressTests.set(client, (isListed = within(client.addresses)));
  if (!isListed(address)) throw new HttpError(403, 'address_not_allowed', `This key may not be used from ${address}`);
}

function findCaller({ cache: { stored } }: Core, hash: string, request: IncomingMessage): Caller | undefined {
  const admin = stored.clients.get(hash);
  if (admin) return { name: admin, role: 'admin' };
  const name = stored.clientKeys.get(hash) ?? '';
  const client = stored.settings.clients.get(name);
  if (!client) return undefined;
  // The socket's, since anyone can write a forwarding header.
  requireAddress(client, request.socket.remoteAddress);
  return { name, role: 'client' };
}

export const bearerKey = ({ headers }: IncomingMessage): string | undefined =>
  /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];

export const unknownKey = (): HttpError => new HttpError(401, 'unauthorized', 'This key is not known');

export async function authenticate(core: Core, request: IncomingMessage, key = bearerKey(request)): Promise<Caller> {
  if (!key) throw new HttpError(401, 'unauthorized', 'Send a key as "Authorization: Bearer KEY", or sign in');
  const hash = hashKey(key);
  const find = (): Caller | undefined => findCaller(core, hash, request);
  // Another process may have made the key a moment ago.
  const caller = find() ?? (await core.cache.refresh().then(find, find));
  if (!caller) throw unknownKey();
  return caller;
}

export async function findSignedIn(
  core: Core,
  request: IncomingMessage,
  isUse = !isUnattended(request),
): Promise<(Caller & { role: Role }) | undefined> {
  const token = readCookie(core, request, 'session');
  const user = token ? await touchSession(core.db, hashKey(token), isUse) : undefined;
  return user && { ...user, isUser: true };
}

/** A key, or else a session. */
export async function identify(core: Core, request: IncomingMessage): Promise<Caller> {
  const key = bearerKey(request);
  const user = key ? undefined : await findSignedIn(core, request);
  if (!user) return authenticate(core, request, key);
  requireOwnPage(request);
  return user;
}

export const needsRole = (role: Role): HttpError => new HttpError(403, 'forbidden', `This needs the role "${role}"`);

/** Comes before the body is read. Undefined for all but a client, since they are kept to nothing of their own. */
export async function authorize(core: Core, { name, role }: Caller, route: Route, id = ''): Promise<Scope | undefined> {
  if (role === 'admin') return undefined;
  if (role !== 'client') {
    if (!covers(role, leastRole(route))) throw needsRole(leastRole(route));
    return undefined;
  }
  const scope = scopeOf(route);
  if (!scope) throw new HttpError(403, 'forbidden', "This route needs an administrator's key");
  if (scope === 'subscriptions' && !core.rules.settings.clients.get(name)?.subscriptions) {
    throw new HttpError(403, 'forbidden', 'This client has not been given the right to manage subscriptions');
  }
  if (scope === 'message') await findMessage(core, id, name);
  if (scope === 'campaign') await findCampaign(core, id, name);
  return scope;
}

export function ownFilter({ name }: Caller, filter: unknown): object {
  const { client = name } = filter as { client?: string };
  if (client !== name) throw new HttpError(403, 'forbidden', "client must be left out, or be this key's own");
  return { ...(filter as object), client };
}
