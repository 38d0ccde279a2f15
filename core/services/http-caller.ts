// Calls to business systems. Private networks are allowed, since that is where they live.
import { lookup } from 'node:dns/promises';
import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import { isLinkLocal, namesLinkLocal } from '../domain/addresses';

const MAX_REPLY_BYTES = 64 * 1024;

export interface HttpCall {
  headers: Record<string, string>;
  body: string | Buffer;
  /** Bounds the whole call, the reply's body included. */
  signal: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The body went on past its first 64 KB. */
  truncated: boolean;
}

type Resolve = (host: string) => Promise<{ address: string; family: number }[]>;

const refusal = (host: string): Error => new Error(`${host} is a link-local address, which is never called`);

/** The socket connects to the very addresses that were checked, so a name cannot change in between. */
export const guardedLookup =
  (resolve: Resolve): LookupFunction =>
  (host, { all }, callback) => {
    resolve(host).then(
      (found) => {
        if (found.some(({ address }) => isLinkLocal(address))) callback(refusal(host), []);
        else callback(null, all ? found : (found[0]?.address ?? ''), found[0]?.family);
      },
      (error: Error) => callback(error, []),
    );
  };

export const safeLookup = guardedLookup((host) => lookup(host, { all: true }));

// Idle connections are closed before the 5 s after which many servers do so, which could cross a request.
const AGENT = { keepAlive: true, timeout: 4000, lookup: safeLookup };
const plain = { request: http.request, agent: new http.Agent(AGENT) };
const secure = { request: https.request, agent: new https.Agent(AGENT) };

/** Resolves with any reply, a redirect too, which it never follows. */
export async function post(address: string, { headers, body, signal }: HttpCall): Promise<HttpReply> {
  const url = new URL(address);
  // An address in figures is not looked up.
  if (namesLinkLocal(url)) throw refusal(url.hostname);
  const { request, agent } = url.protocol === 'https:' ? secure : plain;
  const options = { method: 'POST', agent, signal, headers: { 'user-agent': 'Postrider', ...headers } };
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on('error', reject).end(body),
  );
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of reply as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) break;
  }
  return {
    status: reply.statusCode ?? 0,
    headers: reply.headers,
    body: Buffer.concat(chunks, Math.min(bytes, MAX_REPLY_BYTES)),
    truncated: bytes > MAX_REPLY_BYTES,
  };
}
