import { log } from '../runtime/log';
import { readChannelsWithHeldResends, reconcileAlerts, type Condition } from '../store/alerts';
import { readChannelStates } from '../store/channel-states';
import { tryLock } from '../store/locks';
import type { Core } from './core';

async function findConditions(core: Core): Promise<Condition[]> {
  const [states, held] = await Promise.all([readChannelStates(core.db), readChannelsWithHeldResends(core.db)]);
  return [
    ...states
      .filter(({ state }) => state === 'faulted' || state === 'probing')
      .map(({ name, details }) => ({
        kind: 'channel_faulted',
        subject: name,
        detail: details.lastError?.message ?? '',
      })),
    ...held.map((subject) => ({
      kind: 'receipts_broken',
      subject,
      detail: 'Most attempts on this channel got no receipt, so their resends are held',
    })),
  ];
}

/** Opens an alert for each condition that has begun, and clears those whose condition has passed. */
export async function checkAlerts(core: Core): Promise<void> {
  const conditions = await findConditions(core);
  const changed = await core.db.transaction(async (tx) =>
    (await tryLock(tx, 'alerts')) ? reconcileAlerts(tx, conditions) : [],
  );
  for (const { kind, subject, detail, clearedAt } of changed) {
    if (clearedAt) log.info({ kind, subject }, 'alert cleared');
    else log.warn({ kind, subject }, `alert: ${detail}`);
  }
}
