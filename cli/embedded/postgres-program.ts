import fs from 'node:fs';
import path from 'node:path';
import { listIfPresent } from '../files';
import type { Account } from './account';
import { cacheDir, cachedBinDirs, installFromConda } from './conda';
import { ask, onPath, pathDirs } from './programs';
import { provide } from './provide';

const OLDEST_MAJOR = 15;
const MAJOR_TO_INSTALL = 17;

/** Packagers keep the server off PATH, in a directory for each version below one of these. */
const USUAL_PLACES = [
  { parent: '/usr/lib/postgresql', name: /^\d+$/ },
  { parent: '/usr', name: /^pgsql-/ },
  { parent: '/usr/lib', name: /^postgresql-?\d+$/ },
  { parent: '/usr/libexec', name: /^postgresql\d+$/ },
  { parent: '/usr/local', name: /^pgsql$/ },
  { parent: '/opt/homebrew/opt', name: /^postgresql/ },
  { parent: '/usr/local/opt', name: /^postgresql/ },
  { parent: '/Applications/Postgres.app/Contents/Versions', name: /^\d+$/ },
];

function candidateDirs(cache: string): string[] {
  const pgConfig = onPath('pg_config');
  const configured = pgConfig && ask(pgConfig, ['--bindir']);
  const usual = USUAL_PLACES.flatMap(({ parent, name }) =>
    listIfPresent(parent)
      .filter((dir) => name.test(path.basename(dir)))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .flatMap((dir) => [path.join(dir, 'bin'), dir]),
  );
  return [...pathDirs(), ...(configured ? [configured] : []), ...usual, ...cachedBinDirs(cache)];
}

/** Asked as the account that will run it, which rules out a copy that it cannot read. */
function majorIn(binDir: string, account: Account | undefined): number {
  if (!fs.existsSync(path.join(binDir, 'initdb'))) return NaN;
  return Number(/\) (\d+)/.exec(ask(path.join(binDir, 'postgres'), ['--version'], account) ?? '')?.[1]);
}

/** The directory of PostgreSQL's programs. Existing data can be read only by the major version that wrote it. */
export function providePostgres(
  dataMajor: number | undefined,
  account: Account | undefined,
  signal: AbortSignal,
): Promise<string> {
  const cache = cacheDir(account);
  const suits = (major: number): boolean => (dataMajor ? major === dataMajor : major >= OLDEST_MAJOR);
  const major = dataMajor ?? MAJOR_TO_INSTALL;
  return provide(
    {
      title: dataMajor
        ? `PostgreSQL ${dataMajor}, which made this data directory,`
        : `PostgreSQL ${OLDEST_MAJOR} or later`,
      find: () => candidateDirs(cache).find((dir) => suits(majorIn(dir, account))),
      installers: [(): Promise<void> => installFromConda(`postgresql=${major}`, cache, signal)],
      systemCommands: {
        brew: `brew install postgresql@${major}`,
        'apt-get': `apt-get update && apt-get install -y postgresql${dataMajor ? `-${dataMajor}` : ''}`,
        dnf: `dnf install -y postgresql${dataMajor ?? ''}-server`,
        zypper: `zypper install -y postgresql${dataMajor ?? ''}-server`,
      },
      advice: 'Or run `postrider up` with DATABASE_URL set to a server of your own.',
    },
    signal,
  );
}
