import { readdirSync, readFileSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sharedServers, startPlatform, type Platform } from '../support/platform';
import { query } from '../support/servers';
import { until } from '../support/until';
import { family, listenOnFreePort, NOTICE, postrider, scratch, survivors } from './helpers';

const make = scratch();

test('Ctrl-C leaves no process behind, and a warm start finds the key and the messages', async () => {
  const dataDir = make.dir();
  const cold = await make.platform({ embedded: true, dataDir });
  const { id } = await cold.call('POST', '/v1/messages', NOTICE);
  const processes = family(cold.up.pid);
  const children = Object.values(cold.running().pids);
  expect(children).toHaveLength(5);
  expect(processes.map(({ pid }) => pid)).toEqual(expect.arrayContaining(children));

  process.kill(-cold.up.pid, 'SIGINT');
  expect(await cold.up.exited).toBe(0);
  expect(survivors(processes)).toEqual([]);
  expect(readdirSync(dataDir)).not.toContain('running.json');
  expect(cold.log()).not.toMatch(/a child process ended|did not stop in time/);
  expect(cold.log()).not.toContain(cold.key);

  const warm = await make.platform({ embedded: true, dataDir });
  expect(warm.key).toBe(cold.key);
  expect(await warm.call('GET', `/v1/messages/${id}`)).toMatchObject({ text: NOTICE.text });
});

describe('two copies started at the same instant', () => {
  let starts: Promise<Platform>[];
  let one: Platform;
  let other: Platform;
  beforeAll(async () => {
    starts = [startPlatform({ embedded: true }), startPlatform({ embedded: true })];
    [one, other] = await Promise.all(starts);
  });
  afterAll(() => Promise.allSettled(starts.map(async (start) => (await start).stop())));

  test('each get servers of their own', async () => {
    expect(one.running().temporal.address).not.toBe(other.running().temporal.address);

    const { id } = await one.call('POST', '/v1/messages', NOTICE);
    await until('the workflow', () => one.temporal().workflow.getHandle(`message-${id}`).describe());
    expect((await other.request('GET', `/v1/messages/${id}`)).status).toBe(404);
    await expect(other.temporal().workflow.getHandle(`message-${id}`).describe()).rejects.toThrow(/not found/i);
  });

  test('have servers that are private and durable, and workflows yield to the wire', async () => {
    const [settings] = await query(
      one.databaseUrl,
      `select current_setting('fsync') as fsync, current_setting('synchronous_commit') as commit,
            current_setting('listen_addresses') as listens, current_setting('server_encoding') as encoding, datcollate
       from pg_database where datname = current_database()`,
    );
    expect(settings).toEqual({ fsync: 'on', commit: 'on', listens: '127.0.0.1', encoding: 'UTF8', datcollate: 'C' });

    const guessed = Object.assign(new URL(one.databaseUrl), { password: 'postrider' }).href;
    await expect(query(guessed, 'select 1')).rejects.toThrow('password authentication failed');
    for (const name of ['admin-key', 'secret', 'postgres-password', 'running.json']) {
      expect(statSync(path.join(one.dataDir, name)).mode & 0o777).toBe(0o600);
    }
    expect(statSync(one.dataDir).mode & 0o777).toBe(0o700);

    const lowered = Math.min(os.getPriority() + 5, 19);
    expect(os.getPriority(one.pid('gateway'))).toBe(os.getPriority());
    expect([os.getPriority(one.pid('worker')), os.getPriority(one.pid('temporal'))]).toEqual([lowered, lowered]);
  });
});

test.each([
  ['DATABASE_URL', 'temporal'],
  ['TEMPORAL_ADDRESS', 'postgres'],
])('with %s set, only %s is embedded', async (given, embedded) => {
  const { DATABASE_URL, ...temporal } = await sharedServers();
  const platform = await make.platform({ embedded: true, env: given === 'DATABASE_URL' ? { DATABASE_URL } : temporal });
  expect(Object.keys(platform.running().pids).sort()).toEqual(['api', 'gateway', embedded, 'worker']);
  expect((await platform.request('POST', '/v1/messages', NOTICE)).status).toBe(202);
});

describe('on servers and with a key that it is given', () => {
  const key = 'a-key-that-the-operator-chose';
  let platform: Platform;
  beforeAll(async () => void (platform = await startPlatform({ env: { POSTRIDER_ADMIN_KEY: key } })));
  afterAll(() => platform?.stop());

  test('the key works and is never written down', async () => {
    expect((await postrider(['status', '--data-dir', platform.dataDir], { POSTRIDER_ADMIN_KEY: key })).code).toBe(0);
    const files = readdirSync(platform.dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
    const written = files.map(({ name }) => readFileSync(path.join(platform.dataDir, name), 'utf8'));
    expect(written.join() + platform.log()).not.toContain(key);
  });

  test('a data directory in use is refused, and its owner carries on', async () => {
    const { code, stderr } = await postrider(['up', '--data-dir', platform.dataDir, '--port', '0']);
    expect(code).toBe(1);
    expect(stderr).toContain(`in use by another Postrider (pid ${platform.up.pid})`);
    expect((await postrider(['status', '--data-dir', platform.dataDir], { POSTRIDER_ADMIN_KEY: key })).code).toBe(0);
  });

  test('a role can run in a second copy, which stops cleanly on SIGTERM', async () => {
    const gateway = await platform.startRole('gateway');
    expect(gateway.pid).not.toBe(platform.pid('gateway'));
    expect(await gateway.stop()).toBe(0);
  });
});

test('a busy API port is an error', async () => {
  const { port, close } = await listenOnFreePort();
  const { code, stderr } = await postrider(['up', '--data-dir', make.dir(), '--port', String(port)]);
  await close();
  expect(code).toBe(1);
  expect(stderr).toContain(`Port ${port} on 127.0.0.1 is in use`);
});

test('a wrong setting is named once', async () => {
  const { code, stderr } = await postrider(['up', '--data-dir', make.dir(), '--port', '0'], {
    POSTRIDER_TIME_ZONE: 'Beijing',
  });
  expect(code).toBe(2);
  expect(stderr).toBe('postrider: POSTRIDER_TIME_ZONE must be a time zone such as Asia/Shanghai\n');
});

test('a role without its settings says which are missing', async () => {
  const { code, stderr } = await postrider(['gateway']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/DATABASE_URL is not set.*TEMPORAL_ADDRESS is not set.*POSTRIDER_SECRET is not set/);
});
