import { Client } from '@temporalio/client';
import { NativeConnection, Runtime, Worker, type Logger, type WorkerOptions } from '@temporalio/worker';
import { log } from '../core/runtime/log';
import { Loop } from '../core/runtime/loop';
import type { TemporalSettings } from '../core/runtime/settings';

const CALL_DEADLINE_MS = 5000;

const forward =
  (level: 'debug' | 'warn' | 'error') =>
  (message: string, meta?: Record<string, unknown>): void =>
    // The gateway has no workflows, and is meant to have none.
    log[message.startsWith('No workflows registered') ? 'debug' : level](
      { err: meta?.error, workflowId: meta?.workflowId },
      `Temporal: ${message}`,
    );

const logger: Logger = {
  log: (level, message, meta) =>
    forward(level === 'ERROR' ? 'error' : level === 'WARN' ? 'warn' : 'debug')(message, meta),
  trace: () => undefined,
  debug: () => undefined,
  info: forward('debug'),
  warn: forward('warn'),
  error: forward('error'),
};

/** A process's workers and client. It connects in the background, and again after a failure, so nothing waits for it. */
export class Temporal {
  onConnect: (() => void) | undefined;
  /** The namespace's id as the sweep last saw it, which changes when Temporal loses its data. */
  storeId: string | undefined;
  #client: Client | undefined;
  #workers: Worker[] = [];
  #stopping = false;
  readonly #running: Loop;

  constructor(
    private readonly settings: TemporalSettings,
    private readonly identity: string,
    private readonly workerOptions: WorkerOptions[],
  ) {
    // The launcher decides the order in which things stop.
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    });
    this.#running = new Loop('connecting to Temporal', { everyMs: 0, patienceMs: 15_000 }, () => this.#run());
  }

  get connected(): boolean {
    return this.#client !== undefined;
  }

  /** Makes calls under a deadline. */
  call<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    const client = this.#client;
    if (!client) return Promise.reject(new Error('Temporal is not connected'));
    return client.withDeadline(Date.now() + CALL_DEADLINE_MS, () => work(client));
  }

  check(): Promise<unknown> {
    return this.call(({ workflowService }) =>
      workflowService.describeNamespace({ namespace: this.settings.namespace }),
    );
  }

  stop(): Promise<void> {
    this.#stopping = true;
    this.#shutDownWorkers();
    return this.#running.stop();
  }

  #shutDownWorkers(): void {
    for (const worker of this.#workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  }

  async #run(): Promise<void> {
    const { address, namespace, apiKey, tls } = this.settings;
    const { identity } = this;
    const connection = await NativeConnection.connect({ address, apiKey, tls: tls ?? false });
    const runs: Promise<void>[] = [];
    try {
      for (const options of this.workerOptions) {
        const worker = await Worker.create({ connection, namespace, identity, shutdownForceTime: '3s', ...options });
        this.#workers.push(worker);
        runs.push(worker.run());
      }
      // Sharing the workers' connection is what lets a workflow start eagerly.
      this.#client = new Client({ connection, namespace, identity });
      this.onConnect?.();
      if (!this.#stopping) await Promise.race(runs);
    } finally {
      this.#client = undefined;
      this.#shutDownWorkers();
      this.#workers = [];
      await Promise.allSettled(runs);
      await connection.close();
    }
  }
}
