import { readSettings } from '../../core/runtime/settings';
import { Core } from '../../core/services/core';
import { Sources } from '../../core/services/sources';
import { startPlatform, type Platform } from '../support/platform';
import { freshDatabase, query } from '../support/servers';
import { until } from '../support/until';

const POSTRIDER_SECRET = 'a secret for the tests of sources';
let platform: Platform;
let core: Core;
let url: string;
let copies: Sources[];

beforeAll(async () => {
  [platform, url] = await Promise.all([startPlatform({ env: { POSTRIDER_SECRET } }), freshDatabase()]);
  await platform.call('PUT', '/v1/sources/billing', { url, maxConnections: 3 });
  const env = { DATABASE_URL: platform.databaseUrl, TEMPORAL_ADDRESS: 'unused', POSTRIDER_SECRET };
  core = await Core.open(readSettings(env), 'test');
  copies = [new Sources(core), new Sources(core)];
});
afterAll(async () => {
  await Promise.all(copies.map((sources) => sources.close()));
  await core.close();
  await platform.stop();
});

test.each([
  { url: 'postgres://li:hush%2Fhush@127.0.0.1:5432/crm' },
  { url: 'postgres://li@127.0.0.1:5432/crm?password=hush/hush' },
  { url: 'postgres://li@127.0.0.1:5432/crm', password: 'hush/hush' },
])('a password is sealed, kept, and never shown: %j', async (source) => {
  const shown = { name: 'crm', url: 'postgres://li@127.0.0.1:5432/crm', maxConnections: 20 };
  expect(await platform.call('PUT', '/v1/sources/crm', source)).toEqual(shown);
  expect(await platform.call('PUT', '/v1/sources/crm', { url: shown.url })).toEqual(shown);
  const stored = await query(
    platform.databaseUrl,
    'SELECT s::text FROM settings s UNION ALL SELECT a::text FROM audit_log a',
  );
  expect(JSON.stringify([stored, platform.log()])).not.toContain('hush');
  await core.cache.refresh();
  expect(core.vault.open(core.cache.stored.secrets.get('sources/crm')!)).toBe('hush/hush');
  await platform.call('DELETE', '/v1/sources/crm');
  expect((await platform.request('GET', '/v1/sources/crm')).status).toBe(404);
});

test.each(['mysql://li:hush@db/crm', 'postgres://li:12/hush@db/crm', 'postgres://li:hush%@db/crm', 'hush'])(
  'the address %s is refused without being repeated',
  async (url) => {
    const { status, body } = await platform.request('PUT', '/v1/sources/bad', { url });
    expect([status, body.errors[0].field]).toEqual([422, 'url']);
    expect(JSON.stringify(body)).not.toContain('hush');
  },
);

test('the cap holds over two pools, as of two processes', async () => {
  let [running, most] = [0, 0];
  const uses = Array.from({ length: 12 }, (_, index) =>
    copies[index % 2]!.use('billing', AbortSignal.timeout(20_000), async (connection) => {
      most = Math.max(most, ++running);
      await connection.query('SELECT pg_sleep(0.2)');
      running--;
    }),
  );
  await Promise.all(uses);
  expect(most).toBe(3);
});

test('a read takes values, writes nothing, and is canceled by its signal', async () => {
  const read = (sql: string, values: unknown[] = [], signal = AbortSignal.timeout(20_000)) =>
    copies[1]!.read('billing', signal, sql, values);
  expect(await read('SELECT $1::text AS said', ["'; --"])).toEqual([{ said: "'; --" }]);
  await expect(read('CREATE TABLE t ()')).rejects.toThrow('read-only');

  const sleepers = async () =>
    (await query(url, `SELECT FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(61)'`)).length;
  const stop = new AbortController();
  const sleeping = read('SELECT pg_sleep(61)', [], stop.signal);
  await until('the statement to run', sleepers);
  stop.abort(new Error('enough'));
  await expect(sleeping).rejects.toThrow('enough');
  await until('the statement to stop', async () => (await sleepers()) === 0);
});
