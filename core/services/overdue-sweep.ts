import { MINUTE_MS } from '../domain/duration';
import { firstIdAt } from '../domain/message-id';
import { needsDecision } from '../domain/plan';
import { noteIdly, readUnfinished, UNFINISHED } from '../store/unfinished';
import type { Core } from './core';

const PAGE = 1000;
/** In a carrier's outage every message with it is overdue, and calling on them all must not swamp Temporal. */
const NOTES_A_ROUND = 10;
const LATE_MS = MINUTE_MS;
const REST_MS = 5 * MINUTE_MS;

/**
 * Finds messages whose decision is well overdue. Their workflow may have been terminated, or lost with Temporal's data,
 * and with no receipt to come nothing else would end them. The relay starts a workflow that it finds gone.
 */
export class OverdueSweep {
  #place = { status: 0, afterId: firstIdAt(0) };
  #restUntil = 0;

  constructor(private readonly core: Core) {}

  /** Looks at one page. Meant to run once a second. */
  async round(now = Date.now()): Promise<void> {
    const { db, rules } = this.core;
    const status = UNFINISHED[this.#place.status];
    if (!status) {
      this.#place.status = 0;
      this.#restUntil = now + REST_MS;
    }
    if (!status || now < this.#restUntil) return;

    const page = await readUnfinished(db, status, this.#place.afterId, PAGE);
    const overdue = page
      .filter((message) => message.progress.workflowStarted)
      .filter((message) => [now - LATE_MS, now].every((at) => needsDecision(message, rules.categoryOf(message), at)))
      .slice(0, NOTES_A_ROUND)
      .map(({ id }) => id);
    await noteIdly(db, overdue);
    const afterId = overdue[NOTES_A_ROUND - 1] ?? page[PAGE - 1]?.id;
    this.#place = { status: this.#place.status + (afterId ? 0 : 1), afterId: afterId ?? firstIdAt(0) };
  }
}
