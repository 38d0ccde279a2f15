import { DAY_MS } from '../../core/domain/duration';
import { startScenario, type Scenario } from '../support/scenario';

let s: Scenario;
beforeAll(async () => {
  s = await startScenario();
});
afterAll(() => s?.stop());

const entries = async (query: string) => (await s.platform.call('GET', `/v1/audit?${query}`)).items;
const as = (key: string) => ({ authorization: `Bearer ${key}` });
const makeKey = async (name: string) => (await s.platform.call('PUT', `/v1/keys/${name}`)).key;
const statusWith = async (key: string) => (await s.platform.request('GET', '/v1/stats', undefined, as(key))).status;

describe('the audit log', () => {
  test('shows a setting before and after, and never its password', async () => {
    const { name, settings } = await s.addChannel({ password: 'first-pw', window: 8 });
    await s.platform.call('PUT', `/v1/channels/${name}`, { ...settings, password: 'other-pw', window: 16 });
    await s.platform.call('DELETE', `/v1/channels/${name}`);
    expect(await entries(`action=channels&subject=${name}`)).toMatchObject([
      { actor: 'admin', action: 'channels.delete', before: { window: 16 }, after: null },
      { action: 'channels.put', before: { window: 8 }, after: { window: 16, password: '(set)' } },
      { action: 'channels.put', before: null, after: { window: 8 } },
    ]);
    expect(await entries('action=channels.delete')).toHaveLength(1);
    expect(await entries('action=channels.p')).toEqual([]);
    expect(JSON.stringify(await entries('limit=1000'))).not.toMatch(/first-pw|other-pw/);
  });

  test('has a cancel signal that was sent straight to Temporal', async () => {
    const { id } = await s.send({ category: 'bill', sendAt: new Date(Date.now() + DAY_MS).toISOString() });
    await (await s.workflow(id)).signal('cancel');
    await s.untilStatus(id, 'canceled');
    expect(await entries('actor=temporal')).toMatchObject([
      { action: 'messages.cancel', subject: id, before: 'scheduled', after: 'canceled' },
    ]);
  });

  test('is read in pages and by time', async () => {
    for (let index = 0; index < 12; index++) await s.addCategory();
    const all = await entries('action=categories');
    const first = await s.platform.call('GET', '/v1/audit?action=categories&limit=7');
    const second = await s.platform.call('GET', `/v1/audit?action=categories&limit=7&cursor=${first.nextCursor}`);
    expect([all.length, second.nextCursor]).toEqual([12, undefined]);
    expect([...first.items, ...second.items]).toEqual(all);

    const { at } = all[5];
    expect(await entries(`action=categories&from=${at}`)).toEqual(all.filter((entry: any) => entry.at >= at));
    expect(await entries(`action=categories&until=${at}`)).toEqual(all.filter((entry: any) => entry.at < at));
    expect((await s.platform.request('GET', '/v1/audit?cursor=1e9')).status).toBe(422);
  });

  test.each(["UPDATE audit_log SET actor = 'x'", 'DELETE FROM audit_log', 'TRUNCATE audit_log'])('refuses %s', (sql) =>
    expect(s.sql(sql)).rejects.toThrow('append-only'),
  );
});

describe('a named key', () => {
  test('acts under its name, and is neither stored nor shown again', async () => {
    const key = await makeKey('李明');
    await s.platform.call('PUT', '/v1/holds/storm', { category: 'arrears' }, as(key));
    const message = { to: s.number(), category: 'bill', text: 'Your bill is ready' };
    const { id } = await s.platform.call('POST', '/v1/messages', message, as(key));

    expect(await entries('actor=李明')).toMatchObject([{ action: 'holds.put', subject: 'storm' }]);
    expect((await s.platform.call('GET', '/v1/messages?client=李明')).items).toMatchObject([{ id }]);
    const list = await s.platform.call('GET', '/v1/keys');
    expect(list.items).toContainEqual({ name: '李明', createdAt: expect.any(String), madeBy: ['admin'] });
    const kept = [list, await s.sql('SELECT * FROM api_keys'), await entries('limit=1000'), s.platform.log()];
    expect(JSON.stringify(kept)).not.toContain(key);
  });

  test('stops working as soon as it is replaced or revoked', async () => {
    const [old, fresh] = [await makeKey('wang'), await makeKey('wang')];
    expect([await statusWith(old), await statusWith(fresh)]).toEqual([401, 200]);
    await s.platform.call('DELETE', '/v1/keys/wang');
    expect(await statusWith(fresh)).toBe(401);
    expect((await s.platform.request('DELETE', '/v1/keys/wang')).status).toBe(404);
    const actions = (await entries('subject=wang&actor=admin')).map(({ action }: any) => action);
    expect(actions).toEqual(['keys.delete', 'keys.put', 'keys.put']);
  });

  test.each(['admin', 'system', 'Temporal', 'a%2Fb'])('cannot be called %s', async (name) => {
    for (const method of ['PUT', 'DELETE']) {
      const { status, body } = await s.platform.request(method, `/v1/keys/${name}`);
      expect([status, body.errors[0].field]).toEqual([422, 'name']);
    }
  });
});
