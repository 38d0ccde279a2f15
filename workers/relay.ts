import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { isFinal, type Message } from '../core/domain/message';
import { nextWait } from '../core/domain/plan';
import { storyOf } from '../core/domain/story';
import { Loop } from '../core/runtime/loop';
import type { Core } from '../core/services/core';
import { finishNotes, takeNotes } from '../core/services/relay-queue';
import { readTotals } from '../core/store/tallies';
import { messageTaskQueue, messageWorkflowId, SIGNALS, type MessageInput } from '../workflows/contract';
import type { Temporal } from './temporal';

/** More calls in flight start no more workflows a second, and make the timers of running ones late. */
const IN_FLIGHT = 8;
/** Batches double while more wait, so that a burst is noticed before much has been spent on its first workflows. */
const BATCH = { first: 2, most: 4 * IN_FLIGHT };

/** While new messages come, a burst's leftovers go in small batches. Behind a full one, a new message would end unstarted. */
const LIVE = { withinMs: 1000, batch: IN_FLIGHT };

/** Acceptances, submits and deliveries a second, above which the wire needs the processor more than Temporal does. */
const BUSY_RATE = 2500;
const BUSY_PAUSE_MS = 500;
/** A burst has lulls. */
const BUSY_LINGER_MS = 500;
const SAMPLE_MS = 200;

/**
 * Temporal serves calls before its own timers, so a server that is kept busy with starts makes every resend late. A call
 * takes the embedded server about 12 ms. When a batch takes much longer, the relay rests for twice the excess.
 */
const EASY_MS = { batch: 100, call: 25 };
const LONGEST_REST_MS = 2000;

/** Starts every message's workflow, and tells it when an attempt or the message has ended. */
export class Relay {
  readonly loop = new Loop('relaying to Temporal', { everyMs: 500, gapMs: 10 }, () => this.#round());
  #sample = { at: -Infinity, work: 0 };
  #busyUntil = 0;
  #batch = BATCH.first;
  #liveAt = -Infinity;

  constructor(
    private readonly core: Core,
    private readonly temporal: Temporal,
  ) {
    core.notifications.on('relay', this.loop.wake);
    temporal.onConnect = this.loop.wake;
  }

  async #round(): Promise<boolean> {
    if (!this.temporal.connected) return false;
    const busy = await this.#wireIsBusy();
    const hasLive = performance.now() - this.#liveAt < LIVE.withinMs;
    const appetite = { limit: this.#batch, settledUpTo: hasLive ? LIVE.batch : Infinity, wireIsBusy: busy };
    const { messages, more } = await takeNotes(this.core, appetite);
    if (!messages.every(isFinal)) this.#liveAt = performance.now();
    this.#batch = more ? Math.min(2 * this.#batch, BATCH.most) : BATCH.first;
    const startedAt = performance.now();
    if (messages.length > 0) await this.#tellAll(messages);
    const excessMs = performance.now() - startedAt - EASY_MS.batch - EASY_MS.call * messages.length;
    const restMs = Math.max(busy && !more ? BUSY_PAUSE_MS : 0, Math.min(2 * excessMs, LONGEST_REST_MS));
    if (restMs > 0) await sleep(restMs);
    return more || busy || messages.length > 0;
  }

  async #tellAll(messages: Message[]): Promise<void> {
    const waiting = [...messages];
    const told: Message[] = [];
    const callers = Array.from({ length: IN_FLIGHT }, async () => {
      for (let message; (message = waiting.shift()); told.push(message)) await this.#tell(message);
    });
    const failure = (await Promise.allSettled(callers)).find((caller) => caller.status === 'rejected');
    await finishNotes(
      this.core,
      told,
      messages.filter((message) => !told.includes(message)),
    );
    if (failure) throw failure.reason;
  }

  async #wireIsBusy(): Promise<boolean> {
    const at = performance.now();
    if (at - this.#sample.at >= SAMPLE_MS) {
      const { messages, parts, byStatus } = await readTotals(this.core.db);
      const work = messages + parts + byStatus.delivered;
      const rate = ((work - this.#sample.work) * 1000) / (at - this.#sample.at);
      this.#sample = { at, work };
      if (rate > BUSY_RATE) this.#busyUntil = at + BUSY_LINGER_MS;
    }
    return at < this.#busyUntil;
  }

  #tell(message: Message): Promise<void> {
    return this.temporal.call(async (client) => {
      if (message.progress.workflowStarted) {
        // A workflow that is gone was terminated or lost, or ended before an operator had its message sent again.
        if (!(await signal(client, message))) await this.#start(client, message);
      } else if (!(await this.#start(client, message))) {
        // An earlier start went through unrecorded, with older news.
        await signal(client, message);
      }
    });
  }

  /** False if the message has a workflow already. */
  async #start(client: Client, message: Message): Promise<boolean> {
    const category = this.core.rules.categoryOf(message);
    const story = storyOf(message, nextWait(message, category, Date.now()));
    const input: MessageInput = { id: message.id, category: message.category, story };
    try {
      await client.workflow.start('message', {
        workflowId: messageWorkflowId(message.id),
        taskQueue: messageTaskQueue(category.priority),
        args: [input],
        staticSummary: `${message.category}, ${category.priority} priority`,
        workflowIdReusePolicy: isFinal(message) ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
        requestEagerStart: true,
      });
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }
}

/** False if the message's workflow is not running. */
async function signal(client: Client, { id }: Message): Promise<boolean> {
  try {
    await client.workflow.getHandle(messageWorkflowId(id)).signal(SIGNALS.outcome);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
