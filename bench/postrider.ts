// A platform of the benchmark's own: the built `postrider up`, with embedded servers and an empty data directory.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ApiClient } from '../cli/client';
import { readRunning, type RunningPlatform } from '../cli/launcher/data-dir';
import { spawnApart } from '../cli/processes/child';
import { LOOPBACK } from '../cli/processes/ports';
import { ALL_DAY } from '../core/domain/hours';
import type { Priority } from '../core/domain/names';
import { Database } from '../core/store/database';
import { billOf, type SendBill } from './bills';
import { SENDER, WIDE_WINDOW, type Carrier } from './carrier';
import { openHttp } from './http';
import { flood } from './load';
import { serverVersions } from './machine';
import type { Run } from './run';
import type { Figure } from './scenario';

const MAIN = path.join(__dirname, '../cli/main.js');
const BATCH = { size: 1000, connections: 4 };
const MEMORY_TARGET_MB = 400;

export class Postrider {
  readonly api: ApiClient;
  /** It connects when it is first used. */
  readonly db: Database;
  readonly #http: (request: string) => Promise<void>;

  constructor(
    private readonly run: Run,
    readonly dataDir: string,
    readonly running: RunningPlatform,
    readonly key: string,
  ) {
    this.api = new ApiClient(running.url, key);
    this.db = new Database(running.databaseUrl, 'bench', 'slow');
    run.defer(() => this.db.close());
    this.#http = openHttp(run, Number(new URL(running.url).port));
  }

  /** Adds a channel, with no limit on its rate unless given one, and waits until it is up. */
  async addChannel(name: string, { port }: Pick<Carrier, 'port'>, settings: object = {}): Promise<void> {
    const route = `/v1/channels/${name}`;
    await this.api.call('PUT', route, {
      protocol: 'smpp',
      host: LOOPBACK,
      port,
      account: name,
      password: 'bench',
      sender: SENDER,
      ratePerSecond: 100_000,
      window: WIDE_WINDOW,
      ...settings,
    });
    const isUp = async (): Promise<number> =>
      Number((await this.api.call<{ state: string }>('GET', route)).state === 'up');
    await this.run.reach(`channel ${name}`, 1, isUp, 50);
  }

  /** Adds a category that is open all day. */
  async addCategory(name: string, priority: Priority, channels: string[] = []): Promise<void> {
    await this.api.call('PUT', `/v1/categories/${name}`, { priority, channels, resend: { hours: ALL_DAY } });
  }

  /** Through the single route. */
  sender(category: string): SendBill {
    return (serial) => this.post('/v1/messages', { ...billOf(serial), category });
  }

  /** Through the batch route, as fast as it takes them. */
  sendBatches(category: string, count: number, first = 0, stride = 1): Promise<void> {
    const send = (index: number): Promise<void> => {
      const done = index * BATCH.size;
      const length = Math.min(BATCH.size, count - done);
      const messages = Array.from({ length }, (_, place) => ({ ...billOf(first + (done + place) * stride), category }));
      return this.post('/v1/messages/batch', { messages });
    };
    return flood(this.run, Math.ceil(count / BATCH.size), send, BATCH.connections);
  }

  /** Builds up a queue under a hold and then lets it go, so that intake has no part in the rate on the wire. */
  async releaseAtOnce(category: string, count: number, first = 0): Promise<void> {
    await this.api.call('PUT', '/v1/holds/bench', {});
    await this.sendBatches(category, count, first);
    await this.api.call('DELETE', '/v1/holds/bench');
  }

  async countOf(status: string): Promise<number> {
    return (await this.api.call<{ byStatus: Record<string, number> }>('GET', '/v1/stats')).byStatus[status] ?? 0;
  }

  async workflowBacklog(): Promise<number> {
    return (await this.api.call<{ workflowBacklog: number }>('GET', '/v1/system')).workflowBacklog;
  }

  /** The kernel's high-water mark of each Node process's resident memory. */
  peakMemory(): Figure[] {
    const { api, gateway, worker } = this.running.pids;
    const pids = readRunning(this.dataDir)?.pids;
    if (pids?.api !== api || pids?.gateway !== gateway || pids?.worker !== worker) {
      throw new Error('a process died and was restarted during the run');
    }
    return Object.entries({ api, gateway, worker, launcher: this.running.launcher.pid }).map(([name, pid]) => {
      const figure = { name: `peak memory, ${name}`, unit: 'MB', target: { under: MEMORY_TARGET_MB } } as const;
      if (process.platform !== 'linux') return { ...figure, value: undefined, note: 'measured on Linux only' };
      const kibibytes = Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
      return { ...figure, value: (kibibytes * 1024) / 1e6 };
    });
  }

  /** Resolves on a 2xx reply, which it does not read. */
  post(route: string, body: object | string): Promise<void> {
    const [type, text] = typeof body === 'string' ? ['text/xml', body] : ['application/json', JSON.stringify(body)];
    return this.#http(
      `POST ${route} HTTP/1.1\r\nhost: ${LOOPBACK}\r\nauthorization: Bearer ${this.key}\r\n` +
        `content-type: ${type}\r\ncontent-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
    );
  }

  /** Runs a `postrider` command against it, and resolves with the ms that it took. */
  async timeCommand(...args: string[]): Promise<number> {
    const start = performance.now();
    await promisify(execFile)(process.execPath, [MAIN, ...args, '--url', this.running.url, '--key', this.key]);
    return performance.now() - start;
  }
}

export async function startPostrider(run: Run): Promise<Postrider> {
  const dataDir = run.tempDir();
  const key = randomUUID();
  // The caller's own settings could point the load at a real database, and so at real carriers.
  const env = Object.entries(process.env).filter(
    ([name]) => !/^(DATABASE_URL|TEMPORAL_|POSTRIDER_(?!CACHE_DIR))/.test(name),
  );
  // It stops by itself when the message channel closes, however this process ends.
  const up = spawnApart(process.execPath, [MAIN, 'up', '--data-dir', dataDir, '--port', '0'], {
    env: { ...Object.fromEntries(env), POSTRIDER_ADMIN_KEY: key, POSTRIDER_LOG_LEVEL: 'warn' },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const exited = once(up, 'exit');
  up.stderr?.pipe(process.stderr);
  run.defer(() => {
    up.stderr?.unpipe().resume();
    up.kill();
    return exited;
  });

  await Promise.race([once(up, 'message', { signal: run.signal }), exited]);
  const running = readRunning(dataDir);
  if (!running?.ready) throw new Error('postrider up did not start');
  Object.assign(run.versions, await serverVersions(running));
  return new Postrider(run, dataDir, running, key);
}
