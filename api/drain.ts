import { once } from 'node:events';
import type { Server } from 'node:http';
import net from 'node:net';

const DRAIN_MS = 5000;
const QUIET_MS = 500;

/**
 * Takes no new connection, and lets the requests under way finish. Closing an idle connection loses a request that is
 * on its way down it, so those stay open while callers still use them. Each such reply closes its own.
 */
export async function drain(server: Server): Promise<void> {
  // The HTTP server's own `close` would drop them at once.
  const closed = once(net.Server.prototype.close.call(server), 'close');
  const closingIdle = setInterval(() => server.closeIdleConnections(), QUIET_MS);
  server.on('request', () => closingIdle.refresh());
  const impatience = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await closed;
  clearInterval(closingIdle);
  clearTimeout(impatience);
}
