// Starts again the workflows of messages and inbound texts that were terminated, or lost with Temporal's store.
// Channels, campaigns, runs and Schedules are few, so their own loops simply ask for each again now and then.
import { optionalTsToDate } from '@temporalio/common/lib/time';
import { HOLD_MS } from '../core/domain/inbound/message';
import { isId } from '../core/domain/message-id';
import { log } from '../core/runtime/log';
import { Loop } from '../core/runtime/loop';
import type { Core } from '../core/services/core';
import { OverdueSweep } from '../core/services/overdue-sweep';
import { restartLostPage, restartWorkflows } from '../core/services/restart-workflows';
import { noteStore, readSweptUntil, writeSweptUntil } from '../core/store/temporal-store';
import { noteAbandonedInbound } from '../core/store/unfinished';
import { messageWorkflowId } from '../workflows/contract';
import type { Temporal } from './temporal';

const SWEEP_EVERY_MS = 5000;
const PAGE = 500;
/** 2,500 messages a second: far more than Temporal can start, and little beside what the wire writes. */
const PAGE_GAP_MS = 200;
/** Temporal's lists lag a little, and not in order. One that lags more leaves its message to the overdue sweep. */
const LIST_LAG_MS = 5000;

async function watchStore(core: Core, temporal: Temporal): Promise<void> {
  const { namespace } = core.settings.temporal;
  const { namespaceInfo } = await temporal.call((client) => client.workflowService.describeNamespace({ namespace }));
  temporal.storeId = namespaceInfo?.id ?? '';
  if (await noteStore(core.db, temporal.storeId)) {
    log.warn("Temporal's store is not the one that it was, so every unfinished message gets a new workflow");
  }
}

/** Asks Temporal's own list, so the cost follows the number terminated and not the number running. */
function sweepTerminated(core: Core, temporal: Temporal): Loop {
  const { namespace } = core.settings.temporal;
  const instant = (at: number): string => `"${new Date(at).toISOString()}"`;
  let rest: { query: string; nextPageToken?: Uint8Array; latest: number } | undefined;

  return new Loop('looking for terminated workflows', { everyMs: SWEEP_EVERY_MS, gapMs: PAGE_GAP_MS }, async () => {
    if (!temporal.connected) return false;
    const listing = rest ?? {
      query: `WorkflowType = "message" AND ExecutionStatus = "Terminated"
        AND CloseTime >= ${instant(await readSweptUntil(core.db))} AND CloseTime < ${instant(Date.now() - LIST_LAG_MS)}`,
      latest: 0,
    };
    rest = undefined;
    const { executions, nextPageToken } = await temporal.call((client) =>
      client.workflowService.listWorkflowExecutions({ namespace, pageSize: PAGE, ...listing }),
    );
    const ids = executions.map(({ execution }) => execution?.workflowId?.slice(messageWorkflowId('').length) ?? '');
    await restartWorkflows(core, ids.filter(isId));

    const closings = executions.map(({ closeTime }) => optionalTsToDate(closeTime)?.getTime() ?? 0);
    const latest = Math.max(listing.latest, ...closings);
    if (nextPageToken.length > 0) rest = { query: listing.query, nextPageToken, latest };
    else if (latest > 0) await writeSweptUntil(core.db, latest + 1);
    return rest !== undefined;
  });
}

export function startSweep(core: Core, temporal: Temporal): Loop[] {
  const overdue = new OverdueSweep(core);
  const everyMs = SWEEP_EVERY_MS;
  const restarting = new Loop('restarting lost workflows', { everyMs, gapMs: PAGE_GAP_MS }, () =>
    restartLostPage(core),
  );
  return [
    restarting,
    new Loop("watching Temporal's store", { everyMs }, async () => {
      const before = temporal.storeId;
      if (temporal.connected) await watchStore(core, temporal);
      if (temporal.storeId !== before) restarting.wake();
    }),
    sweepTerminated(core, temporal),
    new Loop('looking for abandoned texts', { everyMs }, () => noteAbandonedInbound(core.db, Date.now() - HOLD_MS)),
    new Loop('looking for overdue messages', { everyMs: 1000 }, () => overdue.round()),
  ];
}
