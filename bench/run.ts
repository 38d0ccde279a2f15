import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** One run of a scenario. It owns all that the scenario starts, so that an error or Ctrl-C leaves nothing behind. */
export class Run {
  readonly #cleanUps: (() => unknown)[] = [];

  constructor(
    readonly count: number,
    readonly wantsKannel: boolean,
    /** Every wait ends when this aborts. */
    readonly signal: AbortSignal,
    /** Filled in by whatever starts a program. */
    readonly versions: Record<string, string>,
    /** For a scenario that runs by the clock. */
    readonly minutes: number,
  ) {}

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Stops what has been started so far, last first. */
  async clear(from = 0): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(from).reverse()) await cleanUp();
  }

  /** Stops what `work` has started, and leaves the rest running. */
  async aside<Result>(work: () => Promise<Result>): Promise<Result> {
    const from = this.#cleanUps.length;
    const result = await work();
    await this.clear(from);
    return result;
  }

  tempDir(): string {
    const dir = mkdtempSync(path.join(os.tmpdir(), 'postrider-bench-'));
    this.defer(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
    // Under root, PostgreSQL runs as another user, who has to pass through.
    chmodSync(dir, 0o711);
    return dir;
  }

  sleep(ms: number): Promise<void> {
    return sleep(Math.max(0, ms), undefined, { signal: this.signal });
  }

  /** Waits for a count to reach its goal, for as long as it keeps moving. */
  async reach(what: string, goal: number, read: () => number | Promise<number>, everyMs = 10): Promise<void> {
    let last = { count: 0, at: performance.now() };
    for (let count = await read(); count < goal; count = await read()) {
      if (count !== last.count) last = { count, at: performance.now() };
      if (performance.now() - last.at > PATIENCE_MS) throw new Error(`${what} stopped at ${count} of ${goal}`);
      await this.sleep(everyMs);
    }
  }
}
