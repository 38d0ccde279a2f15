import { randomUUID } from 'node:crypto';
import { OPERATOR_ROUTES, VIEWER_ROUTES } from '../../api/roles';
import { routes } from '../../api/routes';
import { demoPath } from '../../core/runtime/secrets';
import { addClient } from '../clients/helpers';
import type { Scenario } from '../support/scenario';
import { until } from '../support/until';
import { addUser, Visitor } from '../support/users';

export function roleTests(scenario: () => Scenario) {
  let s: Scenario;
  let viewer: Visitor, operator: Visitor, admin: Visitor;
  let category: string;
  const audited = async (query: string) => (await s.platform.call('GET', `/v1/audit?${query}`)).items;

  beforeAll(async () => {
    s = scenario();
    [viewer, operator, admin] = await Promise.all([
      addUser(s.platform, 'viewer'),
      addUser(s.platform, 'operator'),
      addUser(s.platform, 'admin'),
      s.addChannel(),
    ]);
    category = await s.addCategory({ approvalAbove: 1 });
  });

  async function draft(author: Visitor, numbers = [s.number(), s.number()]) {
    const { id } = await author.call('POST', '/v1/campaigns', { name: 'March', category, text: 'For ${phone}' });
    await author.call('PUT', `/v1/campaigns/${id}/recipients`, ['phone', ...numbers].join('\n'));
    return `/v1/campaigns/${id}`;
  }

  test('every route refuses a stranger, and every role that it does not list', async () => {
    const names = routes.map(({ method, path }) => `${method} ${path}`);
    expect(names).toEqual(expect.arrayContaining([...VIEWER_ROUTES, ...OPERATOR_ROUTES]));
    expect(VIEWER_ROUTES.filter((name) => !name.startsWith('GET'))).toEqual([
      'PUT /v1/me/password',
      'POST /v1/preview',
    ]);
    for (const [index, { method, path, open, produces }] of routes.entries()) {
      const name = names[index]!;
      if (open) continue;
      // Only JSON and CSV are masked.
      if (VIEWER_ROUTES.includes(name)) expect([undefined, 'text/csv']).toContain(produces);
      const address = path.replace(/\{\w+\}/g, randomUUID());
      const outcomes = [];
      for (const user of [new Visitor(s.platform), viewer, operator, admin]) {
        // A body that no route takes, so that those who are let in change next to nothing.
        const { status } = await user.request(method, address, method === 'GET' ? undefined : '[0]');
        outcomes.push([401, 403, 500].includes(status) ? status : 'in');
      }
      const listed = (list: string[]) => (list.includes(name) ? 'in' : 403);
      const expected = [401, listed(VIEWER_ROUTES), listed([...VIEWER_ROUTES, ...OPERATOR_ROUTES]), 'in'];
      expect([name, outcomes]).toEqual([name, expected]);
    }
  });

  test('a viewer sees no whole number on any route, and can still page through numbers', async () => {
    const [to, other] = [s.number(), s.number()];
    const { id } = await s.send({ category, to, text: `Call ${other.slice(3)}`, reference: to });
    await s.untilStatus(id, 'delivered');
    const campaign = (await draft(operator, [to, other, other, `${to}x`])).split('/').at(-1)!;
    await operator.call('POST', '/v1/subscriptions', { number: to, account: '61', category });
    for (const number of [to, other]) await operator.call('PUT', `/v1/numbers/${number}`, { note: `Was ${other}` });

    let masked = 0;
    for (const name of VIEWER_ROUTES.filter((one) => one.startsWith('GET'))) {
      const path = name.slice(4).replace('{number}', to);
      const address = path.replace('{id}', path.includes('campaigns') ? campaign : id);
      const shown = JSON.stringify((await viewer.request('GET', address)).body);
      expect(`${name} ${shown}`).not.toMatch(new RegExp(`${to.slice(3)}|${other.slice(3)}`));
      if (shown.includes('139****')) masked++;
    }
    expect(masked).toBeGreaterThanOrEqual(7);
    expect(await operator.call('GET', `/v1/messages/${id}`)).toMatchObject({ to });

    const first = await viewer.call('GET', '/v1/numbers?limit=1');
    expect(JSON.stringify(first)).not.toContain(to.slice(3));
    const second = await viewer.call('GET', `/v1/numbers?limit=1&cursor=${first.nextCursor}`);
    expect(second.items).toMatchObject([{ number: `+86139****${other.slice(-4)}` }]);

    // A cursor of the viewer's own making would tell on which side of it a masked number lies.
    expect((await viewer.request('GET', '/v1/numbers?cursor=861390')).status).toBe(422);

    // Without its plus, a short foreign number looks like any other figure.
    for (const number of ['+6591234567', '+6591234568']) await operator.call('PUT', `/v1/opt-outs/${number}`);
    expect(JSON.stringify(await viewer.call('GET', '/v1/opt-outs?limit=1'))).not.toContain('91234567');

    await s.send({ category: await s.addCategory({ name: other.slice(3) }) });
    const download = () => viewer.call('GET', '/v1/stats/export?by=category');
    await until('a masked line', async () => (await download()).includes(`139****${other.slice(-4)}`));
  });

  test('look-ups and exports are audited, without the whole number', async () => {
    const number = s.number();
    for (let times = 0; times < 2; times++) await admin.call('GET', `/v1/messages?to=${number.slice(3)}`);
    await admin.call('GET', '/v1/messages');
    await admin.call('GET', `/v1/messages/export?to=${number.slice(3)}`);
    const masked = `+86139****${number.slice(-4)}`;
    expect(await audited(`actor=${admin.name}&limit=2`)).toMatchObject([
      { action: 'exports', subject: '/v1/messages/export', after: { to: expect.arrayContaining([masked]) } },
      { action: 'look-ups', subject: masked },
    ]);
    expect(await audited(`subject=${encodeURIComponent(masked)}`)).toHaveLength(1);
    await viewer.call('GET', '/v1/messages?reference=bill-7');
    expect(await audited('subject=bill-7')).toMatchObject([{ actor: viewer.name, action: 'look-ups' }]);
  });

  test('an author cannot approve through a key, or through a user whom they have just let in', async () => {
    const path = await draft(admin);
    const withKey = (key: string, method: string, route: string) =>
      s.platform.request(method, route, undefined, { authorization: `Bearer ${key}` });
    const child = (await admin.call('PUT', '/v1/keys/child')).key;
    const grandchild = (await withKey(child, 'PUT', '/v1/keys/grandchild')).body.key;
    const puppet = new Visitor(s.platform);
    await puppet.useLink((await admin.call('POST', '/v1/users', { name: 'puppet', role: 'operator' })).link);
    const refused = [
      await admin.request('POST', `${path}/approve`),
      await withKey(child, 'POST', `${path}/approve`),
      await withKey(grandchild, 'POST', `${path}/approve`),
      await puppet.request('POST', `${path}/approve`),
    ];
    expect(refused.map(({ body }) => body.code)).toEqual(Array(4).fill('second_person_required'));
    expect(await operator.call('POST', `${path}/approve`)).toMatchObject({ approvedBy: operator.name });
    expect(await puppet.call('POST', `${await draft(admin)}/approve`)).toMatchObject({ approvedBy: 'puppet' });
  });

  test('a client that is given the right keeps the subscriptions of its own categories', async () => {
    const [own, number] = [await s.addCategory(), s.number().slice(3)];
    const client = await addClient(s.platform, { categories: [own], subscriptions: true });
    await operator.call('POST', '/v1/subscriptions', { number, account: '61', category });
    await client.call('POST', '/v1/subscriptions', { number, account: '62', category: own });
    const refused = await Promise.all([
      client.request('POST', '/v1/subscriptions', { number, account: '63', category }),
      client.request('DELETE', `/v1/subscriptions?number=${number}&account=61&category=${category}`),
      client.request('POST', `/v1/subscriptions/import?category=${category}`, `phone,account\n${number},63`),
    ]);
    expect(refused.map(({ body }) => body.code)).toEqual(Array(3).fill('category_not_allowed'));
    expect((await client.call('GET', `/v1/subscriptions?number=${number}`)).items).toMatchObject([{ account: '62' }]);
    await client.call('DELETE', `/v1/subscriptions?number=${number}&account=62&category=${own}`);
    expect((await operator.call('GET', `/v1/subscriptions?number=${number}`)).items).toMatchObject([{ account: '61' }]);
  });

  test("Temporal's UI is behind the sign-in and the roles, and gets none of our cookies", async () => {
    const workflow = '/temporal/api/v1/namespaces/default/workflows/message-1';
    const ask = async (user: Visitor, action: string) =>
      (await user.request('POST', `${workflow}/${action}`, {}, { 'x-csrf-token': 't' })).status;
    const outcomes = [];
    for (const user of [new Visitor(s.platform), viewer, operator, admin]) {
      outcomes.push([await ask(user, 'query/state'), await ask(user, 'signal/cancel'), await ask(user, 'terminate')]);
    }
    expect(outcomes).toEqual([
      [401, 401, 401],
      [200, 403, 403],
      [200, 200, 403],
      [200, 200, 200],
    ]);
    expect(await audited(`actor=${operator.name}&action=temporal`)).toMatchObject([{ subject: 'message-1' }]);
    const elsewhere = (user: Visitor, rest: string) =>
      user.request('POST', workflow.replace('message-1', rest), {}, { 'x-csrf-token': 't' });
    expect((await elsewhere(operator, 'channel-main/cancel')).status).toBe(403);
    expect((await elsewhere(viewer, 'message-1%2Fsignal/query')).status).toBe(403);
    expect((await admin.request('POST', `${workflow}/terminate`)).body.code).toBe('csrf');

    const { body, headers } = await viewer.request('GET', workflow, undefined, { cookie: `${viewer.cookie}; _csrf=t` });
    expect(body).toEqual({ url: workflow, cookie: '_csrf=t' });
    expect(headers.get('access-control-allow-origin')).toBeNull();
    const page = await fetch(`${s.platform.url}/temporal/x`, { headers: { accept: 'text/html' }, redirect: 'manual' });
    expect(page.headers.get('location')).toBe('/?next=%2Ftemporal%2Fx');
    const pane = await fetch(`${s.platform.url}/temporal/render?content=x`, { redirect: 'manual' });
    expect(pane.headers.get('location')).toBe('/temporal/temporal/render?content=x');
  });

  test("the demo's link opens nothing outside the demo", async () => {
    expect((await new Visitor(s.platform).request('GET', demoPath(SECRET))).status).toBe(404);
  });
}

export const SECRET = 'the secret of this platform';
