import { setTimeout as sleep } from 'node:timers/promises';
import { log } from './log';

export interface LoopOptions {
  /** The longest rest between two rounds when nothing wakes the loop. */
  everyMs: number;
  /** The shortest time from one round's start to the next, so that under load each round finds a batch. */
  gapMs?: number | (() => number);
  /** For how long after its start a failure is expected, and not worth a warning. */
  patienceMs?: number;
}

const RETRY_MS = 250;
const LOG_EVERY_MS = 30_000;

/** Background work, one round at a time. A round returns true when there is more to do at once. */
export class Loop {
  #woken = false;
  #stopped = false;
  #endRest: (() => void) | undefined;
  readonly #done: Promise<void>;

  constructor(
    private readonly name: string,
    private readonly options: LoopOptions,
    private readonly round: () => Promise<unknown>,
  ) {
    // Deferred, so that a round never sees its owner half constructed.
    this.#done = Promise.resolve().then(() => this.#run());
  }

  wake = (): void => {
    this.#woken = true;
    this.#endRest?.();
  };

  /** Resolves when the round under way has ended. */
  stop(): Promise<void> {
    this.#stopped = true;
    this.wake();
    return this.#done;
  }

  async #run(): Promise<void> {
    let quietUntil = performance.now() + (this.options.patienceMs ?? 0);
    while (!this.#stopped) {
      const startedAt = performance.now();
      this.#woken = false;
      try {
        if ((await this.round()) !== true) await this.#rest();
      } catch (err) {
        if (startedAt >= quietUntil) {
          quietUntil = startedAt + LOG_EVERY_MS;
          log.warn({ err }, `${this.name} failed, and keeps trying`);
        }
        await sleep(RETRY_MS);
      }
      const { gapMs = 0 } = this.options;
      const earlyMs = startedAt + (typeof gapMs === 'number' ? gapMs : gapMs()) - performance.now();
      if (earlyMs >= 1) await sleep(earlyMs);
    }
  }

  async #rest(): Promise<void> {
    if (this.#woken) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((this.#endRest = resolve), this.options.everyMs)));
    clearTimeout(timer);
    this.#endRest = undefined;
  }
}
