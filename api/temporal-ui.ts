// Temporal's UI has no login of its own, so it is reached through the console's sign-in and roles.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Router, type Request, type RequestHandler } from 'express';
import { covers, type Role } from '../core/domain/user';
import { TEMPORAL_UI_PATH } from '../core/runtime/settings';
import type { Core } from '../core/services/core';
import { auditAlone } from '../core/store/audit';
import { findSignedIn, needsRole } from './access';
import { requireOwnPage } from './cookies';
import { temporalPolicy } from './headers';
import { HttpError } from './problem';
import { sendProblem } from './serve';

/** No name can hold an encoded slash, by which the other side might read another action. */
const WORKFLOW_ACTION =
  /^\/api\/v1\/namespaces\/[\w.-]+\/workflows\/((?:[\w.:-]|%(?!2f|25)[\da-f]{2})+)\/(query|signal|cancel)(?:\/[\w-]+)?$/i;

/** What an operator can stop in the console too. Channels' and upkeep's workflows are the platform's own. */
const OPERATED = /^(message|campaign|run)-/;

/** A query only reads. Terminating, resetting or starting a workflow can strand messages. */
function leastRole({ method }: Request, workflow = '', action?: string): Role {
  if (method === 'GET' || method === 'HEAD') return 'viewer';
  if (method !== 'POST' || !action) return 'admin';
  if (action === 'query') return 'viewer';
  return OPERATED.test(workflow) ? 'operator' : 'admin';
}

function guard(core: Core): RequestHandler {
  return async (request, response, next) => {
    // What is judged must be what is forwarded, with no dots left for the other side to resolve.
    const { pathname, search } = new URL(request.originalUrl, 'http://localhost');
    if (pathname !== TEMPORAL_UI_PATH && !pathname.startsWith(`${TEMPORAL_UI_PATH}/`)) return next('router');
    request.url = pathname + search;
    const path = pathname.slice(TEMPORAL_UI_PATH.length);
    const [, workflow, action] = WORKFLOW_ACTION.exec(path) ?? [];
    const needed = leastRole(request, workflow, action);
    const opensPage = request.method === 'GET' && request.headers.accept?.includes('text/html') === true;
    // The UI also reads by itself, and does not say when.
    const user = await findSignedIn(core, request, opensPage || needed !== 'viewer');
    if (!user && opensPage) {
      return response.redirect(`/?${new URLSearchParams({ next: request.url }).toString()}`);
    }
    if (!user) throw new HttpError(401, 'unauthorized', 'Sign in to the console first');
    // The UI sends this header with every change.
    requireOwnPage(request, 'X-CSRF-Token');
    if (!covers(user.role, needed)) throw needsRole(needed);
    if (needed !== 'viewer') {
      const entry = { actor: user.name, action: `temporal.${action ?? 'change'}`, subject: workflow ?? path };
      await auditAlone(core.db, { ...entry, after: { method: request.method, path } });
    }
    next();
  };
}

/** The UI gets its own cookie, and none of ours. */
function withoutCredentials({ headers }: IncomingMessage): void {
  delete headers.authorization;
  headers.cookie = /(?:^|;\s*)(_csrf=[^;]*)/.exec(headers.cookie ?? '')?.[1] ?? '';
}

async function createProxy(uiUrl: string): Promise<RequestHandler> {
  const { createProxyMiddleware } = await import('http-proxy-middleware');
  return createProxyMiddleware({
    target: new URL(uiUrl).origin,
    changeOrigin: true,
    // Longer than the minute for which the UI waits on a history.
    proxyTimeout: 90_000,
    on: {
      proxyRes({ headers }) {
        for (const name of Object.keys(headers)) if (name.startsWith('access-control-')) delete headers[name];
      },
      error(_error, _request, response) {
        sendProblem(response as ServerResponse, new HttpError(502, 'bad_gateway', "Temporal's UI does not answer"));
      },
    },
  });
}

export function temporalUi(core: Core): Router {
  const { uiUrl } = core.settings.temporal;
  let proxy: Promise<RequestHandler> | undefined;
  const forward: RequestHandler = async (request, response, next) => {
    if (!uiUrl) throw new HttpError(404, 'not_found', "Set POSTRIDER_TEMPORAL_UI to the address of Temporal's UI");
    withoutCredentials(request);
    await (
      await (proxy ??= createProxy(uiUrl))
    )(request, response, next);
  };
  // The UI frames a workflow's summary and details from `render`, which its server has under its path twice.
  const frame: RequestHandler = ({ url }, response) => response.redirect(TEMPORAL_UI_PATH + url);
  return Router()
    .get(`${TEMPORAL_UI_PATH}/render`, temporalPolicy, frame)
    .all(`${TEMPORAL_UI_PATH}{/*rest}`, guard(core), temporalPolicy, forward);
}
