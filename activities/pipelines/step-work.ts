import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseError } from 'pg';
import { durationMs } from '../../core/domain/duration';
import { sourceOf, type Step } from '../../core/domain/pipelines/definition';
import type { Run, RunStep } from '../../core/domain/pipelines/run';
import type { Core } from '../../core/services/core';
import type { Sources } from '../../core/services/sources';
import { DatabaseUnavailable, type Queryable } from '../../core/store/database';
import { setStepStatus } from '../../core/store/pipelines/steps';
import type { SourceConnection } from '../../core/store/sources/connection';

const PERSIST_EVERY_MS = 250;

export interface StepEnd {
  status: 'succeeded' | 'failed';
  message: string | null;
}

/** For the run's record. It can quote a customer's data, so it goes into no log and no history. */
export function describeError(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  if (!(error instanceof DatabaseError)) return message || code || 'Failed';
  const advice = code === '2D000' ? '. A job that commits by itself needs commitsItself' : '';
  return `${message} (SQLSTATE ${code})${advice}`;
}

/** One worker's hold on one step of a run. */
export class StepWork {
  readonly step: Step;
  readonly source: string;

  constructor(
    readonly core: Core,
    readonly sources: Sources,
    readonly run: Run,
    readonly held: RunStep,
    /** The run was canceled, the step was skipped or taken by another worker, or this one is stopping. */
    readonly stopped: AbortSignal,
    /** This worker is stopping. */
    readonly closing: AbortSignal,
  ) {
    this.step = run.definition.steps[held.position] as Step;
    this.source = sourceOf(run.definition, this.step);
  }

  /** Waits out an outage of our own database, which is no reason to throw away a job's hours of work. */
  async record<Result>(work: (db: Queryable) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await work(this.core.db);
      } catch (error) {
        if (!(error instanceof DatabaseUnavailable) || this.closing.aborted) throw error;
        await sleep(PERSIST_EVERY_MS);
      }
    }
  }

  async say(status: 'running' | 'waiting', message: string | null): Promise<void> {
    await this.record((db) => setStepStatus(db, this.held, status, message));
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.stopped });
  }

  /** The signal aborts when the step is stopped, or at the timeout, which runs from the call of `startClock`. */
  async timed<Result>(
    work: (signal: AbortSignal, startClock: () => void) => Promise<Result>,
    limitMs = durationMs(this.step.timeout),
  ): Promise<Result> {
    this.stopped.throwIfAborted();
    const control = new AbortController();
    const stop = (): void => control.abort(this.stopped.reason);
    let timer: NodeJS.Timeout | undefined;
    this.stopped.addEventListener('abort', stop);
    try {
      return await work(control.signal, () => {
        timer = setTimeout(() => control.abort(new Error(`Timed out after ${limitMs / 1000} s`)), limitMs);
      });
    } finally {
      clearTimeout(timer);
      this.stopped.removeEventListener('abort', stop);
    }
  }

  /** The wait for a connection does not count against the timeout. */
  onSource<Result>(work: (connection: SourceConnection) => Promise<Result>, limitMs?: number): Promise<Result> {
    return this.timed(
      (signal, startClock) =>
        this.sources.use(this.source, signal, async (connection) => {
          startClock();
          const result = await work(connection);
          // A connection that cannot be reset is not used again, and the result stands.
          await connection.reset().catch(() => connection.abort());
          return result;
        }),
      limitMs,
    );
  }

  /** For work that is safe to repeat. */
  async withRetries<Result>(work: () => Promise<Result>): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        return await work();
      } catch (error) {
        if (failures >= this.step.retries || error instanceof DatabaseUnavailable) throw error;
        await this.pause(durationMs(this.step.retryDelay));
      }
    }
  }
}
