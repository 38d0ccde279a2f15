import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { hasEnded, type CampaignProgress, type Steering } from '../core/domain/campaign';
import { Refusal } from '../core/domain/refusal';
import { advanceCampaign, readProgress } from '../core/services/campaigns/release';
import { steerCampaign } from '../core/services/campaigns/steer';
import type { Core } from '../core/services/core';

/** Each reads the row afresh, so running one twice, or two at once, does no harm. */
export interface CampaignActivities {
  /** Releases pages for up to two minutes, as the channels have room, or until there is a longer wait. */
  releasePages(id: string): Promise<CampaignProgress>;
  readProgress(id: string): Promise<CampaignProgress>;
  steerCampaign(id: string, action: Steering): Promise<void>;
}

/** Long, since between two stints the wire depends on a Temporal that a burst has made slow. */
const STINT_MS = 120_000;
/** A longer wait is the workflow's, on a durable timer. */
const LONGEST_REST_MS = 1000;

/** A restore has lost the campaign, and no retry will bring it back. */
function failIfGone(error: unknown): never {
  const isGone = error instanceof Refusal && error.code === 'not_found';
  throw isGone ? ApplicationFailure.nonRetryable(error.message, 'CampaignGone') : error;
}

export function createCampaignActivities(core: Core): CampaignActivities {
  return {
    async releasePages(id) {
      const context = Context.current();
      const endAt = performance.now() + STINT_MS;
      // The workflow may have been woken for a change that this process has not yet heard of.
      await core.cache.refresh();
      for (;;) {
        const progress = await advanceCampaign(core, id).catch(failIfGone);
        const restMs = progress.wait ? (progress.wait.until ?? Infinity) - Date.now() : 0;
        const isOver = performance.now() > endAt || context.cancellationSignal.aborted;
        if (hasEnded(progress) || restMs > LONGEST_REST_MS || isOver) return progress;
        context.heartbeat(progress);
        if (restMs > 0) await sleep(restMs);
      }
    },

    readProgress: (id) => readProgress(core, id).catch(failIfGone),

    async steerCampaign(id, action) {
      await steerCampaign(core, 'temporal', id, action).catch((error: unknown) => {
        // A signal has no one to answer, and one that comes too late changes nothing.
        if (!(error instanceof Refusal)) throw error;
      });
    },
  };
}
