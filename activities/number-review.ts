import { Context } from '@temporalio/activity';
import type { Core } from '../core/services/core';
import { reviewNumbers, type Review } from '../core/services/review-numbers';

export interface NumberReviewActivities {
  reviewNumbers: () => Promise<Review>;
}

export function createNumberReviewActivities(core: Core): NumberReviewActivities {
  return {
    reviewNumbers() {
      const context = Context.current();
      // Heartbeats are stored, so they carry counts and not the last number. A retry begins again, past what is barred.
      return reviewNumbers(core, 'system', (sofar) => {
        context.cancellationSignal.throwIfAborted();
        context.heartbeat(sofar);
      });
    },
  };
}
