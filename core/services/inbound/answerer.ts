// The gateway that stored a text answers it at once, so the customer never waits for Temporal. The text's workflow
// watches, and comes here too if that gateway dies or the deadline passes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from '../../domain/inbound/keywords';
import { HOLD_MS, type Answer, type InboundMessage } from '../../domain/inbound/message';
import { UNSTORABLE } from '../../domain/names';
import { Refusal } from '../../domain/refusal';
import { GroupCommit } from '../../runtime/group-commit';
import { log } from '../../runtime/log';
import { Loop } from '../../runtime/loop';
import { holdInbound } from '../../store/inbound';
import type { Core } from '../core';
import { Sources } from '../sources';
import { compose, stockText } from './compose';
import { settleAll, type Answered } from './settle';

/** For each rule, so that a slow business system holds up no other, and a flood of texts does not flood it. */
const AT_ONCE = 32;
const RETRY_AFTER_MS = [200, 1000];
const MAX_ERROR_LENGTH = 300;

export class Answerer {
  readonly #sources: Sources;
  readonly #commits: GroupCommit<Answered>;
  readonly #underWay = new Map<string, Promise<void>>();
  readonly #turns = new Map<string, { taken: number; waiting: (() => void)[] }>();
  readonly #lookUps = new Set<AbortController>();
  readonly #holding: Loop;
  #closed = false;

  constructor(private readonly core: Core) {
    this.#sources = new Sources(core);
    this.#commits = new GroupCommit({ concurrency: 1, size: 500, gapMs: 10 }, (answered) =>
      core.changeMessages((changes) => settleAll(changes, answered)),
    );
    this.#holding = new Loop('holding inbound messages', { everyMs: HOLD_MS / 3 }, async () => {
      if (this.#underWay.size > 0) await holdInbound(core.db, [...this.#underWay.keys()], Date.now() + HOLD_MS);
    });
  }

  /** Never rejects: a message that could not be answered is let go, and its workflow tries again. */
  answer(message: InboundMessage): Promise<void> {
    const { id } = message;
    let answering = this.#underWay.get(id);
    if (!answering) {
      answering = this.#decide(message)
        .then((answer) => answer && this.#commits.add({ message, answer }))
        .catch((err: unknown) => log.warn({ err, inbound: id }, 'an inbound message could not be answered yet'))
        .finally(() => this.#underWay.delete(id));
      this.#underWay.set(id, answering);
    }
    return answering;
  }

  /** Leaves what still waits for a source or a business system to its workflow. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const lookUp of this.#lookUps) lookUp.abort();
    await Promise.all([...this.#underWay.values(), this.#holding.stop()]);
    await this.#sources.close();
  }

  async #decide(message: InboundMessage): Promise<Answer | undefined> {
    const command = this.core.rules.keywords.read(message);
    const lookUp = new AbortController();
    const miss = (): void => lookUp.abort(new Error('No answer came by the deadline'));
    const leftMs = message.deadline - Date.now();
    const timer = setTimeout(miss, Math.max(0, leftMs));
    if (leftMs <= 0 || this.#closed) miss();
    this.#lookUps.add(lookUp);
    try {
      return await this.#inTurn(command?.name ?? '', () => this.#compose(message, command, lookUp.signal));
    } catch (thrown) {
      if (this.#closed) return undefined;
      // The error can quote the customer's text, so it is kept with the message and not logged.
      const { message: why } = (lookUp.signal.aborted ? lookUp.signal.reason : thrown) as Error;
      const error = why.slice(0, MAX_ERROR_LENGTH).replace(new RegExp(UNSTORABLE, 'gu'), '');
      return { outcome: 'fallback', text: stockText(this.core.rules, 'fallback'), error };
    } finally {
      clearTimeout(timer);
      this.#lookUps.delete(lookUp);
    }
  }

  async #compose(message: InboundMessage, command: Command | undefined, signal: AbortSignal): Promise<Answer> {
    // A late answer that needs nobody else, such as the confirmation of an opt-out, is better than an apology.
    if (command?.rule?.sql || command?.rule?.url) signal.throwIfAborted();
    for (let tries = 0; ; tries++) {
      try {
        return await compose(this.core, this.#sources, message, command, signal);
      } catch (error) {
        const waitMs = RETRY_AFTER_MS[tries];
        if (error instanceof Refusal || waitMs === undefined || Date.now() + waitMs >= message.deadline) throw error;
        await sleep(waitMs, undefined, { signal });
      }
    }
  }

  async #inTurn(rule: string, work: () => Promise<Answer>): Promise<Answer> {
    const turns = this.#turns.get(rule) ?? { taken: 0, waiting: [] };
    this.#turns.set(rule, turns);
    if (turns.taken < AT_ONCE) turns.taken++;
    else await new Promise<void>((resolve) => turns.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = turns.waiting.shift();
      if (next) next();
      else turns.taken--;
    }
  }
}
