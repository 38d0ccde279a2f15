import type { Claim } from '../../core/domain/attempt';
import type { SubmitResult } from '../../core/domain/wire';

export interface Answer {
  claim: Claim;
  result: SubmitResult;
  channel: string;
  account: number;
  to: string;
}

const WAIT_MS = 5000;

/**
 * Acceptances that are committed among the carriers' ids, and not yet copied into their messages' rows. An acceptance
 * changes no status, and most receipts follow within seconds, so in a burst the copy waits for the receipt. That saves
 * one of a message's three rewrites. If the gateway dies first, the receipt still finds the id.
 */
export class LateAnswers {
  /** By message, oldest first. */
  readonly #waiting = new Map<string, { until: number; answers: Answer[] }>();

  get size(): number {
    return this.#waiting.size;
  }

  add(answer: Answer, now: number): void {
    const { messageId } = answer.claim;
    const known = this.#waiting.get(messageId);
    if (known) known.answers.push(answer);
    else this.#waiting.set(messageId, { until: now + WAIT_MS, answers: [answer] });
  }

  of(messageId: string): Answer[] {
    return this.#waiting.get(messageId)?.answers ?? [];
  }

  /** The messages that have waited long enough. */
  due(now: number, limit: number): string[] {
    const ids: string[] = [];
    for (const [id, { until }] of this.#waiting) {
      if (until > now || ids.length === limit) break;
      ids.push(id);
    }
    return ids;
  }

  forget(messageId: string): void {
    this.#waiting.delete(messageId);
  }
}
