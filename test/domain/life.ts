// One message on a given clock, changed as the gateway and the workflow change it.
import { beginAttempt, claimParts, recordReceipt, recordResult, type Claim } from '../../core/domain/attempt';
import { categorySchema, toCategory } from '../../core/domain/category';
import { lifespan, openAttempt, settle, type Attempt, type Message, type PartReceipt } from '../../core/domain/message';
import { nextWait, queueResend, review } from '../../core/domain/plan';
import type { Evidence } from '../../core/domain/silence';
import type { ReceiptState, SubmitResult } from '../../core/domain/wire';
import { Zone } from '../../core/domain/zone';

const SHANGHAI = new Zone('Asia/Shanghai');

/** A time in Shanghai on a day of March 2027. */
export const at = (time: string, day = 1) => Date.parse(`2027-03-${String(day).padStart(2, '0')}T${time}+08:00`);

export const ACCEPTED: SubmitResult = { kind: 'accepted', id: '1' };

/** Another message's attempt, with a delivery receipt if `deliveredAt` is given. */
export function neighbour(sentAt: number, deliveredAt?: number): Attempt {
  const receipt = deliveredAt === undefined ? undefined : { state: 'delivered' as const, at: deliveredAt, raw: '' };
  return {
    channel: 'main',
    account: 1,
    epoch: 1,
    encoding: 'gsm',
    parts: [{ state: 'accepted', at: sentAt, receipt }],
  };
}

export class Life {
  readonly category;
  readonly message: Message;
  parts = 1;
  oneReceipt: true | undefined;
  epoch = 1;
  volumeToday = 0;
  neighbours: Attempt[] = [];
  /** A link that has always been up, unless a test says otherwise. */
  listener: Partial<Evidence['listeners'][number]> = {};

  constructor(
    public now: number,
    settings: object = {},
    id = 'message',
  ) {
    this.category = toCategory('bill', categorySchema.parse({ priority: 'low', ...settings }), SHANGHAI);
    const progress = { ...lifespan(this.category, now), dueAt: now, attempts: [] };
    const names = { id, client: 'billing', category: 'bill', campaign: null, carrier: null };
    this.message = { ...names, status: 'queued', reason: null, progress };
    this.settle();
  }

  get wait() {
    return nextWait(this.message, this.category, this.now);
  }

  get state() {
    return [this.message.status, this.message.reason].filter(Boolean).join(' ');
  }

  settle() {
    settle(this.message, this.category, this.now);
  }

  /** Claims nothing unless the message is due and its hours are open. */
  claim(limit = Infinity) {
    const { message, category, now, epoch, oneReceipt } = this;
    this.settle();
    const open = openAttempt(message);
    const calendar = message.progress.attempts.length > 0 ? category.resend.calendar : category.calendar;
    if ((message.progress.dueAt ?? Infinity) > now || !(open || calendar.isOpen(now))) return [];
    const start = { channel: 'main', account: 1, epoch, encoding: 'gsm' as const, oneReceipt };
    const claims = claimParts(message, open ?? beginAttempt(message, start, this.parts), epoch, limit, now);
    this.settle();
    return claims;
  }

  answer(claim: Claim, result: SubmitResult) {
    recordResult(this.message, claim, result, this.now);
    this.settle();
  }

  /** Claims what is due, and gives its parts these results in turn, or acceptance. */
  submit(...results: SubmitResult[]) {
    const claims = this.claim();
    claims.forEach((claim, index) => this.answer(claim, results[index] ?? ACCEPTED));
    return claims;
  }

  receipt(claim: Claim, state: ReceiptState, more: Partial<PartReceipt> = {}) {
    recordReceipt(this.message, claim, { state, at: this.now, raw: '', ...more });
    this.settle();
  }

  review(now = this.now) {
    return review(this.message, this.#circumstances(now));
  }

  queueResend(now = this.now) {
    return queueResend(this.message, { ...this.#circumstances(now), zone: SHANGHAI, volumeToday: this.volumeToday });
  }

  /** Sleeps as the workflow does, and takes its next decision. */
  step() {
    const { wait } = this;
    if (!wait) return undefined;
    const now = Math.max(this.now, wait.until);
    return wait.for === 'resend' ? this.queueResend(now) : this.review(now);
  }

  /** Runs to the end against a carrier that gives every attempt this receipt, or none. Returns the times of the submits. */
  run(receipt?: ReceiptState) {
    const times: number[] = [];
    for (let steps = 0; this.wait; steps++) {
      if (steps > 1000) throw new Error(`still waiting for ${this.wait.for}`);
      const claims = this.submit();
      if (claims.length > 0) times.push(this.now);
      if (receipt) for (const claim of claims) this.receipt(claim, receipt);
      this.step();
    }
    return times;
  }

  #circumstances(now: number) {
    this.now = now;
    const listeners = [{ receivingSince: 0, heardAt: now, backlogAt: null, ...this.listener }];
    return { category: this.category, now, evidence: { listeners, neighbours: this.neighbours } };
  }
}
