import { Context } from '@temporalio/activity';
import { requestDueMonths } from '../core/services/archives/requests';
import { workOnArchives } from '../core/services/archives/work';
import type { Core } from '../core/services/core';

export interface ArchiveActivities {
  /** Returns the months, of which there are none while no retention is set. */
  requestDueMonths: () => Promise<string[]>;
  /** What to do is read from the database, so no number reaches Temporal. */
  workOnArchives: () => Promise<void>;
}

export function createArchiveActivities(core: Core): ArchiveActivities {
  return {
    requestDueMonths: () => requestDueMonths(core, 'system'),
    workOnArchives() {
      const context = Context.current();
      // One statement can outlast the heartbeat's timeout, which is short so that a dead worker is soon replaced.
      const beating = setInterval(() => context.heartbeat(), 1000);
      return workOnArchives(core, () => context.cancellationSignal.throwIfAborted()).finally(() =>
        clearInterval(beating),
      );
    },
  };
}
