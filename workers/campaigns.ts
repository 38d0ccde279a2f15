// What a worker does for campaigns outside their workflows.
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import { hasEnded } from '../core/domain/campaign';
import { MINUTE_MS } from '../core/domain/duration';
import { timeOfId } from '../core/domain/message-id';
import { Loop } from '../core/runtime/loop';
import { sweepCanceled } from '../core/services/campaigns/steer';
import type { Core } from '../core/services/core';
import { purgeList } from '../core/store/campaign-lists';
import { markTold, readCampaignNotes, removeCampaignNote, type CampaignNote } from '../core/store/campaigns';
import { campaignWorkflowId, SIGNALS, TASK_QUEUES } from '../workflows/contract';
import type { Temporal } from './temporal';

/** How soon a workflow that someone terminated is started again. */
const CHECK_MS = 10_000;
const BATCH = 10;
const ABANDONED_MS = 10 * MINUTE_MS;
const PURGE_ROWS = 10_000;

async function tell(client: Client, note: CampaignNote, restoredAt = 0): Promise<void> {
  // Temporal may have seen it complete after the back-up.
  const whileOpen = timeOfId(note.id) < restoredAt ? 'ALLOW_DUPLICATE' : 'ALLOW_DUPLICATE_FAILED_ONLY';
  const options = {
    workflowId: campaignWorkflowId(note.id),
    taskQueue: TASK_QUEUES.campaigns,
    args: [{ id: note.id }],
    staticSummary: note.category,
    workflowIdReusePolicy: hasEnded(note) ? 'REJECT_DUPLICATE' : whileOpen,
  } satisfies Parameters<Client['workflow']['start']>[1];
  try {
    if (note.hasNews) await client.workflow.signalWithStart('campaign', { ...options, signal: SIGNALS.review });
    else await client.workflow.start('campaign', options);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Starts and wakes workflows. Two workers may both tell one, which does no harm. */
async function relay(core: Core, temporal: Temporal): Promise<boolean> {
  if (!temporal.connected) return false;
  const { version } = core.rules;
  const notes = await readCampaignNotes(core.db, version, CHECK_MS, BATCH);
  for (const note of notes) {
    await temporal.call((client) => tell(client, note, core.rules.settings.restore?.at));
    await (hasEnded(note) ? removeCampaignNote(core.db, note.id) : markTold(core.db, note, version));
  }
  return notes.length === BATCH;
}

export function startCampaignLoops(core: Core, temporal: Temporal): Loop[] {
  const relaying = new Loop('relaying campaigns to Temporal', { everyMs: 1000, gapMs: 50 }, () =>
    relay(core, temporal),
  );
  const sweeping = new Loop('marking canceled campaigns', { everyMs: 1000 }, () => sweepCanceled(core));
  core.notifications.on('campaigns', relaying.wake);
  core.cache.onChange(sweeping.wake);
  const purge = (): Promise<boolean> => purgeList(core.db, ABANDONED_MS, PURGE_ROWS);
  return [relaying, sweeping, new Loop('deleting dropped lists', { everyMs: 2000, gapMs: 100 }, purge)];
}
