import { once } from 'node:events';
import path from 'node:path';
import { spawnApart, spawnYielding, STAGE, type ChildSpec } from '../processes/child';

const MAIN = path.join(__dirname, '../main.js');

/** V8 collects lazily up to its limit, which by default follows the machine's memory. */
const HEAP_FLAGS = { '--max-old-space-size': 512, '--max-semi-space-size': 16 };

const ROLES = [
  { name: 'api', stage: STAGE.edge, spawn: spawnApart },
  { name: 'gateway', stage: STAGE.edge, spawn: spawnApart },
  // The wire must never wait for workflows.
  { name: 'worker', stage: STAGE.worker, spawn: spawnYielding },
];

export function roleSpecs(env: NodeJS.ProcessEnv): ChildSpec[] {
  const flags = Object.entries(HEAP_FLAGS)
    .filter(([flag]) => !env.NODE_OPTIONS?.includes(flag))
    .map(([flag, megabytes]) => `${flag}=${megabytes}`);
  return ROLES.map(({ name, stage, spawn }) => ({
    name,
    stage,
    launch: () => spawn(process.execPath, [...flags, MAIN, name], { env, stdio: ['ignore', 2, 2, 'ipc'] }),
    ready: (child, signal) => once(child, 'message', { signal }),
  }));
}
