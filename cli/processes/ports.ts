import { randomInt } from 'node:crypto';
import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { CliError } from '../exit';

export const LOOPBACK = '127.0.0.1';

async function canListen(port: number, host: string): Promise<boolean> {
  const server = net.createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE') return false;
    throw new CliError(`Cannot listen on ${host} port ${port}: ${message}`);
  }
  await once(server.close(), 'close');
  return true;
}

async function isFree(port: number, host: string): Promise<boolean> {
  // macOS lets one address be bound although another program listens on all of them.
  if (process.platform === 'darwin' && !(await canListen(port, '0.0.0.0'))) return false;
  return canListen(port, host);
}

/**
 * Reserves a TCP port for a child, for as long as this process lives, by holding the UDP port of the same number.
 * Another copy of Postrider, whoever runs it, therefore passes over a port even while the child is yet to bind it or
 * is restarting. Without that, one copy's workers could reach the other's Temporal.
 */
export async function reservePort(port: number, host = LOOPBACK): Promise<boolean> {
  const token = dgram.createSocket('udp4').unref();
  const held = once(token, 'listening').then(
    () => true,
    (error: NodeJS.ErrnoException) => error.code !== 'EADDRINUSE',
  );
  token.bind(port, LOOPBACK);
  if ((await held) && (await isFree(port, host))) return true;
  token.close();
  return false;
}

/** The usual port or one soon after it, else any. */
export async function reserveFreePort(usual?: number, host = LOOPBACK): Promise<number> {
  for (let tries = 0; tries < 200; tries++) {
    // Below the range of outgoing connections, one of which could take the port while a child restarts.
    const port = usual !== undefined && tries < 10 ? usual + tries : randomInt(20_000, 32_000);
    if (await reservePort(port, host)) return port;
  }
  throw new CliError(`Found no free port on ${host}.`);
}
