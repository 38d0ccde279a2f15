// Every way in which data comes back, on embedded servers and with PostgreSQL's own tools.
import fs from 'node:fs';
import path from 'node:path';
import { findPostgresTool } from '../../../cli/embedded/postgres-program';
import { NOTICE, postrider } from '../../cli/helpers';
import { startPlatform, type Platform } from '../../support/platform';
import { query } from '../../support/servers';
import { sh, workDir } from './helpers';

const dir = workDir();
const at = (name: string) => path.join(dir, name);

async function on<Result>(name: string, work: (platform: Platform) => Promise<Result>) {
  const platform = await startPlatform({ embedded: true, dataDir: at(name) });
  try {
    return await work(platform);
  } finally {
    await platform.stop();
  }
}

const heldIn = async (platform: Platform) => (await platform.call('GET', '/v1/restore')).held?.messages;
const run = async (...args: string[]) => expect(await postrider(args)).toMatchObject({ code: 0, stderr: '' });

beforeAll(() => on('first', (platform) => platform.call('POST', '/v1/messages', NOTICE)));

test('a restart, a crash of PostgreSQL and a renamed directory are not restores', async () => {
  fs.renameSync(at('first'), at('original'));
  await on('original', async (platform) => {
    await platform.kill('postgres');
  });
  expect(await on('original', heldIn)).toBeUndefined();
});

test('a back-up of a stopped platform is restored into a new directory', async () => {
  await run('backup', at('backup'), '--data-dir', at('original'));
  await run('restore', at('backup'), '--data-dir', at('restored'));
  expect(fs.readFileSync(at('restored/secret'))).toEqual(fs.readFileSync(at('original/secret')));
  expect(await on('restored', heldIn)).toBe(1);
});

test('a copied data directory is noticed', async () => {
  await sh('cp -a original copy', dir);
  expect(await on('copy', heldIn)).toBe(1);
});

test('recovery to a new timeline is noticed, unless failover is declared lossless', async () => {
  const recover = () =>
    sh(
      `cd original/postgres; echo "restore_command = 'false'" >> postgresql.conf; touch recovery.signal; chown --reference=. recovery.signal`,
      dir,
    );
  await recover();
  await on('original', async (platform) => {
    expect((await platform.call('GET', '/v1/restore')).held).toMatchObject({
      messages: 1,
      cause: expect.stringContaining('point in time'),
    });
    await platform.call('POST', '/v1/restore/release');
    await query(platform.databaseUrl, "ALTER DATABASE postrider SET postrider.failover = 'lossless'");
  });
  await recover();
  expect(await on('original', heldIn)).toBeUndefined();
});

test('pg_restore is noticed, by an owner with no special rights, even over the same database', async () => {
  await on('original', async ({ databaseUrl }) => {
    await query(databaseUrl, "CREATE ROLE plain LOGIN PASSWORD 'plain'");
    await query(databaseUrl, 'CREATE DATABASE plain OWNER plain');
    const url = Object.assign(new URL(databaseUrl), { username: 'plain', password: 'plain', pathname: 'plain' }).href;
    const { postgres } = JSON.parse(fs.readFileSync(at('backup/manifest.json'), 'utf8'));
    const tools = { url, PATH: `${path.dirname(findPostgresTool('pg_restore', postgres)!)}:${process.env.PATH}` };
    const notice = async () => {
      await query(url, 'SELECT notice_restore()');
      return (await query(url, "SELECT count(*)::int FROM audit_log WHERE action = 'restore.hold'"))[0].count;
    };
    await sh('pg_restore --no-owner --exit-on-error -d "$url" backup/database.dump', dir, tools);
    expect([await notice(), await notice()]).toEqual([1, 1]);
    await sh(
      `pg_dump -Fc -f again.dump "$url"; psql "$url" -c 'DROP OWNED BY plain'; pg_restore -d "$url" again.dump`,
      dir,
      tools,
    );
    expect(await notice()).toBe(2);
  });
});

test('an operator can declare a restore that left no trace', async () => {
  await run('restored', 'hold', '--data-dir', at('original'));
  expect(await on('original', heldIn)).toBe(1);
});
