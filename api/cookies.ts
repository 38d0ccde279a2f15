// The console's cookies, and the proof that a request which carries them comes from the console.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { TLSSocket } from 'node:tls';
import { parse, serialize } from 'cookie';
import { BROWSER_MEMORY_MS } from '../core/domain/user';
import { deriveToken } from '../core/runtime/secrets';
import type { Core } from '../core/services/core';
import { HttpError } from './problem';

type Cookie = 'session' | 'browser';

export const CONSOLE_HEADER = 'X-Postrider-Console';

/** The console says so of what a page asks by itself, which must not keep the session alive. */
export const isUnattended = ({ headers }: IncomingMessage): boolean => 'x-postrider-unattended' in headers;

/** Whoever forges the header only makes their own cookies stricter. */
export const isHttps = ({ socket, headers }: IncomingMessage): boolean =>
  socket instanceof TLSSocket || /^https\b/.test(String(headers['x-forwarded-proto']));

/** Browsers share cookies among a host's ports, so each platform has names of its own. */
const nameOf = ({ settings }: Core, request: IncomingMessage, cookie: Cookie): string =>
  `${isHttps(request) ? '__Host-' : ''}postrider-${cookie}-${deriveToken(settings.secret, 'cookies').slice(0, 8)}`;

export function readCookie(core: Core, request: IncomingMessage, cookie: Cookie): string | undefined {
  return request.headers.cookie && parse(request.headers.cookie)[nameOf(core, request, cookie)];
}

/** An empty value removes it. The session's cookie goes when the browser closes. */
export function setCookie(core: Core, response: ServerResponse, cookie: Cookie, value: string): void {
  const life = cookie === 'browser' ? BROWSER_MEMORY_MS / 1000 : undefined;
  response.appendHeader(
    'set-cookie',
    serialize(nameOf(core, response.req, cookie), value, {
      path: '/',
      httpOnly: true,
      sameSite: 'lax',
      secure: isHttps(response.req),
      maxAge: value ? life : 0,
    }),
  );
}

/** A page from another origin cannot add a header without our leave, which we never give. */
export function requireOwnPage({ method, headers }: IncomingMessage, header = CONSOLE_HEADER): void {
  if (method === 'GET' || method === 'HEAD' || header.toLowerCase() in headers) return;
  throw new HttpError(403, 'csrf', `Without a key, a request that changes anything needs the header "${header}: 1"`);
}
