import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { nameSchema, textSchema } from '../../core/domain/names';
import { Refusal } from '../../core/domain/refusal';
import { MAX_PASSWORD_LENGTH, newPasswordSchema } from '../../core/domain/user';
import { demoPath, hashKey, newToken } from '../../core/runtime/secrets';
import { changePassword, enterDemo, findLink, redeemLink, signIn, signOut } from '../../core/services/sign-in';
import type { Visitor } from '../../core/services/sign-in';
import { readCookie, requireOwnPage, setCookie } from '../cookies';
import { HttpError } from '../problem';
import { route, type Call } from '../route';

const password = z.string().max(MAX_PASSWORD_LENGTH);
const token = z.string().max(100).describe('What follows `#link=`');

/** Another origin's page must not sign a browser in. It can no more send JSON's media type than a header of ours. */
function refuseOtherPages(request: IncomingMessage): void {
  if (!/^application\/json\b/.test(request.headers['content-type'] ?? '')) requireOwnPage(request);
}

async function enter(call: Call<unknown, unknown>, start: (visitor: Visitor) => Promise<string>): Promise<void> {
  const { core, request, response } = call;
  refuseOtherPages(request);
  const browser = readCookie(core, request, 'browser') || newToken();
  const session = await start({ address: request.socket.remoteAddress ?? '', browser });
  const earlier = readCookie(core, request, 'session');
  if (earlier) await signOut(core, earlier);
  setCookie(core, response, 'session', session);
  setCookie(core, response, 'browser', browser);
}

export const sessionRoutes = [
  route({
    method: 'POST',
    path: '/v1/session',
    summary: 'Sign in. The session is a cookie',
    open: true,
    body: z.strictObject({ name: textSchema(64).trim(), password }),
    bodyLimit: '10KB',
    handle: (call) => enter(call, (visitor) => signIn(call.core, call.body.name, call.body.password, visitor)),
  }),

  route({
    method: 'DELETE',
    path: '/v1/session',
    summary: 'Sign out',
    open: true,
    async handle({ core, request, response }) {
      requireOwnPage(request);
      await signOut(core, readCookie(core, request, 'session') ?? '');
      setCookie(core, response, 'session', '');
    },
  }),

  route({
    method: 'POST',
    path: '/v1/session/link/check',
    summary: 'Say whose one-time link this is, without using it up',
    open: true,
    body: z.strictObject({ token }),
    bodyLimit: '10KB',
    reply: z.object({ name: z.string().nullable().describe('Null for the first administrator, who chooses one') }),
    handle: ({ core, body }) => findLink(core.db, body.token),
  }),

  route({
    method: 'POST',
    path: '/v1/session/link',
    summary: 'Choose a password with a one-time link, and sign in',
    open: true,
    body: z.strictObject({ token, name: nameSchema.optional(), password: newPasswordSchema }),
    bodyLimit: '10KB',
    handle: (call) => enter(call, (visitor) => redeemLink(call.core, call.body, visitor)),
  }),

  route({
    method: 'PUT',
    path: '/v1/me/password',
    summary: 'Change your password, which ends your other sessions',
    body: z.strictObject({ current: password, password: newPasswordSchema }),
    handle(call) {
      if (!call.caller?.isUser) throw new HttpError(403, 'forbidden', 'A key has no password');
      return enter(call, (visitor) => changePassword(call.core, call.client, call.body, visitor));
    },
  }),

  route({
    method: 'GET',
    path: '/demo/{token}',
    summary: 'Open the console of `up --demo`, with the link that it prints',
    open: true,
    status: 303,
    produces: 'text/plain',
    async handle(call) {
      const { launcher, secret } = call.core.settings;
      // Hashes are compared, so that the time tells nothing of the token.
      if (launcher !== 'demo' || hashKey(`/demo/${call.params.token}`) !== hashKey(demoPath(secret))) {
        throw new Refusal('not_found', 'This is not the link of a running demo');
      }
      await enter(call, (visitor) => enterDemo(call.core, visitor));
      call.response.writeHead(303, { location: '/' }).end();
    },
  }),
];
