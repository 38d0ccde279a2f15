import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Webhook } from 'standardwebhooks';
import type { Platform } from '../support/platform';

let serial = 0;

/** A new client with one key, and ways to call with it. */
export async function addClient(platform: Platform, settings: Record<string, unknown>) {
  const name = `client${++serial}`;
  await platform.call('PUT', `/v1/clients/${name}`, settings);
  const { id: keyId, key } = await platform.call('POST', `/v1/clients/${name}/keys`);
  const headers = { authorization: `Bearer ${key}` };
  return {
    name,
    key: key as string,
    keyId: keyId as string,
    request: (method: string, route: string, body?: unknown, more = {}) =>
      platform.request(method, route, body, { ...headers, ...more }),
    call: (method: string, route: string, body?: unknown) => platform.call(method, route, body, headers),
  };
}
export type TestClient = Awaited<ReturnType<typeof addClient>>;

export interface Heard {
  at: number;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  events: any[];
}

/** A receiver that keeps what it is sent. `answer` can be replaced at any time. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    if (!body) return;
    const heard = {
      at: Date.now(),
      path: request.url!,
      headers: request.headers,
      body,
      events: JSON.parse(body).events,
    };
    receiver.heard.push(heard);
    receiver.answer(response, heard);
    if (response.writableEnded && response.statusCode < 300) receiver.taken.push(heard);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const receiver = {
    port,
    url: `http://127.0.0.1:${port}/hook`,
    heard: [] as Heard[],
    taken: [] as Heard[],
    answer: (response: ServerResponse, _heard: Heard): unknown => response.end(),
    /** Throws unless every delivery that was taken is signed with the secret. */
    events: (secret: string) => receiver.taken.flatMap((heard) => verify(secret, heard).events),
    stop() {
      server.close().closeAllConnections();
    },
  };
  return receiver;
}

export const verify = (secret: string, { body, headers }: Heard) =>
  new Webhook(secret).verify(body, headers as Record<string, string>) as { events: any[] };

/** What a receiver that ignores stale events believes, by message id. */
export function statusesOf(events: any[]) {
  const inOrder = events
    .filter(({ type }) => type === 'message.status')
    .sort((a, b) => a.data.sequence - b.data.sequence);
  return Object.fromEntries(inOrder.map(({ data }) => [data.id, data.status]));
}

/** A time zone in which it is about noon, so that no test of a daily quota meets midnight. */
export function noonZone() {
  const ahead = 12 - new Date().getUTCHours();
  return `Etc/GMT${ahead > 0 ? '-' : '+'}${Math.abs(ahead)}`;
}
