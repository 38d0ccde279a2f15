import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { freshDatabase, freshNamespace, temporalAddress } from './servers';
import { until } from './until';

export const MAIN = path.join(__dirname, '../../dist/cli/main.js');

type Env = Record<string, string | undefined>;
type Role = 'api' | 'worker' | 'gateway';
type ChildName = Role | 'postgres' | 'temporal';

/** Our environment, less any settings of the developer's own platform. */
export function cleanEnv(env: Env = {}) {
  const isOurs = (name: string) => /^(POSTRIDER_(?!CACHE_DIR)|TEMPORAL_|DATABASE_URL)/.test(name);
  const kept = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name)));
  const preload = `--require ${JSON.stringify(path.join(__dirname, 'code-cache.js'))}`;
  return { ...kept, NODE_OPTIONS: `${kept.NODE_OPTIONS ?? ''} ${preload}`, ...env };
}

export const tempDir = () => mkdtempSync(path.join(os.tmpdir(), 'postrider-'));

/** Runs the built command. It leads a process group, as under a shell, and stops by itself if the test dies. */
export function launch(args: string[], env: Env = {}, onOutput?: (text: string) => void) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    env: cleanEnv(env),
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
  let output = '';
  for (const stream of [child.stdout!, child.stderr!]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
      onOutput?.(text);
    });
  }
  const exited = once(child, 'exit').then(([code]) => code as number | null);
  const started = once(child, 'message');
  const failed = async () => {
    const code = await exited;
    throw new Error(`postrider ${args[0]} ended with ${code}:\n${output}`);
  };
  return {
    pid: child.pid!,
    exited,
    log: () => output,
    ready: () => Promise.race([started, failed()]),
    /** Resolves with the exit code. */
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

export type Launched = ReturnType<typeof launch>;

export interface PlatformOptions {
  env?: Env;
  /** Gives the platform a PostgreSQL and a Temporal of its own, for a test that kills them. */
  embedded?: boolean;
  /** Only a lively one makes up traffic of its own. */
  demo?: boolean | 'lively';
  /** Left in place by `stop`, to start on again. */
  dataDir?: string;
}

export class Platform {
  readonly dataDir: string;
  url = '';
  key = '';
  databaseUrl = '';
  up!: Launched;
  #log = '';
  #extras: Launched[] = [];
  #temporal?: Client;
  #env: Env = {};

  constructor(private readonly options: PlatformOptions) {
    this.dataDir = options.dataDir ?? tempDir();
  }

  async start() {
    const { env, embedded, demo } = this.options;
    const shared = embedded || demo ? {} : await sharedServers();
    this.#env = { ...shared, ...env };
    this.up = this.#launch(
      [
        'up',
        '--data-dir',
        this.dataDir,
        '--port',
        '0',
        ...(demo ? ['--demo', ...(demo === 'lively' ? [] : ['--no-traffic'])] : []),
      ],
      this.#env,
    );
    await this.up.ready();
    ({ url: this.url, databaseUrl: this.databaseUrl } = this.running());
    this.key = this.#env.POSTRIDER_ADMIN_KEY ?? this.#read('admin-key');
  }

  /** What `up` has written in running.json. */
  running() {
    return JSON.parse(this.#read('running.json'));
  }

  /** A string or a buffer is sent as it is, and anything else as JSON. A header set to undefined is left out. */
  async request(method: string, route: string, body?: unknown, headers: Env = {}) {
    const all = {
      authorization: `Bearer ${this.key}`,
      'content-type': body === undefined ? undefined : 'application/json',
      ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    };
    const reply = await fetch(this.url + route, {
      method,
      headers: Object.entries(all).filter((header): header is [string, string] => header[1] !== undefined),
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    const isJson = text && reply.headers.get('content-type')?.includes('json');
    return { status: reply.status, headers: reply.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** The body of a successful reply. */
  async call(method: string, route: string, body?: unknown, headers?: Env) {
    const reply = await this.request(method, route, body, headers);
    if (reply.status >= 300) throw new Error(`${method} ${route} gave ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  temporal() {
    const { address, namespace } = this.running().temporal;
    return (this.#temporal ??= new Client({ connection: Connection.lazy({ address }), namespace }));
  }

  /** Undefined between a child's death and its restart. */
  pid(name: ChildName): number | undefined {
    return this.running().pids[name];
  }

  /** Signals a child. After SIGKILL it resolves once `up` has launched the replacement, which is then still starting. */
  async kill(name: ChildName, signal: NodeJS.Signals = 'SIGKILL') {
    const pid = await until(`${name} to be running`, () => this.pid(name));
    process.kill(pid, signal);
    if (signal === 'SIGKILL') await until(`${name} to be restarted`, () => (this.pid(name) ?? pid) !== pid);
  }

  /** Starts another copy of a role, as on a second host. Nothing restarts it. */
  async startRole(role: Role, env: Env = {}) {
    const { address, namespace } = this.running().temporal;
    const extra = this.#launch([role], {
      ...this.#env,
      DATABASE_URL: this.databaseUrl,
      TEMPORAL_ADDRESS: address,
      TEMPORAL_NAMESPACE: namespace,
      POSTRIDER_SECRET: this.#env.POSTRIDER_SECRET ?? this.#read('secret'),
      POSTRIDER_ADMIN_KEY: this.key,
      POSTRIDER_PORT: '0',
      ...env,
    });
    this.#extras.push(extra);
    await extra.ready();
    return extra;
  }

  /** Everything that its processes have printed. */
  log() {
    return this.#log;
  }

  async stop() {
    await this.#temporal?.connection.close();
    await Promise.all(this.#extras.map((extra) => extra.stop()));
    await this.up?.stop();
    if (!this.options.dataDir) rmSync(this.dataDir, { recursive: true, force: true, maxRetries: 5 });
  }

  #launch(args: string[], env: Env) {
    return launch(args, env, (text) => (this.#log += text));
  }

  #read(name: string) {
    return readFileSync(path.join(this.dataDir, name), 'utf8').trim();
  }
}

/** The settings that give a platform a database and a namespace of its own on the shared servers. */
export async function sharedServers() {
  const [DATABASE_URL, TEMPORAL_NAMESPACE] = await Promise.all([freshDatabase(), freshNamespace()]);
  return { DATABASE_URL, TEMPORAL_NAMESPACE, TEMPORAL_ADDRESS: temporalAddress() };
}

/** Runs the built `postrider up` on a free port, and resolves once every part of it has started. */
export async function startPlatform(options: PlatformOptions = {}) {
  const platform = new Platform(options);
  try {
    await platform.start();
  } catch (error) {
    await platform.stop();
    throw error;
  }
  return platform;
}
