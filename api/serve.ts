import type { IncomingMessage, ServerResponse } from 'node:http';
import { maskData } from '../core/domain/masking';
import { checked } from '../core/domain/refusal';
import { authorize, identify, ownFilter, unknownKey, type Caller } from './access';
import { auditRead } from './audit-reads';
import { jsonReader } from './body';
import { maskedResponses, maskReply, openCursor } from './masking';
import { problemOf, type Problem } from './problem';
import type { Call, Route, Services } from './route';

export type Handler = (
  request: IncomingMessage & { params?: object; query?: object },
  response: ServerResponse,
) => Promise<void>;

export function sendText(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(text) }).end(text);
}

export function setRetryAfter(response: ServerResponse, { status, retryAfter }: Problem): void {
  if (retryAfter !== undefined || status === 503) response.setHeader('retry-after', retryAfter ?? 1);
}

export function sendProblem(response: ServerResponse, error: unknown): void {
  if (response.destroyed) return;
  const problem = problemOf(error);
  // Half a download must not look like a whole one.
  if (response.headersSent) return void response.destroy();
  if (problem.status === 401) response.setHeader('www-authenticate', 'Bearer');
  setRetryAfter(response, problem);
  const shown = maskedResponses.has(response) ? maskData(problem) : problem;
  sendText(response, problem.status, 'application/problem+json', JSON.stringify(shown));
}

/** What a request gives, not yet checked. */
export interface Given extends Pick<Call<unknown, unknown>, 'params' | 'headers' | 'query' | 'request' | 'response'> {
  readBody(): unknown;
}

/** Rights, validation and the work itself, alike for JSON and for SOAP. An open route has no caller. */
export async function perform(
  route: Route,
  { core, intake }: Services,
  caller: Caller | undefined,
  given: Given,
): Promise<unknown> {
  const { params, headers, request, response } = given;
  const scope = caller && (await authorize(core, caller, route, params.id));
  const isViewer = caller?.role === 'viewer';
  if (isViewer) maskedResponses.add(response);
  let query =
    route.query &&
    checked(route.query, isViewer ? openCursor(core.vault, given.query as object) : given.query, 'query');
  let body = route.body && checked(route.body, await given.readBody());
  // Its client may have been removed while the body came.
  if (caller && scope && !core.rules.settings.clients.has(caller.name)) throw unknownKey();
  if (caller && scope === 'query') query = ownFilter(caller, query);
  if (caller && scope === 'body') body = ownFilter(caller, body);
  if (caller && !scope && route.method === 'GET')
    await auditRead(core, caller, route, { ...params, ...(query as object) });
  const call = { core, intake, caller, client: caller?.name ?? '', params, headers, query, body, request, response };
  return isViewer ? maskReply(core.vault, await route.handle(call)) : route.handle(call);
}

/** A route as a plain Node handler, which works inside Express and ahead of it. */
export function serve(route: Route, services: Services): Handler {
  const readJson = jsonReader(route.bodyLimit ?? '1MB');
  return async (request, response) => {
    try {
      const caller = route.open ? undefined : await identify(services.core, request);
      // Customers' data must not stay behind in a shared computer's cache.
      if (caller?.isUser) response.setHeader('cache-control', 'no-store');
      const reply = await perform(route, services, caller, {
        params: (request.params ?? {}) as Record<string, string>,
        headers: request.headers,
        query: request.query ?? {},
        readBody: () => readJson(request, response),
        request,
        response,
      });
      if (route.reply)
        sendText(response, route.status ?? 200, 'application/json; charset=utf-8', JSON.stringify(reply));
      else if (!route.produces) response.writeHead(204).end();
    } catch (error) {
      sendProblem(response, error);
    }
  };
}
