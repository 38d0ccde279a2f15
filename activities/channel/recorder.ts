import { setTimeout as sleep } from 'node:timers/promises';
import { recordResult } from '../../core/domain/attempt';
import type { HeardInbound } from '../../core/domain/inbound/joining';
import type { HeardReceipt } from '../../core/domain/matching';
import { idKey } from '../../core/domain/receipt-ids';
import { GroupCommit } from '../../core/runtime/group-commit';
import { log } from '../../core/runtime/log';
import { Loop } from '../../core/runtime/loop';
import type { Core } from '../../core/services/core';
import { Answerer } from '../../core/services/inbound/answerer';
import { receiveParts } from '../../core/services/inbound/receive';
import { applyReceipts, findCandidates, matchStored } from '../../core/services/match-receipts';
import { addAcceptedParts } from '../../core/store/accepted-parts';
import { DatabaseUnavailable, type Transaction } from '../../core/store/database';
import type { MessageChanges } from '../../core/store/message-changes';
import { readDueUnmatched, storeUnmatched } from '../../core/store/unmatched-receipts';
import { LateAnswers, type Answer } from './late-answers';

export type WireEvent = { answer?: Answer; receipt?: HeardReceipt; inbound?: HeardInbound };
type Write = (events: WireEvent[]) => Promise<void>;

const RETRY_MS = 250;
const SWEEP_PAGE = 500;

/** A group of so many events is part of a burst. */
const BURST = 100;
const LATE_PAGE = 2000;

interface Recorded {
  /** The messages whose rows now hold all their answers. */
  copied: string[];
  /** Acceptances that their messages' rows do not hold yet. */
  uncopied: Answer[];
  unmatched: number;
}

function addIds(tx: Transaction, answers: Answer[]): void {
  const accepted: Parameters<typeof addAcceptedParts>[1] = [];
  for (const { claim, result, channel, account, to } of answers) {
    const { messageId, attempt, part, at } = claim;
    if (result.kind === 'accepted')
      accepted.push({ messageId, attempt, part, at, channel, account, to, key: idKey(result.id) });
  }
  addAcceptedParts(tx, accepted);
}

/** False if the answer's message is not among the locked. */
function copyAnswer(changes: MessageChanges, { claim, result }: Answer): boolean {
  const message = changes.get(claim.messageId);
  if (message) recordResult(message, claim, result, changes.now);
  return message !== undefined;
}

/** `overdue` are messages whose late answers are to be copied now, receipt or not. */
async function recordAll(
  changes: MessageChanges,
  events: WireEvent[],
  late: LateAnswers,
  overdue: string[],
): Promise<Recorded> {
  const answers = events.map(({ answer }) => answer).filter((answer) => answer !== undefined);
  const receipts = events.map(({ receipt }) => receipt).filter((receipt) => receipt !== undefined);

  // Ids go in first, so that a receipt finds a response from the same group.
  addIds(changes.tx, answers);
  const candidates = await findCandidates(changes, receipts);
  const atOnce = events.length < BURST ? answers : answers.filter(({ result }) => result.kind !== 'accepted');
  const wanted = overdue.concat(atOnce.map(({ claim }) => claim.messageId));
  for (const parts of candidates) for (const { messageId } of parts) wanted.push(messageId);
  const locked = (await changes.lock(wanted)).map(({ id }) => id);
  locked.forEach((id) => late.of(id).forEach((answer) => copyAnswer(changes, answer)));
  const uncopied = answers.filter((answer) => !copyAnswer(changes, answer));
  const unmatched = applyReceipts(changes, receipts, candidates);
  storeUnmatched(changes.tx, unmatched);
  return { copied: overdue.concat(locked), uncopied, unmatched: unmatched.length };
}

/** Commits what a gateway's carriers say, in the order in which they said it. */
export class Recorder {
  readonly #commits = new GroupCommit<WireEvent>({ concurrency: 1, size: 2000, gapMs: 50 }, (events) =>
    this.#commit(events, this.#writeOutcomes),
  );
  /** Apart, so that a customer's question does not wait behind a burst's receipts. */
  readonly #texts = new GroupCommit<WireEvent>({ concurrency: 1, size: 500, gapMs: 10 }, (events) =>
    this.#commit(events, this.#writeTexts),
  );
  readonly #sweep: Loop;
  readonly #answerer: Answerer;
  readonly #late = new LateAnswers();
  /** Under load each commit copies what is overdue. This does so once the load has passed. */
  readonly #copying = new Loop('copying late answers', { everyMs: 500 }, async () => {
    if (this.#late.due(Date.now(), 1).length === 0) return false;
    await this.record({});
    return true;
  });
  #givingUp = false;

  constructor(private readonly core: Core) {
    this.#answerer = new Answerer(core);
    this.#sweep = new Loop('matching stored receipts', { everyMs: 200, gapMs: 20 }, async () => {
      const tried = await core.changeMessages((changes) =>
        matchStored(changes, () => readDueUnmatched(changes.tx, SWEEP_PAGE)),
      );
      return tried === SWEEP_PAGE;
    });
  }

  /** Resolves after the commit, however long the database is away. */
  record(event: WireEvent): Promise<void> {
    return (event.inbound ? this.#texts : this.#commits).add(event);
  }

  /** Resolves when every answer and receipt that has been handed in is on record. */
  drained(): Promise<void> {
    return this.#commits.drained();
  }

  /** What cannot be committed now is lost to this process: the parts count as unknown, and the receipts come again. */
  async close(): Promise<void> {
    this.#givingUp = true;
    await Promise.all([this.drained(), this.#texts.drained(), this.#sweep.stop(), this.#copying.stop()]);
    await this.#answerer.close();
    try {
      while (this.#late.size > 0) await this.record({});
    } catch (err) {
      log.warn({ err }, "some carrier ids reach their messages' rows only with their receipts");
    }
  }

  #writeOutcomes: Write = async (events) => {
    const late = this.#late;
    const now = Date.now();
    const overdue = late.due(this.#givingUp ? Infinity : now, LATE_PAGE);
    const { copied, uncopied, unmatched } = await this.core.changeMessages((changes) =>
      recordAll(changes, events, late, overdue),
    );
    for (const id of copied) late.forget(id);
    for (const answer of uncopied) late.add(answer, now);
    if (unmatched > 0) this.#sweep.wake();
  };

  #writeTexts: Write = async (events) => {
    const parts = events.flatMap(({ inbound }) => inbound ?? []);
    const received = await this.core.db.transaction((tx) => receiveParts(tx, this.core.rules, parts));
    for (const message of received) void this.#answerer.answer(message);
  };

  async #commit(events: WireEvent[], write: Write): Promise<void> {
    for (;;) {
      try {
        return await write(events);
      } catch (err) {
        if (!(err instanceof DatabaseUnavailable)) return this.#isolate(events, write, err);
        if (this.#givingUp) throw err;
        await sleep(RETRY_MS);
      }
    }
  }

  /** One event that cannot be stored must not take its group with it. */
  async #isolate(events: WireEvent[], write: Write, err: unknown): Promise<void> {
    if (events.length === 1) {
      log.error({ err }, 'something that a carrier sent could not be recorded');
      throw err;
    }
    const half = Math.ceil(events.length / 2);
    // The group is then refused as a whole, and the carrier sends its receipts again, in other company.
    await this.#commit(events.slice(0, half), write).finally(() => this.#commit(events.slice(half), write));
  }
}
