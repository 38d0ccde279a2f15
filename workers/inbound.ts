// What a worker does for inbound messages outside their workflows.
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import { MINUTE_MS } from '../core/domain/duration';
import { REMEMBER_MS } from '../core/domain/inbound/joining';
import type { InboundState } from '../core/domain/inbound/message';
import { Loop } from '../core/runtime/loop';
import type { Core } from '../core/services/core';
import type { Answerer } from '../core/services/inbound/answerer';
import { passOverdue } from '../core/services/inbound/receive';
import { readInboundNotes, removeInboundNotes } from '../core/store/inbound';
import { purgePartSets } from '../core/store/inbound-parts';
import { inboundWorkflowId, TASK_QUEUES } from '../workflows/contract';
import type { Temporal } from './temporal';

const STARTS_AT_ONCE = 8;
/** Most texts are answered within it, and their workflows then end in one task, with no timer. */
const USUAL_ANSWER_MS = 250;
const SLOW_START_MS = 50;
const PURGE_ROWS = 5000;

async function start(client: Client, state: InboundState): Promise<void> {
  try {
    await client.workflow.start('inbound', {
      workflowId: inboundWorkflowId(state.id),
      taskQueue: TASK_QUEUES.urgent,
      args: [state],
      workflowIdReusePolicy: state.outcome ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE_FAILED_ONLY',
      requestEagerStart: true,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Two workers may both start one, which does no harm. */
async function relay({ db }: Core, temporal: Temporal, states: InboundState[]): Promise<void> {
  await temporal.call((client) => Promise.all(states.map((state) => start(client, state))));
  await removeInboundNotes(
    db,
    states.map(({ id }) => id),
  );
}

async function relayOpen(core: Core, temporal: Temporal): Promise<boolean> {
  const states = await readInboundNotes(core.db, false, Date.now() - USUAL_ANSWER_MS, STARTS_AT_ONCE);
  if (states.length > 0) await relay(core, temporal, states);
  return states.length === STARTS_AT_ONCE;
}

/** Their workflows only record the outcome, so they give way to those that decide something when Temporal is slow. */
async function relayAnswered(core: Core, temporal: Temporal): Promise<boolean> {
  const startedAt = Date.now();
  const states = await readInboundNotes(core.db, true, startedAt + 1, 1);
  if (states.length === 0) return false;
  await relay(core, temporal, states);
  const tookMs = Date.now() - startedAt;
  if (tookMs > SLOW_START_MS) await sleep(Math.min(4 * tookMs, 1000));
  return true;
}

export function startInboundLoops(core: Core, temporal: Temporal, answerer: Answerer): Loop[] {
  const recording = new Loop(
    'relaying answered texts to Temporal',
    { everyMs: 1000 },
    async () => temporal.connected && relayAnswered(core, temporal),
  );
  core.notifications.on('inbound', recording.wake);
  return [
    recording,
    new Loop(
      'relaying unanswered texts to Temporal',
      { everyMs: USUAL_ANSWER_MS },
      async () => temporal.connected && relayOpen(core, temporal),
    ),
    new Loop('passing on incomplete texts', { everyMs: 1000 }, async () => {
      const messages = await passOverdue(core);
      for (const message of messages) void answerer.answer(message);
      return messages.length > 0;
    }),
    new Loop('forgetting inbound parts', { everyMs: MINUTE_MS, gapMs: 200 }, () =>
      purgePartSets(core.db, Date.now() - REMEMBER_MS, PURGE_ROWS),
    ),
  ];
}
