import type { SubmitResult } from '../domain/wire';

export type OnResult = (result: SubmitResult) => void;

export interface Written {
  writtenAt: number;
  onResult: OnResult;
}

/** How far ahead a line plans. What it holds unwritten sits in front of any urgent message. */
export const LOOKAHEAD_MS = 50;
/** A full window that has not moved for this long is stuck. Against such a wait, refilling it costs little. */
const STUCK_MS = 250;
/** How many timed-out submits are remembered, in case their responses still come. */
const MAX_OVERDUE = 10_000;

/** The unanswered submits of one link. It takes the time as an argument, and knows nothing of sockets. */
export class Window {
  // Both maps are in the order of writing.
  private readonly waiting = new Map<number, Written>();
  private readonly overdue = new Map<number, Written>();
  private movedAt = 0;
  private latencyMs: number | undefined;

  constructor(private readonly size: number) {}

  get free(): number {
    return this.size - this.waiting.size;
  }

  get empty(): boolean {
    return this.waiting.size === 0;
  }

  stuck(now: number): boolean {
    return this.free === 0 && now - this.movedAt > STUCK_MS;
  }

  /** The free places, and those that responses should free within the lookahead. */
  room(now: number): number {
    const turnMs = Math.max(this.latencyMs ?? Infinity, this.empty ? 0 : now - this.movedAt, LOOKAHEAD_MS);
    return this.free + (turnMs > STUCK_MS ? 0 : Math.ceil((this.size * LOOKAHEAD_MS) / turnMs));
  }

  add(sequence: number, written: Written): void {
    if (this.empty) this.movedAt = written.writtenAt;
    this.waiting.set(sequence, written);
  }

  /** Removes the submit that a response belongs to. A repeated response finds none. */
  answer(sequence: number, now: number): Written | undefined {
    const written = this.waiting.get(sequence);
    if (!written) {
      const late = this.overdue.get(sequence);
      this.overdue.delete(sequence);
      return late;
    }
    this.waiting.delete(sequence);
    this.movedAt = now;
    const tookMs = now - written.writtenAt;
    this.latencyMs = this.latencyMs === undefined ? tookMs : 0.8 * this.latencyMs + 0.2 * tookMs;
    return written;
  }

  /** Frees the places of the submits written before `cutoff`, and returns them, oldest first. */
  expire(cutoff: number): Written[] {
    const expired: Written[] = [];
    for (const [sequence, written] of this.waiting) {
      if (written.writtenAt >= cutoff) break;
      this.waiting.delete(sequence);
      this.overdue.set(sequence, written);
      expired.push(written);
    }
    for (const sequence of this.overdue.keys()) {
      if (this.overdue.size <= MAX_OVERDUE) break;
      this.overdue.delete(sequence);
    }
    return expired;
  }
}
