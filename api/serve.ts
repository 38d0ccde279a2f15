import type { IncomingMessage, ServerResponse } from 'node:http';
import { checked } from '../core/domain/refusal';
import { hashKey } from '../core/runtime/secrets';
import type { Core } from '../core/services/core';
import { jsonReader } from './body';
import { HttpError, problemOf } from './problem';
import type { Route, Services } from './route';

export type Handler = (
  request: IncomingMessage & { params?: object; query?: object },
  response: ServerResponse,
) => Promise<void>;

function sendJson(response: ServerResponse, status: number, type: string, value: unknown): void {
  const json = JSON.stringify(value);
  response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(json) }).end(json);
}

export function sendProblem(response: ServerResponse, error: unknown): void {
  if (response.destroyed) return;
  const problem = problemOf(error);
  // Half a download must not look like a whole one.
  if (response.headersSent) return void response.destroy();
  if (problem.status === 401) response.setHeader('www-authenticate', 'Bearer');
  if (problem.status === 503) response.setHeader('retry-after', '1');
  sendJson(response, problem.status, 'application/problem+json', problem);
}

function authenticate(core: Core, authorization = ''): string {
  const key = /^bearer +(\S+)$/i.exec(authorization)?.[1];
  const client = key && core.cache.stored.clients.get(hashKey(key));
  if (client) return client;
  throw new HttpError(401, 'unauthorized', key ? 'This key is not known' : 'Send a key as "Authorization: Bearer KEY"');
}

/** A route as a plain Node handler, which works inside Express and ahead of it. */
export function serve(route: Route, { core, intake }: Services): Handler {
  const readBody = jsonReader(route.bodyLimit ?? '1MB');
  return async (request, response) => {
    try {
      const { headers } = request;
      const client = route.open ? '' : authenticate(core, headers.authorization);
      const query = route.query && checked(route.query, request.query ?? {}, 'query');
      const body = route.body && checked(route.body, await readBody(request, response));
      const params = (request.params ?? {}) as Record<string, string>;
      const reply = await route.handle({ core, intake, client, params, headers, query, body, request, response });
      if (route.reply) sendJson(response, route.status ?? 200, 'application/json; charset=utf-8', reply);
      else if (!route.produces) response.writeHead(204).end();
    } catch (error) {
      sendProblem(response, error);
    }
  };
}
