import { SECOND_MS } from '../domain/duration';

/** Timers fire late. A line may make up this much lost time, and so this is also its longest burst. */
const CATCH_UP_MS = 50;
/** Keeps the network's jitter from pushing one part too many into a second of the carrier's. */
const MARGIN_MS = 8;
/** Beyond this, a slow answer is the carrier's own slowness. */
const LATEST_MS = 150;
const USUAL_WEIGHT = 0.1;
const NEAR_LIMIT = 0.8;
const THROTTLE_PAUSE_MS = 100;
/** After a throttle the rate doubles in this time, and then ever faster: 16 times in twice as long. */
const DOUBLING_MS = 2000;
/** A throttle leaves the share of the rate that the carrier took, within these bounds. */
const KEPT_SHARE = { least: 0.5, most: 0.95 };
/** A carrier that counts by the second refuses all the rest of one, which must not read as a limit of nothing. */
const PROVEN_SHARE = 0.9;
const SLOWEST_PER_SECOND = 1;

/** Spreads a line's parts evenly under its limit, and backs off when throttled. It takes the time as an argument. */
export class Pacer {
  /** When the next part is due on an even pace. */
  private dueAt = -Infinity;
  private slowed: { at: number; rate: number } | undefined;
  /** Since the last slowing. */
  private answers = { taken: 0, throttled: 0 };
  /** The parts that the carrier took in this second of the clock, and in the one before. */
  private proven = { second: 0, current: 0, previous: 0 };

  // An even pace that catches up can still crowd a second, so the last second's writes are counted as well.
  private readonly recent: { at: number; until: number; parts: number }[] = [];
  private usualAnswerMs = 0;
  private recentParts = 0;
  private readonly quota: number;
  private readonly quotaMs: number;

  constructor(private readonly limit: number) {
    this.quota = Math.ceil(limit);
    this.quotaMs = (this.quota / limit) * SECOND_MS + MARGIN_MS;
  }

  /** Parts a second: the limit, or less for a while after a throttle. */
  rate(now: number): number {
    if (!this.slowed) return this.limit;
    return Math.min(this.limit, this.slowed.rate * 2 ** (((now - this.slowed.at) / DOUBLING_MS) ** 2));
  }

  /** How many parts fall due from now until `aheadMs` later. */
  due(now: number, aheadMs: number): number {
    const spanMs = now + aheadMs - this.start(now);
    return spanMs < 0 ? 0 : Math.floor((spanMs * this.rate(now)) / SECOND_MS) + 1;
  }

  /** When the part that has `before` others ahead of it falls due. */
  dueTime(now: number, before: number): number {
    return this.start(now) + (before * SECOND_MS) / this.rate(now);
  }

  /** How many parts may be written now. */
  allowance(now: number): number {
    while (this.recent[0] && this.recent[0].until <= now) this.recentParts -= this.recent.shift()?.parts ?? 0;
    return Math.min(this.due(now, 0), this.quota - this.recentParts);
  }

  /** When the next part may be written. */
  nextWriteAt(now: number): number {
    const quotaFreeAt = this.recentParts < this.quota ? now : (this.recent[0]?.until ?? now);
    return Math.max(this.start(now), quotaFreeAt);
  }

  spend(now: number, parts: number): void {
    this.dueAt = this.dueTime(now, parts);
    this.recentParts += parts;
    // One entry a millisecond keeps the list short at any rate.
    const until = Math.ceil(now + this.quotaMs);
    const last = this.recent.at(-1);
    if (last?.until === until) last.parts += parts;
    else this.recent.push({ at: now, until, parts });
  }

  /** A part that was answered later than usual may have reached the carrier late, and so counts in its second longer. */
  answered(now: number, writtenAt: number): void {
    const usualMs = this.usualAnswerMs;
    const lateMs = Math.min(now - writtenAt - usualMs, LATEST_MS);
    this.usualAnswerMs = Math.min(now - writtenAt, usualMs + LATEST_MS) * USUAL_WEIGHT + usualMs * (1 - USUAL_WEIGHT);
    if (lateMs < MARGIN_MS / 2 || this.recentParts < this.quota * NEAR_LIMIT) return;
    const write = this.recent.findLast(({ at }) => at <= writtenAt);
    if (write) write.until = Math.max(write.until, Math.ceil(writtenAt + this.quotaMs + lateMs - MARGIN_MS / 2));
  }

  taken(now: number): void {
    this.answers.taken++;
    this.turnSecond(now);
    this.proven.current++;
  }

  throttled(now: number, writtenAt: number): void {
    this.answers.throttled++;
    // A whole window may be refused together, and says no more than its first refusal did.
    if (this.slowed && writtenAt <= this.slowed.at) return;
    const share = this.answers.taken / (this.answers.taken + this.answers.throttled);
    const rate = this.rate(now);
    this.turnSecond(now);
    const provenRate = PROVEN_SHARE * Math.max(this.proven.current, this.proven.previous);
    const slower = Math.min(rate * KEPT_SHARE.most, Math.max(rate * Math.max(KEPT_SHARE.least, share), provenRate));
    this.slowed = { at: now, rate: Math.max(SLOWEST_PER_SECOND, slower) };
    this.answers = { taken: 0, throttled: 0 };
    this.dueAt = Math.max(this.dueAt, now + THROTTLE_PAUSE_MS);
  }

  private turnSecond(now: number): void {
    const second = Math.floor(now / SECOND_MS);
    if (second === this.proven.second) return;
    this.proven = { second, current: 0, previous: second === this.proven.second + 1 ? this.proven.current : 0 };
  }

  private start(now: number): number {
    return Math.max(this.dueAt, now - CATCH_UP_MS);
  }
}
