import { DAY_MS } from '../domain/duration';
import { deliveredAt } from '../domain/message';
import { firstIdAt } from '../domain/message-id';
import { MAX_DAYS_AHEAD } from '../domain/new-message';
import { deservesBar, MONTHS_IN_VIEW } from '../domain/number-health';
import type { Zone } from '../domain/zone';
import { audit } from '../store/audit';
import { readMessagesTo } from '../store/messages';
import { barNumbers, readSuspects, type Suspect } from '../store/number-review';
import { countWaitingFor } from './bulk';
import type { Core } from './core';

const PAGE = 500;

/** A message can be accepted this long before it is sent. */
const SEND_AHEAD_MS = MAX_DAYS_AHEAD * DAY_MS;

export interface Review {
  /** Failing numbers that were looked at. */
  reviewed: number;
  barred: number;
}

export const startOfView = (zone: Zone): number => zone.startOf('month', Date.now(), 1 - MONTHS_IN_VIEW);

/** Asks the messages, since the send path notes a delivery only when it follows a recent failure. */
async function findDead({ slowDb }: Core, suspects: Suspect[], from: number): Promise<string[]> {
  const likely = suspects.filter(({ failures, liftedAt }) => deservesBar(failures, liftedAt ?? 0));
  const numbers = likely.map(({ number }) => number);
  const messages = await readMessagesTo(slowDb, numbers, {
    fromId: firstIdAt(from - SEND_AHEAD_MS),
    unanswered: false,
  });
  const delivered = new Map<string, number>();
  for (const { to, message } of messages)
    delivered.set(to, Math.max(delivered.get(to) ?? 0, deliveredAt(message) ?? 0));
  return likely
    .filter(({ number, failures, liftedAt }) =>
      deservesBar(failures, Math.max(liftedAt ?? 0, delivered.get(number) ?? 0)),
    )
    .map(({ number }) => number);
}

/** The failing numbers a page at a time, with those of them that deserve a bar. */
async function* judge(core: Core): AsyncGenerator<{ reviewed: number; dead: string[] }> {
  const from = startOfView(core.zone);
  for (let after: string | undefined = ''; after !== undefined;) {
    const suspects = await readSuspects(core.slowDb, after, from, PAGE);
    yield { reviewed: suspects.length, dead: await findDead(core, suspects, from) };
    after = suspects[PAGE - 1]?.number;
  }
}

/** What a review would do now, and the messages that wait for the numbers that it would bar. */
export async function previewReview(core: Core): Promise<Review & { waiting: number }> {
  let reviewed = 0;
  const numbers = new Set<string>();
  for await (const page of judge(core)) {
    reviewed += page.reviewed;
    for (const number of page.dead) numbers.add(number);
  }
  return { reviewed, barred: numbers.size, waiting: await countWaitingFor(core, numbers) };
}

/** Bars the numbers that have failed for three months running. It is safe to repeat, and to stop half way. */
export async function reviewNumbers(core: Core, actor: string, onPage?: (sofar: Review) => void): Promise<Review> {
  const review = { reviewed: 0, barred: 0 };
  for await (const { reviewed, dead } of judge(core)) {
    review.reviewed += reviewed;
    review.barred += await core.db.transaction(async (tx) => {
      const numbers = await barNumbers(tx, dead);
      for (const subject of numbers) audit(tx, { actor, action: 'numbers.bar', subject });
      return numbers.length;
    });
    onPage?.(review);
  }
  return review;
}
