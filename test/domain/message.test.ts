import fc from 'fast-check';
import type { Claim } from '../../core/domain/attempt';
import { HOUR_MS, MINUTE_MS } from '../../core/domain/duration';
import { cancel, isFinal, isWaiting, openAttempt } from '../../core/domain/message';
import type { SubmitResult } from '../../core/domain/wire';
import { ACCEPTED, at, Life } from './life';

const result = fc.constantFrom<SubmitResult>(
  ACCEPTED,
  ACCEPTED,
  ACCEPTED,
  { kind: 'unknown' },
  { kind: 'unknown', code: '0x8' },
  { kind: 'throttled', code: '0x58' },
  { kind: 'settings', code: '0xa' },
  { kind: 'unwritten' },
  { kind: 'refused', code: '0xb' },
);
const state = fc.constantFrom(...(['delivered', 'failed', 'failed', 'intermediate', 'unknown'] as const));
const event = fc.record({
  kind: fc.constantFrom(
    ...['claim', 'answer', 'receipt', 'step'].flatMap((kind) => Array<string>(6).fill(kind)),
    ...['review', 'resend', 'crash', 'cancel'],
  ),
  afterMs: fc.constantFrom(1, 1, 500, MINUTE_MS, HOUR_MS),
  pick: fc.nat(3),
  result,
  state,
});
const setUp = fc.record({
  parts: fc.integer({ min: 1, max: 3 }),
  oneReceipt: fc.constantFrom(undefined, true as const),
  max: fc.nat(3),
  unconfirmed: fc.boolean(),
  nextDayWhenBusy: fc.boolean(),
  lifetime: fc.constantFrom('5h', '72h'),
});

type Written = Claim & { result?: SubmitResult; heard?: Set<string> };
const handedBack = ({ result }: Written) => ['throttled', 'settings', 'unwritten'].includes(result?.kind ?? '');

test('any sequence of events keeps the promises', () => {
  const reached = new Set<string>();
  const property = fc.property(setUp, fc.array(event, { maxLength: 80, size: 'max' }), (given, events) => {
    const { parts, oneReceipt, lifetime, ...resend } = given;
    const life = Object.assign(new Life(at('10:00'), { lifetime, resend }), { parts, oneReceipt, volumeToday: 1e6 });
    const { message } = life;
    const written: Written[] = [];

    function twice(happen: () => unknown) {
      happen();
      const once = JSON.stringify(message);
      happen();
      expect(JSON.stringify(message)).toBe(once);
    }

    for (const { kind, afterMs, pick, result, state } of events) {
      life.now += afterMs;
      const [before, wasFinal] = [message.status, isFinal(message)];
      const claim = written.at(-1 - (pick % written.length));
      if (kind === 'claim') {
        for (const next of life.claim(pick + 1)) {
          expect(wasFinal).toBe(false);
          const earlier = written.filter(({ attempt, part }) => attempt === next.attempt && part === next.part);
          expect(earlier.every(handedBack)).toBe(true);
          written.push(next);
        }
      } else if (kind === 'answer' && claim && (claim.result || !claim.heard || result.kind === 'accepted')) {
        // An answer can be recorded again at any later time, but it never changes.
        twice(() => life.answer(claim, (claim.result ??= result)));
      } else if (kind === 'receipt' && claim && !handedBack(claim) && claim.result?.kind !== 'refused') {
        (claim.heard ??= new Set()).add(state);
        twice(() => life.receipt(claim, state));
      } else if (kind === 'step') life.step();
      else if (kind === 'review') twice(() => life.review());
      else if (kind === 'resend') twice(() => life.queueResend());
      else if (kind === 'cancel') twice(() => cancel(message));
      else if (kind === 'crash') life.epoch++;

      const { attempts, dueAt } = message.progress;
      if (wasFinal) expect([before, 'delivered']).toContain(message.status);
      if (isFinal(message)) expect(dueAt).toBeUndefined();
      expect(attempts.length).toBeLessThanOrEqual(1 + resend.max);
      const arrived = attempts.map(
        (_, index) => written.filter(({ attempt, heard }) => attempt === index && heard?.has('delivered')).length,
      );
      if (arrived.includes(parts)) expect(message.status).toBe('delivered');
      if (message.status === 'delivered') expect(Math.max(...arrived)).toBeGreaterThanOrEqual(oneReceipt ? 1 : parts);
      if (dueAt !== undefined && openAttempt(message)?.parts.some(isWaiting)) reached.add('half sent');
      reached.add(life.state).add(`${attempts.length} attempts`);
    }

    life.run();
    expect(isFinal(message)).toBe(true);
    expect(message.progress.attempts.length).toBeLessThanOrEqual(1 + resend.max);
  });
  fc.assert(property, { seed: 2, numRuns: 400 });
  expect([...reached]).toEqual(
    expect.arrayContaining(['delivered', 'failed unconfirmed', 'failed expired', 'half sent', '4 attempts']),
  );
});
