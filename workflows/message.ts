import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  proxyLocalActivities,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { MessageActivities } from '../activities/message';
import { describeStory, describeWait, type Story } from '../core/domain/story';
import { SIGNALS, type MessageInput } from './contract';

// Local, since each is one short transaction that is safe to repeat. They are retried until the database is back.
const { reviewMessage, queueResend, cancelMessage } = proxyLocalActivities<MessageActivities>({
  startToCloseTimeout: '30s',
  retry: { initialInterval: '250ms', maximumInterval: '10s' },
  localRetryThreshold: '2s',
});

/** Keeps a worker whose clock is behind Temporal's from spinning. */
const SHORTEST_SLEEP_MS = 20;

/**
 * One message, from its first attempt, which intake has already queued, to its end. The activities read the rules and
 * return instants; this only sleeps on them, so a changed rule or time zone cannot break a replay.
 */
export async function message(input: MessageInput): Promise<Story> {
  const { id } = input;
  let { story } = input;
  const asked = { cancel: false, review: false };
  setHandler(defineSignal(SIGNALS.cancel), () => void (asked.cancel = true), { description: 'Cancels the message' });
  setHandler(defineSignal(SIGNALS.outcome), () => void (asked.review = true), { description: 'Reads the row again' });
  setHandler(defineQuery<Story>('story'), () => story);
  const interrupted = (): boolean => asked.cancel || asked.review;
  if (!story.wait && !interrupted()) {
    // After a burst nearly all end here, before any promise: the SDK takes a stack trace for each.
    setCurrentDetails(describeStory(input.category, story));
    return story;
  }
  const scope = CancellationScope.current();
  scope.cancelRequested.catch(() => (asked.cancel = true));

  // Temporal's own cancellation must end in the row too, so it may not cut anything short.
  await CancellationScope.nonCancellable(async () => {
    // What is due at the start, or a resend that is due at the timeout, costs no timer and no further task.
    let mayHurry = true;
    for (;;) {
      setCurrentDetails(describeStory(input.category, story));
      const { wait } = story;
      if (!interrupted()) {
        if (!wait) return;
        if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof message>({ ...input, story });
        const sleepMs = Math.max(wait.until - Date.now(), SHORTEST_SLEEP_MS);
        const isDue = mayHurry && sleepMs === SHORTEST_SLEEP_MS;
        if (!isDue) await condition(interrupted, sleepMs, { summary: describeWait(story) });
      }

      const { cancel, review } = asked;
      asked.cancel = asked.review = false;
      if (cancel) story = await cancelMessage(id);
      else if (wait?.for === 'resend' && !review) story = await queueResend(id);
      else story = await reviewMessage(id);
      mayHurry = story.wait?.for === 'resend' && (review || wait?.for !== 'resend');
    }
  });
  if (scope.consideredCancelled) await scope.cancelRequested;
  return story;
}
