import fs from 'node:fs';
import path from 'node:path';
import { listIfPresent } from '../files';
import type { Account } from './account';
import { cacheDir, cachedBinDirs, installFromConda } from './conda';
import { ask, onPath, pathDirs } from './programs';
import { provide } from './provide';

export const OLDEST_MAJOR = 15;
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

const majorOfProgram = (file: string, account?: Account): number =>
  Number(/\) (\d+)/.exec(ask(file, ['--version'], account) ?? '')?.[1]);

/** Asked as the account that will run it, which rules out a copy that it cannot read. */
function majorIn(binDir: string, account: Account | undefined): number {
  if (!fs.existsSync(path.join(binDir, 'initdb'))) return NaN;
  return majorOfProgram(path.join(binDir, 'postgres'), account);
}

/** Existing data can be read only by the major version that wrote it. */
export function findPostgres(dataMajor: number | undefined, account: Account | undefined): string | undefined {
  const suits = (major: number): boolean => (dataMajor ? major === dataMajor : major >= OLDEST_MAJOR);
  return candidateDirs(cacheDir(account)).find((dir) => suits(majorIn(dir, account)));
}

/** The oldest copy that can serve a server: a newer one writes what that server cannot read back. */
export function findPostgresTool(tool: string, serverMajor: number): string | undefined {
  return candidateDirs(cacheDir())
    .map((dir) => path.join(dir, tool))
    .map((file) => ({ file, major: majorOfProgram(file) }))
    .filter(({ major }) => major >= serverMajor)
    .sort((a, b) => a.major - b.major)[0]?.file;
}

export function providePostgresTool(tool: string, major: number): Promise<string> {
  const { signal } = new AbortController();
  return provide(
    {
      title: `${tool}, of PostgreSQL ${major} or later,`,
      find: () => findPostgresTool(tool, major),
      installers: [(): Promise<void> => installFromConda(`postgresql=${major}`, cacheDir(), signal)],
      systemCommands: {
        brew: `brew install postgresql@${major}`,
        'apt-get': `apt-get update && apt-get install -y postgresql-client-${major}`,
        dnf: `dnf install -y postgresql${major}`,
        zypper: `zypper install -y postgresql${major}`,
      },
      advice: "Or run this command on the database's own host.",
    },
    signal,
  );
}

/** The directory of PostgreSQL's programs. */
export function providePostgres(
  dataMajor: number | undefined,
  account: Account | undefined,
  signal: AbortSignal,
): Promise<string> {
  const cache = cacheDir(account);
  const major = dataMajor ?? MAJOR_TO_INSTALL;
  return provide(
    {
      title: dataMajor
        ? `PostgreSQL ${dataMajor}, which made this data directory,`
        : `PostgreSQL ${OLDEST_MAJOR} or later`,
      find: () => findPostgres(dataMajor, account),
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
