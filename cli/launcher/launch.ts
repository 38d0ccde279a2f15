import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { demoPath } from '../../core/runtime/secrets';
import type { Settings } from '../../core/runtime/settings';
import { ApiClient } from '../client';
import { startPostgres } from '../embedded/postgres';
import { prepareTemporal, type EmbeddedTemporal } from '../embedded/temporal';
import { CliError, EXIT } from '../exit';
import { keptSecret } from '../files';
import { ownId } from '../processes/identity';
import { LOOPBACK, reserveFreePort, reservePort } from '../processes/ports';
import { Supervisor } from '../processes/supervisor';
import { checkedSettings } from '../settings';
import { reportReady } from '../signals';
import { demoBanner, liveBanner } from './banner';
import {
  claimKind,
  createArchiveDir,
  createDataDir,
  DEFAULT_DATA_DIRS,
  removeRunning,
  writeRunning,
  type RunningPlatform,
} from './data-dir';
import { configureDemo, startDemoCarriers, TRIAL_MESSAGE, type DemoCarriers } from './demo';
import { handsetFile } from './demo-handset';
import { configureDemoKeywords } from './demo-keywords';
import { configureDemoPipeline } from './demo-pipeline';
import { roleSpecs } from './roles';

export interface UpOptions {
  demo?: boolean;
  /** Whether the demo makes up a history and traffic of its own. */
  traffic?: boolean;
  dataDir?: string;
  port?: number;
  host?: string;
}

const USUAL_API_PORT = 8080;

async function reserveApiPort({ port, demo }: UpOptions, host: string): Promise<number> {
  if (port === 0) return reserveFreePort(undefined, host);
  if (port === undefined && demo) return reserveFreePort(USUAL_API_PORT, host);
  const wanted = port ?? USUAL_API_PORT;
  // A copy that was killed a moment ago may still hold it.
  for (let tries = 0; tries < 10; tries++) {
    if (await reservePort(wanted, host)) return wanted;
    await sleep(100);
  }
  throw new CliError(`Port ${wanted} on ${host} is in use. Free it, or choose another with --port.`);
}

function apiUrl({ host, port, certificate }: Settings): string {
  const scheme = certificate ? 'https' : 'http';
  if (host === '0.0.0.0' || host === '::') return `${scheme}://${LOOPBACK}:${port}`;
  return `${scheme}://${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** An API key or TLS setting that is meant for another server would lock the roles out of the embedded one. */
function pointAt({ address, uiUrl }: EmbeddedTemporal, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^TEMPORAL_(TLS|API_KEY)/.test(name));
  return { ...Object.fromEntries(kept), TEMPORAL_ADDRESS: address, POSTRIDER_TEMPORAL_UI: uiUrl };
}

async function fillDemo(
  api: ApiClient,
  settings: Settings,
  carriers: DemoCarriers,
  { traffic }: UpOptions,
  signal: AbortSignal,
): Promise<void> {
  await configureDemo(api, carriers, signal);
  await configureDemoKeywords(api, await configureDemoPipeline(api, settings.databaseUrl));
  if (!traffic) return;
  // After the start, which it must not hold up.
  void import('./demo-life')
    .then(({ liven }) => liven(api, settings, carriers, signal))
    .catch((error: Error) => signal.aborted || console.error(`The demo's traffic stopped: ${error.message}`));
}

/** Starts everything, each part as soon as what it needs is there. Returns the banner. */
async function start(supervisor: Supervisor, options: UpOptions, carriers?: DemoCarriers): Promise<string> {
  const { dataDir } = supervisor;
  const given = process.env;
  const host = options.host || LOOPBACK;
  const port = await reserveApiPort(options, host);
  const keyFile = path.join(dataDir, 'admin-key');
  const key = given.POSTRIDER_ADMIN_KEY || keptSecret(keyFile);
  const temporal = given.TEMPORAL_ADDRESS
    ? undefined
    : await prepareTemporal(supervisor, given.TEMPORAL_NAMESPACE || undefined);
  const env = {
    ...(temporal ? pointAt(temporal, given) : given),
    POSTRIDER_LAUNCHER: options.demo ? 'demo' : 'live',
    POSTRIDER_HANDSET_FILE: options.demo ? handsetFile(dataDir) : '',
    POSTRIDER_HOST: host,
    POSTRIDER_PORT: String(port),
    // Three roles cannot share one port, and the launcher watches them itself.
    POSTRIDER_HEALTH_PORT: '',
    POSTRIDER_ADMIN_KEY: key,
    POSTRIDER_SECRET: given.POSTRIDER_SECRET || keptSecret(path.join(dataDir, 'secret')),
    POSTRIDER_ARCHIVE_DIR: given.POSTRIDER_ARCHIVE_DIR || createArchiveDir(dataDir),
    POSTRIDER_LOG_LEVEL: given.POSTRIDER_LOG_LEVEL || (options.demo ? 'warn' : 'info'),
  };
  // Checked here, so that a mistake is reported once and not by three roles that keep restarting.
  const settings = checkedSettings({ ...env, DATABASE_URL: 'not known yet' });

  const { address, namespace, uiUrl } = settings.temporal;
  const running: RunningPlatform = {
    launcher: ownId(),
    ready: false,
    url: apiUrl(settings),
    certificateFile: settings.certificate?.cert,
    keyFile: given.POSTRIDER_ADMIN_KEY ? undefined : keyFile,
    temporal: { address, namespace, uiUrl },
    databaseUrl: given.DATABASE_URL ?? '',
    pids: {},
  };
  const record = (): void => writeRunning(dataDir, { ...running, pids: supervisor.pids() });

  const startRoles = async (): Promise<void> => {
    const postgres = running.databaseUrl ? undefined : await startPostgres(supervisor);
    if (postgres) running.databaseUrl = postgres.url;
    supervisor.on('change', record);
    const specs = roleSpecs({ ...env, DATABASE_URL: postgres?.localUrl ?? running.databaseUrl });
    await Promise.all(specs.map((spec) => supervisor.start(spec)));
  };
  await Promise.all([temporal?.start(), startRoles()]);
  const api = new ApiClient(running.url, key, running.certificateFile);
  if (carriers) {
    await fillDemo(api, { ...settings, databaseUrl: running.databaseUrl }, carriers, options, supervisor.signal);
  }

  const { link } = options.demo
    ? { link: demoPath(settings.secret) }
    : await api.call<{ link?: string }>('POST', '/v1/first-link');

  running.ready = true;
  record();
  return options.demo ? demoBanner(running, dataDir, key, TRIAL_MESSAGE, link) : liveBanner(running, dataDir, link);
}

/** The demo's workers would take real work from a shared Temporal, and its carrier real messages from a database. */
function refuseSharedServers(): void {
  const name = ['DATABASE_URL', 'TEMPORAL_ADDRESS'].find((one) => process.env[one]);
  if (!name) return;
  throw new CliError(
    `The demo never shares a server with real traffic, and ${name} is set. Unset it, or run \`postrider up\` without --demo.`,
    EXIT.usage,
  );
}

/** Runs the platform until `stopping` resolves, and then stops it in order; at once if `insisting` aborts. */
export async function runPlatform(options: UpOptions, stopping: Promise<void>, insisting: AbortSignal): Promise<void> {
  const kind = options.demo ? 'demo' : 'live';
  if (options.demo) refuseSharedServers();
  const dataDir = createDataDir(options.dataDir || DEFAULT_DATA_DIRS[kind]);
  const supervisor = await Supervisor.open(dataDir);
  insisting.addEventListener('abort', () => void supervisor.kill());
  let carriers: DemoCarriers | undefined;
  try {
    removeRunning(dataDir);
    claimKind(dataDir, kind);
    if (options.demo) carriers = await startDemoCarriers(dataDir);
    const banner = await Promise.race([start(supervisor, options, carriers), stopping]);
    if (banner) {
      console.log(banner);
      reportReady();
    }
    await stopping;
    console.error('\nStopping…');
  } finally {
    supervisor.removeAllListeners('change');
    removeRunning(dataDir);
    await supervisor.close();
    await carriers?.stop();
  }
}
