import { once } from 'node:events';
import path from 'node:path';
import { spawnApart, spawnYielding, STAGE, type ChildSpec } from '../processes/child';

const MAIN = path.join(__dirname, '../main.js');

/** Helper threads only take the processor from PostgreSQL and Temporal. */
const NO_GC_THREADS = '--single-threaded-gc';

/** V8 collects lazily up to its limit, which by default follows the machine's memory. */
const SMALL_HEAP = ['--max-old-space-size=512', '--max-semi-space-size=8', NO_GC_THREADS];

/**
 * A batch's objects live for one commit. With room for them among the young, and no guess by V8 that they will last,
 * few reach the old heap.
 */
const BATCH_HEAP = [
  '--max-old-space-size=1024',
  '--initial-old-space-size=128',
  '--min-semi-space-size=32',
  '--max-semi-space-size=32',
  '--no-allocation-site-pretenuring',
  NO_GC_THREADS,
];

const ROLES = [
  { name: 'api', stage: STAGE.edge, spawn: spawnApart, flags: BATCH_HEAP },
  { name: 'gateway', stage: STAGE.edge, spawn: spawnApart, flags: BATCH_HEAP },
  // The wire must never wait for workflows.
  { name: 'worker', stage: STAGE.worker, spawn: spawnYielding, flags: SMALL_HEAP },
];

export function roleSpecs(env: NodeJS.ProcessEnv): ChildSpec[] {
  const notOverridden = (flag: string): boolean => !env.NODE_OPTIONS?.includes(flag.replace(/=.*/, ''));
  return ROLES.map(({ name, stage, spawn, flags }) => ({
    name,
    stage,
    launch: () =>
      spawn(process.execPath, [...flags.filter(notOverridden), MAIN, name], { env, stdio: ['ignore', 2, 2, 'ipc'] }),
    ready: (child, signal) => once(child, 'message', { signal }),
  }));
}
