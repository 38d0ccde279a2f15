import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../../core/runtime/log';
import { CliError } from '../exit';

/** The order of stopping: each stage still needs the later ones while it drains. */
export const STAGE = { edge: 0, worker: 1, server: 2 } as const;

export interface ChildSpec {
  name: string;
  stage: number;
  /** Called for each start, so it can clear up after the one before. */
  launch(): ChildProcess;
  /** Resolves once the process serves. `ended` aborts if it exits first. */
  ready(process: ChildProcess, ended: AbortSignal): Promise<unknown>;
  /** What the process wrote last, for one that does not write to our own log. */
  lastWords?(): string;
}

const FIRST_START_TRIES = 5;
const STOP_GRACE_MS = 30_000;
/** A child that lived this long was not in a crash loop, so its back-off starts again. */
const STEADY_MS = 10_000;
const NICENESS = '5';

const backOffMs = (failures: number): number => Math.min(100 * 2 ** failures, 10_000);

/** Starts a process outside our process group, so that Ctrl-C reaches us alone and we can stop things in order. */
export function spawnApart(command: string, args: string[], options: SpawnOptions): ChildProcess {
  return spawn(command, args, { ...options, detached: true });
}

/** The same, at a lower priority. `nice` sets it before any thread exists; Linux keeps a priority for each. */
export function spawnYielding(command: string, args: string[], options: SpawnOptions): ChildProcess {
  const child = spawnApart('nice', ['-n', NICENESS, command, ...args], options);
  try {
    // Desktop kernels share the processor between sessions first, and the child has a session of its own.
    writeFileSync(`/proc/${child.pid}/autogroup`, NICENESS);
  } catch {
    // Other kernels have no such file, and `nice` is enough.
  }
  return child;
}

export async function poll(check: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  while (!(await check())) await sleep(50, undefined, { signal });
}

/** One process, kept running. */
export class Child {
  #process?: ChildProcess;
  #life?: Promise<void>;
  readonly #stopping = new AbortController();

  constructor(
    readonly spec: ChildSpec,
    private readonly onChange: () => void,
  ) {}

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** Resolves when the process is first ready. One that has never been ready is given up on; any other never is. */
  start(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#life = this.#keepRunning(resolve).catch(reject);
    });
  }

  /** SIGINT, because PostgreSQL answers SIGTERM by waiting for every client to leave. */
  async stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    this.#stopping.abort();
    this.#process?.kill(signal);
    const timer = setTimeout(() => {
      log.warn({ child: this.spec.name }, 'did not stop in time; killing it');
      this.#process?.kill('SIGKILL');
    }, STOP_GRACE_MS);
    await this.#life;
    clearTimeout(timer);
  }

  async #keepRunning(onReady: () => void): Promise<never> {
    const { name } = this.spec;
    const { signal } = this.#stopping;
    let hasBeenReady = false;
    for (let failures = 0; ; failures++) {
      const startedAt = performance.now();
      const ending = await this.#runOnce(() => {
        hasBeenReady = true;
        onReady();
      }).catch((error: Error) => error.message);
      signal.throwIfAborted();
      if (hasBeenReady) {
        if (performance.now() - startedAt > STEADY_MS) failures = 0;
        log.warn({ child: name, ending, restartInMs: backOffMs(failures) }, 'a child process ended');
      } else if (failures + 1 === FIRST_START_TRIES) {
        throw new CliError(`${name} did not start: ${ending}\n${this.spec.lastWords?.() ?? ''}`.trimEnd());
      }
      await sleep(backOffMs(failures), undefined, { signal });
    }
  }

  /** Resolves with how the process ended. */
  async #runOnce(onReady: () => void): Promise<string> {
    const child = this.spec.launch();
    const ended = new AbortController();
    const ending = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(signal ? `killed by ${signal}` : `exit code ${code}`));
      child.on('error', (error) => child.pid === undefined && resolve(error.message));
    });
    this.#process = child;
    this.onChange();
    this.spec.ready(child, ended.signal).then(onReady, (err: Error) => {
      if (ended.signal.aborted) return;
      log.error({ child: this.spec.name, err }, 'cannot tell whether a child is ready');
      child.kill('SIGINT');
    });
    const how = await ending;
    ended.abort();
    this.#process = undefined;
    this.onChange();
    return how;
  }
}
