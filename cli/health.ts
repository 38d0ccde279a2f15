import { once } from 'node:events';
import { createServer } from 'node:http';
import type { RunningRole } from '../core/runtime/settings';
import { LOOPBACK } from './processes/ports';

/** For a container's health check: 200 while the role can reach what it needs, and else 503 with the reason. */
export async function serveHealth(running: RunningRole, port: number): Promise<void> {
  const server = createServer((_, response) => {
    running.check().then(
      () => response.end('ok\n'),
      (error: Error) => response.writeHead(503).end(`${error.message}\n`),
    );
  });
  await once(server.listen(port, LOOPBACK), 'listening');
}
