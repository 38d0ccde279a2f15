// The decisions of a message's workflow, as functions of its record, the rules and a given clock.
import { timeOut } from './attempt';
import type { Category } from './category';
import {
  isFinal,
  isWaiting,
  openAttempt,
  outcomeOf,
  settle,
  spentAttempts,
  submittedAt,
  type Attempt,
  type Message,
} from './message';
import { receiptsAreBroken, wasListening, type Evidence } from './silence';
import type { Zone } from './zone';

export const WAITS = ['send_time', 'channel', 'receipt', 'listening', 'resend', 'operator', 'expiry'] as const;

export interface Wait {
  for: (typeof WAITS)[number];
  until: number;
}

const MIN_RECHECK_MS = 200;

/** When the next resend falls due: a period after the last submit, moved into the hours. */
function resendAt({ progress }: Message, last: Attempt, { resend }: Category, now: number): number {
  return resend.calendar.nextOpening(Math.max(submittedAt(last) + resend.everyMs, progress.deferredTo ?? 0, now));
}

/** What the message waits for, and when to look at it again. Undefined once it has ended. */
export function nextWait(message: Message, category: Category, now: number): Wait | undefined {
  if (isFinal(message)) return undefined;
  const { dueAt, expiresAt, hold, postponed } = message.progress;
  const before = (wait: Wait): Wait => (wait.until < expiresAt ? wait : { ...wait, until: expiresAt });
  const last = spentAttempts(message).at(-1);

  if (last && openAttempt(message)) {
    return before({ for: 'receipt', until: submittedAt(last) + category.receiptTimeoutMs });
  }
  if (hold === 'held') return { for: 'operator', until: expiresAt };
  if (last && dueAt === undefined) {
    const until = resendAt(message, last, category, now);
    return until < expiresAt ? { for: 'resend', until } : { for: 'expiry', until: expiresAt };
  }
  const calendar = last ? category.resend.calendar : category.calendar;
  const opening = calendar.nextOpening(postponed ? now : Math.max(dueAt ?? now, now));
  if (opening > now) return before({ for: 'send_time', until: opening });
  // It can leave at any moment, so its receipt cannot be overdue before this.
  return before({ for: 'channel', until: now + category.receiptTimeoutMs });
}

/** Whether a decision about the message is overdue, so that its workflow is needed at once. */
export const needsDecision = (message: Message, category: Category, now: number): boolean =>
  (nextWait(message, category, now)?.until ?? Infinity) <= now;

/** The attempt whose missing receipt the next decision rests on, if it rests on one. */
export function silentAttempt(message: Message, category: Category, now: number): Attempt | undefined {
  const last = spentAttempts(message).at(-1);
  if (!last || !needsDecision(message, category, now) || now >= message.progress.expiresAt) return undefined;
  if (message.progress.hold === 'released' || last.parts.some(isWaiting)) return undefined;
  return outcomeOf(last) === 'failed' ? undefined : last;
}

export interface Circumstances {
  category: Category;
  now: number;
  /** Needed when `silentAttempt` gives one. */
  evidence?: Evidence;
}

/** Looks again sooner after a short wait than after a long one. In an outage, every message with the carrier does this. */
function keepListening({ progress }: Message, dueAt: number, { category, now }: Circumstances): Wait {
  const { receiptTimeoutMs: timeoutMs } = category;
  const recheckMs = Math.max(MIN_RECHECK_MS, timeoutMs / 20, Math.min((now - dueAt) / 4, timeoutMs / 2));
  return { for: 'listening', until: Math.min(Math.round(now + recheckMs), progress.expiresAt) };
}

/** Applies the expiry and the receipt timeout, where they have passed. */
export function review(message: Message, circumstances: Circumstances): Wait | undefined {
  const { category, now, evidence } = circumstances;
  settle(message, category, now);
  const attempt = openAttempt(message);
  if (attempt && needsDecision(message, category, now)) {
    const timeoutMs = category.receiptTimeoutMs;
    if (!attempt.parts.some(isWaiting)) {
      if (!evidence || !wasListening(attempt, evidence, timeoutMs, submittedAt(attempt) + timeoutMs)) {
        return keepListening(message, submittedAt(attempt) + timeoutMs, circumstances);
      }
      if (receiptsAreBroken(evidence, timeoutMs, now)) message.progress.hold = 'held';
    }
    timeOut(message, attempt);
    settle(message, category, now);
  }
  return nextWait(message, category, now);
}

/** Puts the next attempt in the pool, if it is still wanted and due. `volumeToday` counts all categories. */
export function queueResend(
  message: Message,
  circumstances: Circumstances & { zone: Zone; volumeToday: number },
): Wait | undefined {
  const { category, now, evidence, zone, volumeToday } = circumstances;
  const { progress } = message;
  const wait = review(message, circumstances);
  if (wait?.for !== 'resend' || wait.until > now) return wait;

  // The link may have dropped since the timeout, with the receipt waiting behind it.
  const silent = silentAttempt(message, category, now);
  if (silent) {
    const { receiptTimeoutMs: timeoutMs } = category;
    // A fixed instant, not the present: by the time a slow workflow looks again, any probe's answer would be stale.
    const dueAt = resendAt(message, silent, category, 0);
    if (!evidence || !wasListening(silent, evidence, timeoutMs, dueAt - Math.max(timeoutMs / 20, 1500))) {
      return keepListening(message, dueAt, circumstances);
    }
    // On a quiet channel, or overnight, the silence around it may have shown only after its own timeout.
    if (receiptsAreBroken(evidence, timeoutMs, now)) {
      progress.hold = 'held';
      return review(message, circumstances);
    }
  }

  // Once only, or a busy week would starve it.
  if (category.resend.nextDayWhenBusy && volumeToday > category.resend.busyAt && !progress.deferredTo) {
    progress.deferredTo = zone.startOf('day', now, 1);
  } else {
    progress.dueAt = now;
    progress.hold = undefined;
  }
  settle(message, category, now);
  return nextWait(message, category, now);
}
