import { once } from 'node:events';
import type { Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { log } from '../core/runtime/log';
import { newKey } from '../core/runtime/secrets';
import type { RunningRole, Settings } from '../core/runtime/settings';
import { Intake } from '../core/services/accept';
import { ADMIN, setAdminKey } from '../core/services/change-settings';
import { Core } from '../core/services/core';
import { makeFirstLink } from '../core/services/users';
import { Courier } from '../core/services/webhooks/courier';
import { serveConsole } from './console';
import { drain } from './drain';
import { securityHeaders } from './headers';
import { createServer } from './https';
import { HttpError } from './problem';
import type { Route, Services } from './route';
import { routes } from './routes';
import { sendRoute } from './routes/messages';
import { soapRoute } from './routes/soap';
import { sendProblem, serve } from './serve';
import { temporalUi } from './temporal-ui';

const TIMEOUTS = {
  // Longer than the minute for which load balancers and clients commonly keep a connection.
  keepAliveTimeout: 75_000,
  // A list of millions of rows is read only as fast as it is stored.
  requestTimeout: 30 * 60_000,
};

function createApp(services: Services): Express {
  const app = express().use(securityHeaders, temporalUi(services.core));
  const expressPath = ({ path }: Route): string => path.replace(/\{(\w+)\}/g, ':$1');
  for (const route of routes) {
    app[route.method.toLowerCase() as Lowercase<Route['method']>](expressPath(route), serve(route, services));
  }
  for (const route of routes) {
    const allowed = routes
      .filter(({ path }) => path === route.path)
      .map(({ method }) => method)
      .join(', ');
    app.all(expressPath(route), (_request, response) => {
      response.setHeader('allow', allowed);
      throw new HttpError(405, 'method_not_allowed', `This address takes ${allowed}`);
    });
  }
  app.use(serveConsole());
  app.use(() => {
    throw new HttpError(404, 'not_found', 'There is no such route; /openapi.json lists them');
  });
  app.use((error: unknown, _request: Request, response: Response, _next: NextFunction) => sendProblem(response, error));
  return app;
}

async function ensureAdminKey(core: Core): Promise<void> {
  const { adminKey } = core.settings;
  if (adminKey) return setAdminKey(core, adminKey);
  if ([...core.cache.stored.clients.values()].includes(ADMIN)) return;
  const key = newKey();
  await setAdminKey(core, key);
  process.stdout.write(`The admin key, shown this once: ${key}\n`);
}

/** `postrider up` shows a link in its banner instead. */
async function printFirstLink(core: Core, server: Server): Promise<void> {
  const link = core.settings.launcher ? undefined : await makeFirstLink(core);
  if (!link) return;
  const { address, port } = server.address() as AddressInfo;
  const host = ['0.0.0.0', '::'].includes(address) ? 'localhost' : isIPv6(address) ? `[${address}]` : address;
  const scheme = core.settings.certificate ? 'https' : 'http';
  process.stdout.write(
    `To become the first administrator, open this within an hour: ${scheme}://${host}:${port}${link.path}\n`,
  );
}

export async function startApi(settings: Settings): Promise<RunningRole> {
  const core = await Core.open(settings, 'api');
  await ensureAdminKey(core);
  const services = { core, intake: new Intake(core) };
  const app = createApp(services);
  // Express's routing costs more than all else in a single send, so those routes go ahead of it.
  const ahead = new Map([sendRoute, soapRoute].map((route) => [route.path, serve(route, services)]));

  const server = createServer(settings.certificate, TIMEOUTS, (request, response) => {
    if (!server.listening) response.setHeader('connection', 'close');
    const send = request.method === 'POST' && ahead.get(request.url ?? '');
    if (send) void send(request, response);
    else app(request, response);
  });
  await once(server.listen(settings.port, settings.host), 'listening');
  log.info({ host: settings.host, port: settings.port }, 'the API is listening');
  await printFirstLink(core, server);
  // Here and not in the worker, which yields the processor in just the bursts that make the most events.
  const courier = new Courier(core);

  return {
    check: core.cache.refresh,
    async stop() {
      await Promise.all([drain(server), courier.stop()]);
      await core.close();
    },
  };
}
