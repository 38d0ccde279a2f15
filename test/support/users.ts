import type { Platform } from './platform';

export const PASSWORD = 'correct horse battery';

type Headers = Record<string, string | undefined>;

/** Calls the API as the console does: with the cookies that it has been given, and no key. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  constructor(
    private readonly platform: Platform,
    readonly name = '',
  ) {}

  get cookie() {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  async request(method: string, route: string, body?: unknown, headers: Headers = {}) {
    const own = { authorization: undefined, cookie: this.cookie, 'x-postrider-console': '1' };
    const reply = await this.platform.request(method, route, body, { ...own, ...headers });
    for (const line of reply.headers.getSetCookie()) this.cookies.set(...(line.split(/[=;]/, 2) as [string, string]));
    return reply;
  }

  async call(method: string, route: string, body?: unknown) {
    const reply = await this.request(method, route, body);
    if (reply.status >= 300) throw new Error(`${method} ${route} gave ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  signIn(password = PASSWORD, name = this.name) {
    return this.request('POST', '/v1/session', { name, password });
  }

  useLink(link: string, fields: object = {}) {
    return this.request('POST', '/v1/session/link', { token: link.split('=')[1], password: PASSWORD, ...fields });
  }
}

let serial = 0;

/** A new user, signed in, whose password is PASSWORD. */
export async function addUser(platform: Platform, role: string, name = `${role}${++serial}`) {
  const user = new Visitor(platform, name);
  const { link } = await platform.call('POST', '/v1/users', { name, role });
  expect(await user.useLink(link)).toMatchObject({ status: 204 });
  return user;
}

/** A key of someone other than the platform's own administrator. */
export async function addColleagueKey(platform: Platform, name: string): Promise<string> {
  return (await (await addUser(platform, 'admin')).call('PUT', `/v1/keys/${name}`)).key;
}
