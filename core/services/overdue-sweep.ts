import { MINUTE_MS } from '../domain/duration';
import { firstIdAt } from '../domain/message-id';
import { needsDecision } from '../domain/plan';
import { noteIdly, readUnfinished } from '../store/unfinished';
import type { Core } from './core';

const PAGE = 1000;
/** In a carrier's outage every message with it is overdue, and calling on them all must not swamp Temporal. */
const NOTES_A_ROUND = 10;
const LATE_MS = MINUTE_MS;
const REST_MS = 5 * MINUTE_MS;

/**
 * Finds messages whose decision is well overdue. It is the last resort, for a workflow that went without a trace: one
 * that was deleted, or is newer than the back-up that Temporal came from. The relay starts one that it finds gone.
 */
export class OverdueSweep {
  #afterId = firstIdAt(0);
  #restUntil = 0;

  constructor(private readonly core: Core) {}

  /** Looks at one page. Meant to run once a second. */
  async round(now = Date.now()): Promise<void> {
    if (now < this.#restUntil) return;
    const { db, rules } = this.core;
    const page = await readUnfinished(db, this.#afterId, PAGE);
    const overdue = page
      .filter((message) => message.progress.workflowStarted)
      .filter((message) => [now - LATE_MS, now].every((at) => needsDecision(message, rules.categoryOf(message), at)))
      .slice(0, NOTES_A_ROUND)
      .map(({ id }) => id);
    await noteIdly(db, overdue);
    const afterId = overdue[NOTES_A_ROUND - 1] ?? page[PAGE - 1]?.id;
    this.#afterId = afterId ?? firstIdAt(0);
    if (!afterId) this.#restUntil = now + REST_MS;
  }
}
