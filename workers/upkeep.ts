import { MINUTE_MS } from '../core/domain/duration';
import { MATCH_WINDOW_MS } from '../core/domain/matching';
import { Loop } from '../core/runtime/loop';
import { Intake } from '../core/services/accept';
import { textAlerts } from '../core/services/alert-texts';
import { checkAlerts } from '../core/services/alerts';
import type { Core } from '../core/services/core';
import { CarrierFollower } from '../core/services/follow-carriers';
import { markRestored } from '../core/services/restores';
import { purgeAcceptedParts } from '../core/store/accepted-parts';
import { purgeKeys } from '../core/store/message-keys';
import { foldTallies } from '../core/store/tallies';
import { SAMPLE_EVERY_MS, sampleTraffic } from '../core/store/traffic';
import { vacuumQueues } from '../core/store/vacuum';

const PURGE_PAGE = 5000;

/** Chores that go on whether or not Temporal does. Any number of workers can run them at once. */
export function startUpkeep(core: Core): Loop[] {
  const { db, slowDb } = core;
  const [intake, follower] = [new Intake(core), new CarrierFollower(core)];
  return [
    new Loop('marking restored messages', { everyMs: 1000 }, () => markRestored(core)),
    new Loop('folding the statistics', { everyMs: 1000 }, () => foldTallies(slowDb)),
    new Loop('sampling the traffic', { everyMs: SAMPLE_EVERY_MS }, () => sampleTraffic(db)),
    new Loop('checking for alerts', { everyMs: 1000 }, async () => {
      await checkAlerts(core);
      await textAlerts(core, intake);
    }),
    new Loop('following changes of carrier', { everyMs: 500 }, () => follower.round()),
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
