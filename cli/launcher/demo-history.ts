// A made-up past: ended messages, written straight to the database. They never had a workflow or met a carrier.
import { randomInt } from 'node:crypto';
import { v7 } from 'uuid';
import type { Cause } from '../../core/domain/cause';
import { HOUR_MS, MINUTE_MS } from '../../core/domain/duration';
import { causeOf, lifespan, type Attempt, type Message } from '../../core/domain/message';
import type { Rules } from '../../core/domain/rules';
import type { Core } from '../../core/services/core';
import type { WholeMessage } from '../../core/store/messages';
import { recordHandsetFailures } from '../../core/store/numbers';
import { noticesAt, troubleOf, type Notice } from './demo-notices';

const PAGE = 2000;

/** How busy each hour of the day is, against the mean. */
const DAY = [2, 1, 1, 1, 1, 2, 3, 5, 14, 24, 22, 18, 12, 13, 17, 19, 17, 15, 16, 14, 10, 6, 4, 3].map(
  (tenths) => tenths / 10,
);

const STATS: Partial<Record<Cause, string>> = {
  handset_off: 'MK:0024',
  suspended: 'MK:0005',
  vacant: 'MK:0001',
  carrier: 'MA:0051',
};

function attemptAt(at: number, channel: string, cause: Cause | undefined): Attempt {
  const id = String(randomInt(2 ** 47));
  const stat = (cause && STATS[cause]) ?? 'DELIVRD';
  const receipt = {
    state: cause ? ('failed' as const) : ('delivered' as const),
    stat,
    cause,
    raw: `id:${id} stat:${stat} (sample data)`,
    at: at + randomInt(900, 5000),
  };
  return { channel, account: 0, epoch: 0, encoding: 'ucs2', parts: [{ state: 'accepted', at, id, receipt }] };
}

/** Undefined if its resends would not be over yet. */
function endedMessage(
  rules: Rules,
  { to, account, text, ...notice }: Notice,
  at: number,
  faults: number,
): WholeMessage | undefined {
  const category = rules.categoryOf(notice);
  const carrier = rules.carrierOf(to);
  const channel = carrier && carrier !== 'broadnet' ? `china-${carrier}` : 'other-carriers';
  const attempts: Attempt[] = [];
  for (let due = at + randomInt(5, 40); attempts.length <= category.resend.max;) {
    if (due > Date.now() - MINUTE_MS) return undefined;
    const cause =
      troubleOf(to) ??
      (Math.random() < (attempts[0] && causeOf(attempts[0]) === 'carrier' ? 0.7 : faults) ? 'carrier' : undefined);
    attempts.push(attemptAt(due, channel, cause));
    if (!cause || cause === 'vacant') break;
    due = category.resend.calendar.nextOpening(due + category.resend.everyMs);
  }
  const last = causeOf(attempts.at(-1) as Attempt);
  const message: Message = {
    ...notice,
    id: v7({ msecs: at }),
    campaign: null,
    carrier,
    status: last ? 'failed' : 'delivered',
    reason: last ? (last === 'vacant' ? last : 'undeliverable') : null,
    progress: { ...lifespan(category, at), workflowStarted: true, attempts },
  };
  return { message, content: { to, account, text, reference: null, topic: null } };
}

async function store(core: Core, page: WholeMessage[], at: number): Promise<void> {
  await core.changeMessages((changes) => Promise.resolve(page.forEach((whole) => changes.add(whole))));
  const failures = page.flatMap(({ message: { id, status, progress } }) => {
    const cause = causeOf(progress.attempts.at(-1) as Attempt);
    return status === 'failed' && cause && cause !== 'carrier' ? { id, cause } : [];
  });
  await core.db.transaction((tx) =>
    Promise.resolve(recordHandsetFailures(tx, failures, core.zone.startOf('month', at), at)),
  );
}

export interface History {
  from: number;
  until: number;
  /** On average. */
  perHour: number;
  customers?: number;
}

/** Goes back from `until`, so that today's charts fill first. Yields the number of messages in each commit. */
export async function* storeHistory(core: Core, { from, until, perHour, customers }: History): AsyncGenerator<number> {
  const { rules, zone } = core;
  for (let end = until, start = zone.startOfHour(end - 1); end > from; end = start, start -= HOUR_MS) {
    const first = Math.max(start, from);
    const notice = noticesAt(rules, start, customers);
    if (!notice) continue;
    const day = zone.startOf('day', start);
    const busy =
      (DAY[Math.floor((start - day) / HOUR_MS)] ?? 1) * (0.85 + Math.random() * 0.3) * (1 + Math.sin(day) * 0.2);
    const faults = Math.random() < 0.05 ? 0.1 : 0.002;
    for (let left = Math.round((perHour * busy * (end - first)) / HOUR_MS); left > 0; left -= PAGE) {
      const page = Array.from(
        { length: Math.min(left, PAGE) },
        () => endedMessage(rules, notice(), randomInt(first, end), faults) ?? [],
      ).flat();
      if (page.length > 0) await store(core, page, end - 1);
      yield page.length;
    }
  }
}
