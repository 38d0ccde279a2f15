import type { Attempt, Message } from '../core/domain/message';
import { submittedAt } from '../core/domain/message';
import { digitsOf } from '../core/domain/phone';
import * as plan from '../core/domain/plan';
import { idKey } from '../core/domain/receipt-ids';
import { NEIGHBOURS, type Evidence } from '../core/domain/silence';
import { storyOf, type Story } from '../core/domain/story';
import { cancelAs } from '../core/services/cancel';
import type { Core } from '../core/services/core';
import { matchStored } from '../core/services/match-receipts';
import { readNeighbours } from '../core/store/accepted-parts';
import { readChannelStates } from '../core/store/channel-states';
import type { MessageChanges } from '../core/store/message-changes';
import { readWholeMessages } from '../core/store/messages';
import { notify } from '../core/store/notifications';
import { readVolume } from '../core/store/tallies';
import { readUnmatchedNaming, readUnmatchedUnder } from '../core/store/unmatched-receipts';

/** Each reads the row and the rules afresh, so running one twice, or too early, does no harm. */
export interface MessageActivities {
  /** Applies the expiry and the receipt timeout, and tells what the message waits for. */
  reviewMessage(id: string): Promise<Story>;
  /** Puts the next attempt in the pool. */
  queueResend(id: string): Promise<Story>;
  cancelMessage(id: string): Promise<Story>;
}

/** Of a message that was archived or erased while its workflow ran. */
const GONE: Story = { status: 'canceled', attempts: [] };

/** Reads what is known of an attempt's silence, and then gives the receipts that are still unmatched a last chance. */
async function gatherEvidence(core: Core, id: string, attempt: Attempt): Promise<Evidence> {
  // The listeners come first: what they vouch for is then certainly among the receipts.
  const listeners = (await readChannelStates(core.db)).filter(({ account }) => account === attempt.account);
  const [neighbours, [whole]] = await Promise.all([
    readNeighbours(core.db, attempt.channel, submittedAt(attempt), id, NEIGHBOURS),
    readWholeMessages(core.db, [id]),
  ]);
  const keys = attempt.parts.flatMap((part) => (part.id ? idKey(part.id) : []));
  await core.changeMessages((changes) =>
    matchStored(changes, async () => [
      ...(await readUnmatchedNaming(changes.tx, whole ? digitsOf(whole.content.to) : [])),
      ...(await readUnmatchedUnder(changes.tx, attempt.account, keys)),
    ]),
  );
  return { listeners, neighbours };
}

type Decide = (
  message: Message,
  circumstances: plan.Circumstances,
  changes: MessageChanges,
) => Promise<plan.Wait | undefined> | plan.Wait | undefined;

/** Runs a decision on the locked row; a second time, with evidence, if it turns out to rest on a missing receipt. */
async function decide(core: Core, id: string, decision: Decide, evidence?: Evidence): Promise<Story> {
  // The workflow may have been woken for a change that this process has not yet heard of, and would sleep on the old rule.
  await core.cache.refresh();
  const outcome = await core.changeMessages(async (changes): Promise<Story | Attempt> => {
    changes.byWorkflow = true;
    const [message] = await changes.lock([id]);
    if (!message) return GONE;
    const { rules, now } = changes;
    const category = rules.categoryOf(message);
    const silent = !evidence && plan.silentAttempt(message, category, now);
    if (silent) return silent;
    const wait = await decision(message, { category, now, evidence }, changes);
    if (wait?.for === 'listening') notify(changes.tx, 'probe');
    return storyOf(message, wait);
  });
  return 'parts' in outcome ? decide(core, id, decision, await gatherEvidence(core, id, outcome)) : outcome;
}

export function createMessageActivities(core: Core): MessageActivities {
  const { zone } = core;
  return {
    reviewMessage: (id) => decide(core, id, plan.review),

    queueResend: (id) =>
      decide(core, id, async (message, circumstances, { tx, now }) => {
        const volumeToday = circumstances.category.resend.nextDayWhenBusy
          ? await readVolume(tx, zone.startOf('day', now), zone.startOf('day', now, 1))
          : 0;
        return plan.queueResend(message, { ...circumstances, zone, volumeToday });
      }),

    cancelMessage: (id) =>
      core.changeMessages(async (changes) => {
        changes.byWorkflow = true;
        const [message] = await changes.lock([id]);
        if (!message) return GONE;
        cancelAs(changes, message, 'temporal');
        return storyOf(message, undefined);
      }),
  };
}
