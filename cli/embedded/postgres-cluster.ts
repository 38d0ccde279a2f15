import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CliError } from '../exit';
import { draftDirectory, listIfPresent, publish, readIfPresent } from '../files';
import { startOf } from '../processes/identity';
import { canEnter, type Account } from './account';
import { run, serverEnvironment } from './programs';

/** The name of both the role and the database. */
export const OWNER = 'postrider';

export interface Cluster {
  dir: string;
  binDir: string;
  account: Account | undefined;
}

/** How PostgreSQL's programs are to name a directory. They must inherit `fd`, if there is one, as descriptor 3. */
export interface Entrance {
  path: string;
  fd?: number;
}

/**
 * The user that runs PostgreSQL for root cannot pass through a private directory, such as root's home. Handing it the
 * cluster's directory already open lets it in there and nowhere else, so no permission changes and no data moves.
 */
export function entranceTo(dir: string, account: Account | undefined): Entrance {
  if (canEnter(path.dirname(dir), account)) return { path: dir };
  if (process.platform === 'linux') return { path: '/proc/self/fd/3', fd: fs.openSync(dir, 'r') };
  throw new CliError(
    `PostgreSQL cannot run as root, and other users cannot reach ${dir}. Run as an ordinary user, or choose another --data-dir.`,
  );
}

export function majorOf(dir: string): number | undefined {
  const version = readIfPresent(path.join(dir, 'PG_VERSION'));
  return version === undefined ? undefined : parseInt(version);
}

/** Tells a cluster from its copies, which the database takes for restores. PostgreSQL never replaces this file. */
export function copyOf(dir: string): string {
  const file = path.join(dir, 'global/pg_control');
  // The server explains its absence better than we could.
  if (!fs.existsSync(file)) return '';
  const { ino, birthtimeNs } = fs.statSync(file, { bigint: true });
  // A file system that keeps no time of birth gives that of the last change. A file that has just been copied has the two
  // alike anywhere, so the directory is asked, which `writeTuning` has changed.
  const cluster = fs.statSync(dir, { bigint: true });
  return `${ino}-${cluster.birthtimeNs === cluster.ctimeNs ? 0 : birthtimeNs}`;
}

/** Builds the cluster under another name, so that one that exists is complete. */
export async function createCluster(cluster: Cluster, password: string, signal: AbortSignal): Promise<void> {
  const { dir, binDir, account } = cluster;
  const draft = draftDirectory(dir);
  if (account) fs.chownSync(draft, account.uid, account.gid);
  const entrance = entranceTo(draft, account);
  const options = { ...account, cwd: '/', env: serverEnvironment(), extraFd: entrance.fd, signal };
  try {
    const settings = ['--username', OWNER, '--encoding=UTF8', '--locale=C', '--auth=reject'];
    await run(path.join(binDir, 'initdb'), ['-D', entrance.path, ...settings], options);
    await run(path.join(binDir, 'postgres'), ['--single', '-D', entrance.path, '-c', 'exit_on_error=on', 'postgres'], {
      ...options,
      input: `alter role ${OWNER} password '${password}'\ncreate database ${OWNER}\n`,
    });
  } finally {
    if (entrance.fd !== undefined) fs.closeSync(entrance.fd);
  }
  const access = 'local all all scram-sha-256\nhost all all 127.0.0.1/32 scram-sha-256\n';
  fs.writeFileSync(path.join(draft, 'pg_hba.conf'), access, { flush: true });
  fs.appendFileSync(path.join(draft, 'postgresql.conf'), "include_if_exists 'postrider.conf'\n", { flush: true });
  publish(draft, dir);
}

/** Tuning for a queue that is mostly written to. It goes in a file, not in flags, so that ALTER SYSTEM overrides it. */
export function writeTuning({ dir, account }: Cluster): void {
  const memoryMb = Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;
  const tuning = {
    shared_buffers: `${Math.round(Math.max(32, Math.min(512, memoryMb / 8)))}MB`,
    work_mem: '16MB',
    max_connections: 200,
    wal_buffers: '16MB',
    // Every commit would wait while a new 16 MB segment is filled with zeros and synced.
    wal_init_zero: 'off',
    max_wal_size: '4GB',
    random_page_cost: 1.1,
    // Compiling a plan takes longer than any of our statements.
    jit: 'off',
    autovacuum_vacuum_cost_limit: 1000,
    timezone: 'UTC',
    // The details of an error quote the row, and so a customer's number and text.
    log_error_verbosity: 'terse',
  };
  const lines = Object.entries(tuning).map(([name, value]) => `${name} = '${value}'\n`);
  const file = path.join(dir, 'postrider.conf');
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, `# Rewritten at every start. Override with ALTER SYSTEM.\n${lines.join('')}`, { flag: 'wx' });
  if (account) fs.chownSync(file, account.uid, account.gid);
}

/** The lines of postmaster.pid that we need. A crash can leave it empty. */
export function readPidFile(dir: string): { pid: number; startedMs: number; status?: string } {
  const lines = (readIfPresent(path.join(dir, 'postmaster.pid')) ?? '').split('\n');
  return { pid: Number(lines[0]), startedMs: Number(lines[2]) * 1000, status: lines[7]?.trim() };
}

/**
 * PostgreSQL takes any process with the pid in its lock file, a zombie included, for a running server. Removing the
 * file is safe against survivors of a crash: it still refuses to start while one is attached to its shared memory.
 */
export function removeStaleLocks(dir: string): void {
  const { pid, startedMs } = readPidFile(dir);
  const holder = pid > 0 ? startOf(pid) : undefined;
  if (holder && Math.abs(holder.epochMs - startedMs) < 2000) {
    throw new CliError(`a PostgreSQL server that Postrider did not start (pid ${pid}) is using ${dir}`);
  }
  for (const file of listIfPresent(dir)) {
    if (/^(postmaster\.pid$|\.s\.PGSQL\.)/.test(path.basename(file))) fs.rmSync(file, { force: true });
  }
}
