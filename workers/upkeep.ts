import { MINUTE_MS } from '../core/domain/duration';
import { Loop } from '../core/runtime/loop';
import { checkAlerts } from '../core/services/alerts';
import type { Core } from '../core/services/core';
import { MATCH_WINDOW_MS } from '../core/services/match-receipts';
import { purgeAcceptedParts } from '../core/store/accepted-parts';
import { purgeKeys } from '../core/store/message-keys';
import { foldTallies } from '../core/store/tallies';
import { vacuumQueues } from '../core/store/vacuum';

const PURGE_PAGE = 5000;

/** Chores that go on whether or not Temporal does. Any number of workers can run them at once. */
export function startUpkeep(core: Core): Loop[] {
  const { db, slowDb } = core;
  return [
    new Loop('folding the statistics', { everyMs: 1000 }, () => foldTallies(slowDb)),
    new Loop('checking for alerts', { everyMs: 1000 }, () => checkAlerts(core)),
    new Loop('vacuuming the queues', { everyMs: 2000 }, () => vacuumQueues(slowDb)),
    new Loop('forgetting old keys and ids', { everyMs: MINUTE_MS, gapMs: 200 }, async () => {
      const purged = [
        await purgeKeys(db, PURGE_PAGE),
        await purgeAcceptedParts(db, Date.now() - MATCH_WINDOW_MS, PURGE_PAGE),
      ];
      return purged.includes(PURGE_PAGE);
    }),
  ];
}
