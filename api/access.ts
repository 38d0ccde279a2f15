// Who is calling, and what they may do. A route is for administrators alone unless CLIENT_ROUTES lists it.
import type { IncomingMessage } from 'node:http';
import { within } from '../core/domain/addresses';
import type { Client } from '../core/domain/client';
import { hashKey } from '../core/runtime/secrets';
import { findCampaign } from '../core/services/campaigns/record';
import type { Core } from '../core/services/core';
import { findMessage } from '../core/services/read-message';
import { HttpError } from './problem';
import type { Route } from './route';

export interface Caller {
  name: string;
  isAdmin: boolean;
}

/**
 * How a route is kept to a client's own things:
 * - `self`: it only ever acts in the caller's name.
 * - `message`, `campaign`: `{id}` must be the client's. Another's is answered as one that does not exist.
 * - `query`, `body`: the filter's `client` is set to the caller.
 */
type Scope = 'self' | 'message' | 'campaign' | 'query' | 'body';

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
  if (admin) return { name: admin, isAdmin: true };
  const name = stored.clientKeys.get(hash) ?? '';
  const client = stored.settings.clients.get(name);
  if (!client) return undefined;
  // The socket's, since anyone can write a forwarding header.
  requireAddress(client, request.socket.remoteAddress);
  return { name, isAdmin: false };
}

export const bearerKey = ({ headers }: IncomingMessage): string | undefined =>
  /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];

export async function authenticate(core: Core, request: IncomingMessage, key = bearerKey(request)): Promise<Caller> {
  if (!key) throw new HttpError(401, 'unauthorized', 'Send a key as "Authorization: Bearer KEY"');
  const hash = hashKey(key);
  const find = (): Caller | undefined => findCaller(core, hash, request);
  // Another process may have made the key a moment ago.
  const caller = find() ?? (await core.cache.refresh().then(find, find));
  if (!caller) throw new HttpError(401, 'unauthorized', 'This key is not known');
  return caller;
}

/** Comes before the body is read. Undefined for an administrator, who is kept to nothing. */
export async function authorize(
  core: Core,
  { name, isAdmin }: Caller,
  route: Route,
  id = '',
): Promise<Scope | undefined> {
  if (isAdmin) return undefined;
  const scope = scopeOf(route);
  if (!scope) throw new HttpError(403, 'forbidden', "This route needs an administrator's key");
  if (scope === 'message') await findMessage(core, id, name);
  if (scope === 'campaign') await findCampaign(core, id, name);
  return scope;
}

export function ownFilter({ name }: Caller, filter: unknown): object {
  const { client = name } = filter as { client?: string };
  if (client !== name) throw new HttpError(403, 'forbidden', "client must be left out, or be this key's own");
  return { ...(filter as object), client };
}
