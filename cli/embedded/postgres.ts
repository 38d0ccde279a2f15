import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { keptSecret } from '../files';
import { poll, spawnApart, STAGE } from '../processes/child';
import { LOOPBACK, reserveFreePort } from '../processes/ports';
import type { Supervisor } from '../processes/supervisor';
import { postgresAccount, type Account } from './account';
import {
  copyOf,
  createCluster,
  entranceTo,
  majorOf,
  OWNER,
  readPidFile,
  removeStaleLocks,
  writeTuning,
  type Cluster,
} from './postgres-cluster';
import { providePostgres } from './postgres-program';
import { serverEnvironment } from './programs';
import { ServerLog } from './server-log';

/** Not 5432, which the system's own server may want later. */
const USUAL_PORT = 15432;
/** macOS allows 103 bytes, Linux 107. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface EmbeddedPostgres {
  url: string;
  /** Through a Unix socket, which costs less, unless the path is too long for one. */
  localUrl: string;
}

/** A cluster stays with the user that it was made for, even if a better one has been added since. */
function accountFor(dir: string): Account | undefined {
  const account = postgresAccount();
  const stats = fs.statSync(dir, { throwIfNoEntry: false });
  return account && stats && stats.uid !== 0 ? { uid: stats.uid | 0, gid: stats.gid | 0 } : account;
}

function launch({ dir, binDir, account }: Cluster, flags: string[], output: number): ChildProcess {
  removeStaleLocks(dir);
  const entrance = entranceTo(dir, account);
  try {
    return spawnApart(path.join(binDir, 'postgres'), ['-D', entrance.path, ...flags], {
      ...account,
      cwd: '/',
      env: serverEnvironment(),
      stdio: ['ignore', output, output, entrance.fd ?? 'ignore'],
    });
  } finally {
    if (entrance.fd !== undefined) fs.closeSync(entrance.fd);
  }
}

/** Resolves once it accepts connections, however long recovery from a crash takes. */
export async function startPostgres(supervisor: Supervisor): Promise<EmbeddedPostgres> {
  const { dataDir, signal } = supervisor;
  const dir = path.join(dataDir, 'postgres');
  const account = accountFor(dir);
  const major = majorOf(dir);
  const cluster = { dir, account, binDir: await providePostgres(major, account, signal) };
  const password = keptSecret(path.join(dataDir, 'postgres-password'));
  if (major === undefined) await createCluster(cluster, password, signal);
  writeTuning(cluster);

  const port = await reserveFreePort(USUAL_PORT);
  const hasSocket = Buffer.byteLength(path.join(dir, `.s.PGSQL.${port}`)) <= MAX_SOCKET_PATH_BYTES;
  const flags = Object.entries({
    port,
    listen_addresses: LOOPBACK,
    unix_socket_directories: hasSocket ? '.' : '',
    fsync: 'on',
    synchronous_commit: 'on',
    'postrider.directory': copyOf(dir),
  }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);

  const output = new ServerLog(dataDir, 'postgres');
  await supervisor.start({
    name: 'postgres',
    stage: STAGE.server,
    launch: () => output.lend((fd) => launch(cluster, flags, fd)),
    ready: (_, ended) => poll(() => readPidFile(dir).status === 'ready', ended),
    lastWords: () => output.lastWords(),
  });

  const url = `postgresql://${OWNER}:${password}@${LOOPBACK}:${port}/${OWNER}`;
  return { url, localUrl: hasSocket ? `${url}?host=${encodeURIComponent(dir)}` : url };
}
