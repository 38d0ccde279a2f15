import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { sharedServers } from '../support/platform';
import { postrider, scratch } from './helpers';

const make = scratch();

/** A data directory made by a PostgreSQL that no machine has, and a micromamba that runs `script`. */
async function upWithInstaller(script: string) {
  const [dataDir, tools] = [make.dir(), make.dir()];
  chmodSync(tools, 0o755);
  mkdirSync(path.join(dataDir, 'postgres'));
  writeFileSync(path.join(dataDir, 'postgres/PG_VERSION'), '99\n');
  writeFileSync(path.join(tools, 'micromamba'), `#!/bin/sh\necho "$@" >> "${tools}/calls"\n${script}`, { mode: 0o755 });
  const { TEMPORAL_ADDRESS } = await sharedServers();
  const env = { TEMPORAL_ADDRESS, PATH: `${tools}:${process.env.PATH}`, POSTRIDER_CACHE_DIR: `${tools}/cache` };
  const result = await postrider(['up', '--data-dir', dataDir, '--port', '0'], env);
  return { ...result, calls: readFileSync(path.join(tools, 'calls'), 'utf8'), cache: env.POSTRIDER_CACHE_DIR };
}

test('data from a PostgreSQL that cannot be had gets a message that names the version and the ways out', async () => {
  const { code, stderr, calls, cache } = await upWithInstaller('mkdir -p "$5/bin"; echo "no such package"; exit 1');
  expect(code).toBe(1);
  expect(calls).toContain('--override-channels -c conda-forge postgresql=99');
  expect(stderr).toMatch(
    /PostgreSQL 99, which made this data directory, was not found[^]*no such package[^]*DATABASE_URL/,
  );
  expect(existsSync(path.join(cache, 'postgresql-99/.complete'))).toBe(false);
});

test('a server that keeps failing to start is given up on, with its last words', async () => {
  const { code, stderr } = await upWithInstaller(`
    mkdir -p "$5/bin" && cd "$5/bin" && touch initdb
    printf '#!/bin/sh\\n[ "$1" = --version ] && echo "postgres (PostgreSQL) 99.0" && exit\\necho disk full; exit 7' > postgres
    chmod 755 postgres`);
  expect(code).toBe(1);
  expect(stderr).toMatch(/postgres did not start: exit code 7[^]*disk full/);
});
