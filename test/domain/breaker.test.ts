import { Breaker } from '../../core/domain/breaker';
import type { SubmitResult } from '../../core/domain/wire';
import { ACCEPTED } from './life';

const SETTINGS = { kind: 'settings', code: '0xa' } as const;
const VAGUE = { kind: 'unknown', code: '0x8' } as const;

function after(...runs: [number, SubmitResult][]) {
  const breaker = new Breaker();
  for (const [count, result] of runs) for (let done = 0; done < count; done++) breaker.note(result, 0);
  return breaker.state(0);
}

test('a refused setting pauses; probes slow down to one in 30 s; an accepted one resumes', () => {
  const breaker = new Breaker();
  expect(breaker.note(SETTINGS, 0)).toBe(true);
  let now = 0;
  for (const gapMs of [1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    now += gapMs;
    expect([breaker.state(now - 1), breaker.state(now)]).toEqual(['faulted', 'probing']);
    breaker.probed(now);
    expect(breaker.note(SETTINGS, now)).toBe(false);
  }
  expect([breaker.note(ACCEPTED, now), breaker.state(now)]).toEqual([true, 'up']);
  breaker.note(SETTINGS, now);
  expect(breaker.state(now + 1000)).toBe('probing');
});

test('it takes 100 vague errors in a row', () => {
  expect(after([99, VAGUE])).toBe('up');
  expect(after([100, VAGUE])).toBe('faulted');
  expect(after([99, VAGUE], [1, ACCEPTED], [99, VAGUE])).toBe('up');
});

test.each<SubmitResult>([{ kind: 'unknown' }, { kind: 'throttled', code: '0x58' }, { kind: 'refused', code: '0xb' }])(
  '%j never pauses',
  (result) => expect(after([200, result])).toBe('up'),
);
