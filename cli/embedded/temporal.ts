import fs from 'node:fs';
import path from 'node:path';
import { TEMPORAL_UI_PATH } from '../../core/runtime/settings';
import { draftDirectory, publish } from '../files';
import { poll, spawnApart, spawnYielding, STAGE, type ChildSpec } from '../processes/child';
import { LOOPBACK, reserveFreePort } from '../processes/ports';
import type { Supervisor } from '../processes/supervisor';
import { serverEnvironment } from './programs';
import { ServerLog } from './server-log';
import { provideTemporal } from './temporal-program';

const USUAL_PORT = 7233;
const USUAL_UI_PORT = 8233;

const DYNAMIC_CONFIG = {
  // Partitions spread a task queue over hosts. On one host they only add forwarding and idle polls.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // Everything shares one SQLite connection, and updating the UI's lists is the work that can wait.
  'history.visibilityProcessorSchedulerWorkerCount': 2,
  // Read twice a second, a settled message's workflow has closed, and is listed with one write instead of two.
  'history.visibilityProcessorMaxPollRPS': 2,
  // The development server would read them from its database for every call.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
  'frontend.enableServerVersionCheck': false,
};

/** With a write-ahead log, a commit is one synced write. A negative cache size is in KiB. */
const PRAGMAS = ['journal_mode=WAL', 'temp_store=MEMORY', 'cache_size=-65536', 'wal_autocheckpoint=10000'];

/** Go's default collects garbage whenever the heap doubles, which a small heap does all the time. */
const GO_RUNTIME = { GOGC: '400', GOMEMLIMIT: '1GiB' };

export interface EmbeddedTemporal {
  address: string;
  uiUrl: string;
  start(): Promise<void>;
}

interface Server {
  program: string;
  dir: string;
  port: number;
  uiPort: number;
  namespace: string;
  output: ServerLog;
  /** For a server that several platforms share in a test run: it neither syncs its writes nor yields the processor. */
  disposable: boolean;
}

/** Asked through the UI, which proves both it and the server, and spares us loading a gRPC client. */
async function serves({ uiPort, namespace }: Server): Promise<boolean> {
  try {
    const url = `http://${LOOPBACK}:${uiPort}${TEMPORAL_UI_PATH}/api/v1/namespaces/${encodeURIComponent(namespace)}`;
    const reply = await fetch(url, { signal: AbortSignal.timeout(2000) });
    await reply.arrayBuffer();
    return reply.ok;
  } catch {
    return false;
  }
}

function childSpec(server: Server): ChildSpec {
  const { program, dir, port, uiPort, namespace, output, disposable } = server;
  const spawn = disposable ? spawnApart : spawnYielding;
  const args = [
    ['server', 'start-dev'],
    ['--ip', LOOPBACK, '--port', String(port), '--ui-port', String(uiPort)],
    ['--ui-public-path', TEMPORAL_UI_PATH],
    ['--namespace', namespace],
    ['--log-level', 'error'],
    ['--db-filename', 'temporal.db'],
    ['--sqlite-pragma', `synchronous=${disposable ? 'OFF' : 'FULL'}`],
    ...PRAGMAS.map((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.entries(DYNAMIC_CONFIG).map(([key, value]) => ['--dynamic-config-value', `${key}=${value}`]),
  ].flat();
  const env = { ...serverEnvironment(), ...GO_RUNTIME };
  return {
    name: 'temporal',
    stage: STAGE.server,
    launch: () => output.lend((fd) => spawn(program, args, { cwd: dir, env, stdio: ['ignore', fd, fd] })),
    ready: (_, ended) => poll(() => serves(server), ended),
    lastWords: () => output.lastWords(),
  };
}

/**
 * Temporal creates its schema only when the file is absent, so it never recovers from an interrupted first start.
 * That start therefore happens under another name, and on ports that no worker knows.
 */
async function createDatabase(supervisor: Supervisor, server: Server): Promise<void> {
  const draft = draftDirectory(server.dir);
  const ports = { port: await reserveFreePort(), uiPort: await reserveFreePort() };
  const child = await supervisor.start(childSpec({ ...server, ...ports, dir: draft }));
  // What it has committed is on disk, and a polite stop takes seconds.
  await child.stop('SIGKILL');
  publish(draft, server.dir);
}

/** Settles the addresses at once, so that the roles can start without waiting for the server. */
export async function prepareTemporal(
  supervisor: Supervisor,
  namespace = 'default',
  { disposable = false } = {},
): Promise<EmbeddedTemporal> {
  const port = await reserveFreePort(USUAL_PORT);
  const uiPort = await reserveFreePort(USUAL_UI_PORT);
  return {
    address: `${LOOPBACK}:${port}`,
    uiUrl: `http://${LOOPBACK}:${uiPort}${TEMPORAL_UI_PATH}`,
    async start(): Promise<void> {
      const { dataDir, signal } = supervisor;
      const program = await provideTemporal(signal);
      const dir = path.join(dataDir, 'temporal');
      const server = { program, dir, port, uiPort, namespace, disposable, output: new ServerLog(dataDir, 'temporal') };
      if (!fs.existsSync(dir)) await createDatabase(supervisor, server);
      await supervisor.start(childSpec(server));
    },
  };
}
