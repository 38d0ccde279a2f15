import { setMaxListeners } from 'node:events';
import { storableMessage } from '../../core/domain/pipelines/job';
import type { RunStep, StepKey } from '../../core/domain/pipelines/run';
import { Loop } from '../../core/runtime/loop';
import type { Core } from '../../core/services/core';
import { Sources } from '../../core/services/sources';
import { DatabaseUnavailable } from '../../core/store/database';
import { readRun } from '../../core/store/pipelines/runs';
import { isStillHeld, setStepStatus, takeStep } from '../../core/store/pipelines/steps';
import { feedCampaign } from './campaign';
import { describeError, StepWork, type StepEnd } from './step-work';
import { runUnits } from './units';
import { waitForData } from './wait';

const WATCH_EVERY_MS = 250;

function perform(work: StepWork): Promise<StepEnd> {
  const { wait, campaign } = work.step;
  if (wait) return waitForData(work, wait);
  return campaign ? feedCampaign(work, campaign) : runUnits(work);
}

/**
 * The steps that this process is working on. Only the database or a shutdown stops one: when Temporal restarts, a
 * statement of several hours goes on, and the activity's retry finds it here.
 */
export class StepRunner {
  readonly #sources: Sources;
  readonly #working = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();

  constructor(private readonly core: Core) {
    this.#sources = new Sources(core);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves when the step has ended, or its run has been canceled. */
  run(key: StepKey, round: number): Promise<void> {
    const name = `${key.run}/${round}/${key.position}`;
    const working = this.#working.get(name) ?? this.#take(key, round).finally(() => this.#working.delete(name));
    this.#working.set(name, working);
    return working;
  }

  async stop(): Promise<void> {
    this.#closing.abort(new Error('Its worker stopped'));
    await Promise.allSettled(this.#working.values());
    await this.#sources.close();
  }

  async #take(key: StepKey, round: number): Promise<void> {
    const { core } = this;
    const closing = this.#closing.signal;
    closing.throwIfAborted();
    const [held, run] = await Promise.all([
      takeStep(core.db, key, round),
      readRun(core.db, key.run),
      core.cache.refresh(),
    ]);
    if (!held || !run) return;

    const stopping = new AbortController();
    setMaxListeners(0, stopping.signal);
    const stop = (): void => stopping.abort(closing.reason ?? new Error('Stopped'));
    closing.addEventListener('abort', stop);
    if (closing.aborted || run.status !== 'running') stop();
    const watch = this.#watch(held, stop);
    const work = new StepWork(core, this.#sources, run, held, stopping.signal, closing);
    try {
      const { status, message } = await perform(work).catch((error: unknown): StepEnd => {
        if (error instanceof DatabaseUnavailable || stopping.signal.aborted) throw error;
        return { status: 'failed', message: describeError(error) };
      });
      await work.record((db) => setStepStatus(db, held, status, storableMessage(message)));
    } catch (error) {
      // After a shutdown or an outage the step goes to whichever worker has the retry.
      closing.throwIfAborted();
      if (!stopping.signal.aborted) throw error;
    } finally {
      closing.removeEventListener('abort', stop);
      await watch.stop();
    }
  }

  #watch(held: RunStep, stop: () => void): Loop {
    return new Loop('watching a step', { everyMs: WATCH_EVERY_MS }, async () => {
      if (!(await isStillHeld(this.core.db, held))) stop();
    });
  }
}
