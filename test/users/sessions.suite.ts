import { reserveFreePort } from '../../cli/processes/ports';
import { launch } from '../support/platform';
import type { Scenario } from '../support/scenario';
import { addUser, PASSWORD, Visitor } from '../support/users';

export function sessionTests(scenario: () => Scenario) {
  const platform = () => scenario().platform;
  const status = async (user: Visitor) => (await user.request('GET', '/v1/me')).status;
  const audited = async (query: string) => (await platform().call('GET', `/v1/audit?${query}`)).items;
  let secondUrl: string;

  test('the first start prints a link that makes one administrator, once', async () => {
    const port = await reserveFreePort();
    secondUrl = `http://127.0.0.1:${port}`;
    const second = await platform().startRole('api', { POSTRIDER_PORT: String(port) });
    const [link, other] = [platform().up.log(), second.log()].map((log) => /http\S+#link=\S+/.exec(log)![0]);
    expect([link!.split('/#')[0], other!.split('/#')[0]]).toEqual([platform().url, secondUrl]);

    const first = new Visitor(platform(), 'Zhou');
    const fieldOf = async (fields: object) => (await first.useLink(link!, fields)).body.errors[0].field;
    expect([await fieldOf({}), await fieldOf({ name: 'Admin' })]).toEqual(['name', 'name']);
    expect(await fieldOf({ name: 'Zhou', password: 'short' })).toBe('password');
    const { headers } = await first.useLink(link!, { name: 'Zhou' });
    expect(headers.getSetCookie()[0]).toMatch(/^postrider-session-\w{8}=[\w-]{43}; Path=\/; HttpOnly; SameSite=Lax$/);
    expect(await first.call('GET', '/v1/me')).toMatchObject({ name: 'Zhou', role: 'admin', demo: false });

    for (const used of [link!, other!]) expect((await first.useLink(used, { name: 'wu' })).status).toBe(410);
    expect(await platform().call('POST', '/v1/first-link')).toEqual({});
    const kept = await Promise.all(
      ['users', 'sessions', 'user_browsers', 'audit_log'].map((table) => scenario().sql(`SELECT * FROM ${table}`)),
    );
    for (const secret of [PASSWORD, ...first.cookies.values()]) expect(JSON.stringify(kept)).not.toContain(secret);
    expect(kept[0]![0].password_hash).toMatch(/^scrypt\$32768,8,3\$/);
  });

  test('a session needs the header to change anything, is Secure under HTTPS, and ends on signing out', async () => {
    const user = new Visitor(platform(), 'ZHOU');
    const asForm = { 'x-postrider-console': undefined, 'content-type': 'text/plain' };
    const credentials = { name: user.name, password: PASSWORD };
    expect((await user.request('POST', '/v1/session', credentials, asForm)).body.code).toBe('csrf');
    await user.signIn();
    expect((await user.request('PUT', '/v1/holds/all', {}, asForm)).body.code).toBe('csrf');
    expect((await user.request('POST', '/v1/messages', {}, asForm)).body.code).toBe('csrf');
    const { headers } = await user.request('GET', '/v1/me');
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'self';(?!.*script-src)/);
    expect(headers.get('cache-control')).toBe('no-store');

    const { cookie } = user;
    await user.call('DELETE', '/v1/session');
    expect((await user.request('GET', '/v1/me', undefined, { cookie })).status).toBe(401);
    expect((await audited('actor=Zhou&limit=2')).map(({ action }: any) => action)).toEqual([
      'sessions.end',
      'sessions.start',
    ]);
    const secure = await user.request('POST', '/v1/session', credentials, { 'x-forwarded-proto': 'https' });
    expect(secure.headers.getSetCookie()).toEqual(Array(2).fill(expect.stringMatching(/^__Host-.*; Secure/)));
  });

  test('wrong passwords are limited across two APIs, and lock out no browser that the user has used', async () => {
    const user = await addUser(platform(), 'operator');
    const guess = async (url: string) => {
      const body = JSON.stringify({ name: user.name, password: 'not the password' });
      return (await fetch(`${url}/v1/session`, { method: 'POST', headers: { 'x-postrider-console': '1' }, body }))
        .status;
    };
    const statuses = await Promise.all([0, 1, 2, 3].flatMap(() => [platform().url, secondUrl].map(guess)));
    expect(statuses.sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
    expect(await audited(`action=sessions.refuse&subject=${user.name}`)).toHaveLength(5);

    const elsewhere = new Visitor(platform(), user.name);
    expect((await elsewhere.signIn()).body).toMatchObject({
      code: 'too_many_attempts',
      retryAfter: expect.any(Number),
    });
    expect((await user.signIn()).status).toBe(204);
    await scenario().sql('UPDATE password_attempts SET ends_at = now()');
    expect((await elsewhere.signIn()).status).toBe(204);

    expect((await elsewhere.signIn('x', 'typed my password here')).body.code).toBe('wrong_password');
    expect(await audited('action=sessions.refuse&limit=1')).toMatchObject([{ subject: '(unknown)' }]);
  });

  test('a session ends when idle, when old, and with a new password, a new role or a removal', async () => {
    const user = await addUser(platform(), 'operator');
    const age = (column: string, by: string) =>
      scenario().sql(`UPDATE sessions SET ${column} = ${column} - $2::interval WHERE name = $1`, [user.name, by]);
    for (let times = 0; times < 2; times++) {
      await age('used_at', '50 minutes');
      expect(await status(user)).toBe(200);
    }
    const other = new Visitor(platform(), user.name);
    const change = (current: string) => other.request('PUT', '/v1/me/password', { current, password: PASSWORD });
    const endings = [
      () => age('used_at', '61 minutes'),
      async () => {
        await age('used_at', '50 minutes');
        expect((await user.request('GET', '/v1/me', undefined, { 'x-postrider-unattended': '1' })).status).toBe(200);
        await user.request('GET', '/temporal/api/v1/namespaces');
        await age('used_at', '11 minutes');
      },
      () => age('started_at', '16 hours'),
      async () => {
        await other.signIn();
        expect((await change('not the password')).body.errors).toMatchObject([{ field: 'current' }]);
        await change(PASSWORD);
        expect(await status(other)).toBe(200);
      },
      () => platform().call('PUT', `/v1/users/${user.name}`, { role: 'viewer' }),
    ];
    for (const end of endings) {
      await end();
      expect(await status(user)).toBe(401);
      expect((await user.signIn()).status).toBe(204);
    }
    await platform().call('DELETE', `/v1/users/${user.name}`);
    expect(await status(user)).toBe(401);
  });

  test('a locked-out administrator gets a new link from the command line', async () => {
    const command = launch(['user', 'reset', 'zhou', '--data-dir', platform().dataDir]);
    expect(await command.exited).toBe(0);
    const user = new Visitor(platform(), 'Zhou');
    expect((await user.signIn()).status).toBe(401);
    await user.useLink(/http\S+#link=\S+/.exec(command.log())![0]);
    expect(await status(user)).toBe(200);
    expect((await user.request('DELETE', '/v1/users/zhou')).body.code).toBe('wrong_state');
  });

  test("a link ends with its time, or with its maker's password or rights", async () => {
    const maker = await addUser(platform(), 'admin');
    const invite = async (name: string) => (await maker.call('POST', '/v1/users', { name, role: 'admin' })).link;
    const [late, doubtful] = [await invite('late'), await invite('doubtful')];
    await scenario().sql("UPDATE user_links SET expires_at = now() WHERE name = 'late'");
    expect((await new Visitor(platform()).useLink(late)).body.code).toBe('link_expired');
    const { link } = await platform().call('POST', `/v1/users/${maker.name}/reset`);
    expect((await new Visitor(platform()).useLink(doubtful)).body.code).toBe('link_expired');
    await maker.useLink(link);
    const orphan = await invite('orphan');
    await platform().call('DELETE', `/v1/users/${maker.name}`);
    expect((await new Visitor(platform()).useLink(orphan)).body.code).toBe('link_expired');
  });

  test("users, keys and clients never share a name, even a removed one's", async () => {
    await platform().call('POST', '/v1/users', { name: 'gone', role: 'viewer' });
    await platform().call('DELETE', '/v1/users/gone');
    await platform().call('PUT', '/v1/clients/billing', { categories: [] });
    const replies = [
      await platform().request('PUT', '/v1/clients/gone', { categories: [] }),
      await platform().request('PUT', '/v1/keys/zhou'),
      await platform().request('POST', '/v1/users', { name: 'Billing', role: 'viewer' }),
      await platform().request('POST', '/v1/users', { name: 'Zhou', role: 'viewer' }),
    ];
    expect(replies.map(({ body }) => body.code)).toEqual(Array(4).fill('name_taken'));
  });
}
