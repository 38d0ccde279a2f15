import type { ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { log } from '../../core/runtime/log';
import { CliError } from '../exit';
import { readIfPresent, writePrivate } from '../files';
import { Child, spawnApart, type ChildSpec } from './child';
import { identify } from './identity';
import { lock } from './lock';
import { inStages, stopOrphans, type ChildRecord } from './orphans';

/** Long enough for a holder that was killed a moment ago to be gone. */
const LOCK_PATIENCE_MS = 1000;

/** Has a data directory to itself, and keeps the processes that use it running. */
export class Supervisor extends EventEmitter<{ change: [] }> {
  readonly #children = new Map<string, Child>();
  readonly #closing = new AbortController();
  readonly #watchdog: ChildProcess;
  readonly #watchdogEnded: Promise<unknown>;

  /** Aborts on closing, to interrupt an install or other preparation. */
  readonly signal = this.#closing.signal;

  static async open(dataDir: string): Promise<Supervisor> {
    const held = await lock(path.join(dataDir, 'lock'), LOCK_PATIENCE_MS);
    if ('heldBy' in held) {
      throw new CliError(
        `${dataDir} is in use by another Postrider (pid ${held.heldBy}). Stop that one, or choose another --data-dir.`,
      );
    }
    const recordFile = path.join(dataDir, 'children.json');
    await stopOrphans(JSON.parse(readIfPresent(recordFile) ?? '[]') as ChildRecord[]);
    return new Supervisor(dataDir, recordFile, held.release);
  }

  private constructor(
    readonly dataDir: string,
    private readonly recordFile: string,
    private readonly unlock: () => void,
  ) {
    super();
    this.#watchdog = spawnApart(process.execPath, [path.join(__dirname, 'watchdog.js')], {
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#watchdogEnded = once(this.#watchdog, 'exit');
    // If the watchdog is killed too, the next start stops the orphans.
    this.#watchdog.stdin?.on('error', () => {});
  }

  /** Resolves when the child is ready. From then on it is restarted whenever it ends. */
  async start(spec: ChildSpec): Promise<Child> {
    this.signal.throwIfAborted();
    const child = new Child(spec, () => this.#record());
    this.#children.set(spec.name, child);
    await child.start();
    return child;
  }

  pids(): Record<string, number | undefined> {
    return Object.fromEntries([...this.#children].map(([name, { pid }]) => [name, pid]));
  }

  /** Stops waiting for children to drain. */
  async kill(): Promise<void> {
    await Promise.all([...this.#children.values()].map((child) => child.stop('SIGKILL')));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const children = [...this.#children.values()].map((child) => ({ child, stage: child.spec.stage }));
    for (const stage of inStages(children)) await Promise.all(stage.map(({ child }) => child.stop()));
    this.#watchdog.stdin?.end();
    await this.#watchdogEnded;
    rmSync(this.recordFile, { force: true });
    this.unlock();
  }

  #record(): void {
    const records = [...this.#children.values()].flatMap(({ pid, spec }): ChildRecord[] => {
      const id = pid === undefined ? undefined : identify(pid);
      return id ? [{ ...id, stage: spec.stage }] : [];
    });
    const line = `${JSON.stringify(records)}\n`;
    this.#watchdog.stdin?.write(line);
    try {
      writePrivate(this.recordFile, line);
      this.emit('change');
    } catch (err) {
      // A full disk must not stop children from being restarted.
      log.error({ err }, 'cannot record the running processes');
    }
  }
}
