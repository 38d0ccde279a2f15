import fc from 'fast-check';
import { HOUR_MS } from '../../core/domain/duration';
import { adoptReceipts, chooseCandidate, unansweredParts, type HeardReceipt } from '../../core/domain/matching';
import { cancel, type Part } from '../../core/domain/message';
import type { ReceiptState } from '../../core/domain/wire';
import { ACCEPTED, at, Life } from './life';

const UNKNOWN = { kind: 'unknown' } as const;

const heard = (time: number, state: ReceiptState = 'delivered', id = `r${time}`): HeardReceipt => ({
  account: 1,
  id,
  keys: [id],
  guessedKeys: [],
  receipt: { state, at: time, raw: '' },
});

/** The parts that adopt, as message.attempt.part, where all these messages are to one number. */
function adopters(lives: Life[], receipts: HeardReceipt[], now: number, responseTimeoutMs = 30_000) {
  const listening = { account: 1, now, receiptTimeoutMs: 2 * HOUR_MS, responseTimeoutMs: () => responseTimeoutMs };
  const parts = lives.flatMap(({ message }) => unansweredParts(message, listening));
  return adoptReceipts(parts, receipts).map(([{ messageId, attempt, part }]) => `${messageId}.${attempt}.${part}`);
}

function unanswered(id: string, time: string, shape: Partial<Pick<Life, 'parts' | 'oneReceipt'>> = {}) {
  const life = Object.assign(new Life(at(time), {}, id), shape);
  life.submit(UNKNOWN, UNKNOWN, UNKNOWN);
  return life;
}

describe('adoption', () => {
  test('N receipts that agree settle N parts, and fewer settle none', () => {
    const lives = [unanswered('a', '10:00'), unanswered('b', '10:01')];
    const first = heard(at('10:02'));
    expect(adopters(lives, [first], at('10:05'))).toEqual([]);
    expect(adopters(lives, [first, heard(at('10:03'), 'failed')], at('10:05'))).toEqual([]);
    expect(adopters(lives, [first, heard(at('10:03'))], at('10:05'))).toEqual(['a.0.0', 'b.0.0']);
  });

  test('a receipt from before the claim, or one that is not final, settles nothing', () => {
    const receipts = [heard(at('09:59')), heard(at('10:01'), 'intermediate')];
    expect(adopters([unanswered('a', '10:00')], receipts, at('10:05'))).toEqual([]);
  });

  test('waits while a response may still come, but not past the receipt timeout', () => {
    const life = new Life(at('10:00'), {}, 'a');
    life.claim();
    const receipts = [heard(at('10:00:01'))];
    expect(adopters([life], receipts, at('10:00:20'))).toEqual([]);
    expect(adopters([life], receipts, at('10:00:40'))).toEqual(['a.0.0']);
    expect(adopters([life], receipts, at('12:00'), 3 * HOUR_MS)).toEqual(['a.0.0']);
  });

  test('a receipt that either of two messages could have caused does not fall to the one that times out last', () => {
    const lives = [unanswered('a', '10:00'), unanswered('b', '10:01')];
    lives[0].review(at('12:00'));
    expect(adopters(lives, [heard(at('10:02'))], at('12:01'))).toEqual([]);
  });

  test("an attempt that timed out does not keep its resend's receipt from it", () => {
    const life = unanswered('a', '10:00');
    life.queueResend(at('12:00'));
    life.submit(UNKNOWN);
    expect(adopters([life], [heard(at('12:01'))], at('12:05'))).toEqual(['a.1.0']);
  });

  test('nor does an attempt that failed on another part', () => {
    const life = Object.assign(new Life(at('10:00'), {}, 'a'), { parts: 2 });
    life.receipt(life.submit(UNKNOWN, ACCEPTED)[1], 'failed');
    life.queueResend(at('12:00'));
    life.submit(UNKNOWN, ACCEPTED);
    expect(adopters([life], [heard(at('12:01'))], at('12:05'))).toEqual(['a.1.0']);
  });

  test('nor does a message that was canceled hours before', () => {
    const lives = [unanswered('a', '10:00'), unanswered('b', '15:00')];
    cancel(lives[0].message);
    expect(adopters(lives, [heard(at('15:01'))], at('15:05'))).toEqual(['b.0.0']);
  });

  test('where the carrier reports once a message, one receipt settles a text that lost all its responses', () => {
    const life = unanswered('a', '10:00', { parts: 3, oneReceipt: true });
    expect(adopters([life], [heard(at('10:01'))], at('10:05'))).toEqual(['a.0.2']);
    life.receipt({ messageId: 'a', attempt: 0, part: 2, epoch: 1, at: 0 }, 'delivered');
    expect(adopters([life, unanswered('b', '10:06')], [heard(at('10:07'))], at('10:10'))).toEqual(['b.0.0']);
  });

  test('never gives a message a fate that was not its own, while receipts come within the timeout', () => {
    const submit = fc.record({
      minute: fc.nat(600),
      fate: fc.constantFrom<ReceiptState | undefined>('delivered', 'failed', undefined),
      delay: fc.nat(119),
    });
    let adoptions = 0;
    const property = fc.property(fc.array(submit, { maxLength: 5 }), fc.nat(800), (submits, now) => {
      const sent = submits.filter(({ minute }) => minute <= now);
      const parts = sent.map(({ minute }, index) => {
        const expectedUntil = now < minute + 120 ? Infinity : minute + 120;
        return { messageId: String(index), attempt: 0, part: 0, at: minute, pending: false, expectedUntil };
      });
      const receipts = sent.flatMap(({ minute, fate, delay }, index) =>
        fate && minute + delay <= now ? heard(minute + delay, fate, String(index)) : [],
      );
      const pairs = adoptReceipts(parts, receipts);
      adoptions += pairs.length;
      expect(new Set(pairs.map(([, { id }]) => id)).size).toBe(pairs.length);
      for (const [part, { receipt }] of pairs) expect(receipt.state).toBe(sent[Number(part.messageId)].fate);
    });
    fc.assert(property, { seed: 3, numRuns: 5000 });
    expect(adoptions).toBeGreaterThan(500);
  });
});

describe('an id that a carrier has used twice', () => {
  const places = ['old', 'new'].map((messageId) => ({ messageId, attempt: 0, part: 0, account: 1, key: '7', to: '' }));
  const waiting = (): Part => ({ state: 'accepted', at: 0, id: '7' });
  const choose = (parts: Record<string, Part>) =>
    chooseCandidate(heard(1, 'delivered', '7'), places, ({ messageId }) => parts[messageId])?.messageId;

  test('means the part that still awaits a receipt', () => {
    expect(choose({ old: { ...waiting(), receipt: heard(0).receipt }, new: waiting() })).toBe('new');
  });

  test('means neither when both do', () => {
    expect(choose({ old: waiting(), new: waiting() })).toBeUndefined();
  });
});
