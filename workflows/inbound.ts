import { proxyLocalActivities, setCurrentDetails, sleep } from '@temporalio/workflow';
import type { InboundActivities } from '../activities/inbound';
import type { InboundState } from '../core/domain/inbound/message';

const { reviewInbound } = proxyLocalActivities<InboundActivities>({
  startToCloseTimeout: '30s',
  retry: { initialInterval: '250ms', maximumInterval: '10s' },
  localRetryThreshold: '2s',
});

/** Past the deadline, a review fails only while the database does. */
const SHORTEST_SLEEP_MS = 250;

/**
 * One text from a handset, until it has its outcome. The gateway that stored it usually answers before this starts.
 * If that gateway's hold lapses the review answers, and at the deadline it sends the fallback.
 */
export async function inbound(first: InboundState): Promise<InboundState | null> {
  let state: InboundState | null = first;
  while (state && !state.outcome) {
    setCurrentDetails('Waiting for the answer');
    await sleep(Math.max(Math.min(state.heldUntil, state.deadline) - Date.now(), SHORTEST_SLEEP_MS));
    state = await reviewInbound(state.id);
  }
  setCurrentDetails(state?.reply ? `${state.outcome}, by message ${state.reply}` : (state?.outcome ?? 'Erased'));
  return state;
}
