import { SECOND_MS } from '../../domain/duration';
import type { Delivery, SubmitAnswer } from './face';
import type { Faults } from './faults';

/** What becomes of one submit. */
export interface Fate {
  response: SubmitAnswer | 'lost';
  /** With `none` the carrier did not take the part, and sends no receipt. */
  delivery: Delivery | 'none';
  receipt: 'normal' | 'lost' | 'early' | 'late' | 'repeated';
  /** What happens to the link in place of the response. */
  link: 'kept' | 'dropped' | 'silent';
}

/** Fills in a fate. Unless told otherwise, a part is delivered if its response is `accepted` or `lost`. */
export function completeFate(fate: Partial<Fate>): Fate {
  const { response = 'accepted', receipt = 'normal', link = 'kept' } = fate;
  const delivery = fate.delivery ?? (response === 'accepted' || response === 'lost' ? 'delivered' : 'none');
  return { response, delivery, receipt, link };
}

/** Mulberry32: small, quick, and the same everywhere for one seed. */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Draws the fate of each submit from the faults. The same seed and the same submits give the same fates. */
export class Fates {
  private readonly random: () => number;
  private second = { endsAt: 0, taken: 0 };

  constructor(
    seed: number,
    public faults: Faults,
  ) {
    this.random = seededRandom(seed);
  }

  draw(to: string): Fate {
    const { faults } = this;
    if (this.overLimit() || this.happens(faults.throttles)) return completeFate({ response: 'throttled' });
    if (this.happens(faults.errors)) return completeFate({ response: 'error' });

    const fate = completeFate({});
    if (this.happens(faults.errorThenDelivery)) fate.response = 'error';
    else if (this.happens(faults.lostResponses)) fate.response = 'lost';

    if (faults.deadNumbers?.some((ending) => `+${to}`.endsWith(ending))) fate.delivery = 'vacant';
    else if (this.happens(faults.failedDeliveries)) fate.delivery = 'failed';

    if (this.happens(faults.lostReceipts)) fate.receipt = 'lost';
    else if (this.happens(faults.earlyReceipts)) fate.receipt = 'early';
    else if (this.happens(faults.lateReceipts)) fate.receipt = 'late';
    else if (this.happens(faults.repeatedReceipts)) fate.receipt = 'repeated';

    if (this.happens(faults.droppedLinks)) fate.link = 'dropped';
    else if (this.happens(faults.silentLinks)) fate.link = 'silent';
    if (fate.link !== 'kept') fate.response = 'lost';
    return fate;
  }

  private happens(share = 0): boolean {
    return share > 0 && this.random() < share;
  }

  private overLimit(): boolean {
    if (this.faults.rateLimit === undefined) return false;
    const now = performance.now();
    if (now >= this.second.endsAt) this.second = { endsAt: now + SECOND_MS, taken: 0 };
    return ++this.second.taken > this.faults.rateLimit;
  }
}
