import { Context } from '@temporalio/activity';
import type { StepKey } from '../core/domain/pipelines/run';
import { Refusal } from '../core/domain/refusal';
import type { Core } from '../core/services/core';
import { advanceRun, type Move } from '../core/services/pipelines/advance';
import { cancelRun } from '../core/services/pipelines/operate';
import { startOnSchedule } from '../core/services/pipelines/start-runs';
import type { StepRunner } from './pipelines/step-runner';

/** Each is one short transaction that is safe to repeat. */
export interface RunActivities {
  advanceRun: (id: string, round: number) => Promise<Move>;
  cancelRun: (id: string) => Promise<void>;
  startOnSchedule: (pipeline: string, dueAt: number) => Promise<string | undefined>;
}

export interface StepActivities {
  /** How the step ended is in its row. */
  runStep: (step: StepKey, round: number) => Promise<void>;
}

const HEARTBEAT_MS = 1000;

export function createRunActivities(core: Core): RunActivities {
  return {
    advanceRun: (id, round) => advanceRun(core, id, round),
    cancelRun: (id) =>
      cancelRun(core, 'temporal', id).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      }),
    startOnSchedule: (pipeline, dueAt) => startOnSchedule(core, pipeline, dueAt),
  };
}

export function createStepActivities(steps: StepRunner): StepActivities {
  return {
    async runStep(step, round) {
      const context = Context.current();
      const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        await Promise.race([steps.run(step, round), context.cancelled]);
      } finally {
        clearInterval(beating);
      }
    },
  };
}
