import type { SubmitResult } from './wire';

const VAGUE_ERRORS_IN_A_ROW = 100;
const FIRST_PROBE_MS = 1000;
const SLOWEST_PROBE_MS = 30_000;

/** Pauses a channel whose carrier refuses its settings, so that a mistake does not burn through the queue. */
export class Breaker {
  /** Why the channel is paused, in plain words. */
  fault: { at: number; message: string } | undefined;
  #vagueErrors = 0;
  #probeGapMs = FIRST_PROBE_MS;
  #probeAt = 0;

  state(now: number): 'up' | 'faulted' | 'probing' {
    if (!this.fault) return 'up';
    return now >= this.#probeAt ? 'probing' : 'faulted';
  }

  /** Returns true if this paused or resumed the channel. */
  note(result: SubmitResult, now: number): boolean {
    const wasPaused = this.fault !== undefined;
    if (result.kind === 'accepted') {
      this.#vagueErrors = 0;
      this.fault = undefined;
    } else if (result.kind === 'settings') {
      this.#pause(`The carrier refuses this channel's settings, with result ${result.code}`, now);
    } else if (result.kind === 'unknown' && result.code && ++this.#vagueErrors >= VAGUE_ERRORS_IN_A_ROW) {
      this.#pause(
        `The carrier answered ${this.#vagueErrors} submits in a row with errors, the last ${result.code}`,
        now,
      );
    }
    return wasPaused !== (this.fault !== undefined);
  }

  /** One attempt has gone out to test the carrier. */
  probed(now: number): void {
    this.#probeGapMs = Math.min(this.#probeGapMs * 2, SLOWEST_PROBE_MS);
    this.#probeAt = now + this.#probeGapMs;
  }

  #pause(message: string, now: number): void {
    if (!this.fault) {
      this.#probeGapMs = FIRST_PROBE_MS;
      this.#probeAt = now + FIRST_PROBE_MS;
    }
    this.fault = { at: now, message };
  }
}
