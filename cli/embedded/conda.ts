import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CliError } from '../exit';
import { listIfPresent, nearestExisting } from '../files';
import { lock } from '../processes/lock';
import { canEnter, isRoot, type Account } from './account';
import { onPath, run } from './programs';

/** Root's cache is outside its home, where the user that runs PostgreSQL could not read it. */
const SYSTEM_CACHE = '/var/cache/postrider';
const INSTALL_PATIENCE_MS = 30 * 60_000;
/** Written last. A conda environment cannot be moved, so it cannot be built aside and renamed. */
const COMPLETE = '.complete';

/** Where installed programs are kept, for `account` to run. */
export function cacheDir(account?: Account): string {
  const { POSTRIDER_CACHE_DIR: chosen, XDG_CACHE_HOME: caches } = process.env;
  if (chosen && canEnter(nearestExisting(path.resolve(chosen)), account)) return path.resolve(chosen);
  return isRoot() ? SYSTEM_CACHE : path.join(caches || path.join(os.homedir(), '.cache'), 'postrider');
}

/** The `bin` directories of the finished installs in a cache. */
export function cachedBinDirs(cache: string): string[] {
  return listIfPresent(cache)
    .filter((prefix) => fs.existsSync(path.join(prefix, COMPLETE)))
    .map((prefix) => path.join(prefix, 'bin'));
}

function findInstaller(): string {
  // A shell set up for conda has it as a function, and names the program in these variables.
  const found = [...['micromamba', 'mamba', 'conda'].map(onPath), process.env.MAMBA_EXE, process.env.CONDA_EXE];
  const installer = found.find(Boolean);
  if (!installer) throw new CliError('None of micromamba, mamba and conda is on PATH to install it with.');
  return installer;
}

/** Calls `start` under a umask that lets the user that runs PostgreSQL read what it, or a process it starts, makes. */
function readableByAll<T>(start: () => T): T {
  const umask = process.umask(0o022);
  try {
    return start();
  } finally {
    process.umask(umask);
  }
}

/** Installs a package of conda-forge, such as `postgresql=17`, unless another process does so meanwhile. */
export async function installFromConda(spec: string, cache: string, signal: AbortSignal): Promise<void> {
  const installer = findInstaller();
  const prefix = path.join(cache, spec.replace('=', '-'));
  readableByAll(() => fs.mkdirSync(cache, { recursive: true }));
  const held = await lock(`${prefix}.lock`, INSTALL_PATIENCE_MS, signal);
  if ('heldBy' in held) throw new CliError(`Process ${held.heldBy} is still installing ${spec}.`);
  try {
    if (fs.existsSync(path.join(prefix, COMPLETE))) return;
    console.error(`Installing ${spec} from conda-forge into ${prefix}…`);
    fs.rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', spec];
    await readableByAll(() => run(installer, args, { signal }));
    fs.writeFileSync(path.join(prefix, COMPLETE), '');
  } finally {
    held.release();
  }
}
