// These run on a clock of their own, so they say the same on any machine.
import { retryDelayMs } from '../../core/carriers/keeper';
import { Pacer } from '../../core/carriers/pacer';
import { Window } from '../../core/carriers/window';

/** Writes whatever the pacer allows, on timers that are up to 4 ms late, and returns when each part was taken. */
function run(pacer: Pacer, seconds: number, takes = (_now: number) => true) {
  const taken: number[] = [];
  let throttled = 0;
  for (let now = 0, turn = 0; now < seconds * 1000; now = Math.max(now, pacer.nextWriteAt(now)) + 1 + (turn++ % 4)) {
    const parts = Math.min(64, pacer.allowance(now));
    if (parts > 0) pacer.spend(now, parts);
    for (let part = 0; part < parts; part++) {
      if (takes(now)) {
        taken.push(now);
        pacer.taken(now);
      } else {
        throttled++;
        pacer.throttled(now, now);
      }
    }
  }
  return { taken, throttled };
}

function mostWithin(times: number[], spanMs: number) {
  let first = 0;
  return times.reduce((most, time, index) => {
    while (time - times[first]! >= spanMs) first++;
    return Math.max(most, index - first + 1);
  }, 0);
}

describe('the pace', () => {
  test.each([0.2, 1, 2.5, 50, 2000])('at %d a second reaches the limit, evenly, and never passes it', (rate) => {
    const { taken } = run(new Pacer(rate), 60);
    expect(taken.length).toBeGreaterThanOrEqual(0.98 * 60 * rate);
    expect(taken.length).toBeLessThanOrEqual(60 * rate + 1);
    expect(mostWithin(taken, 1000)).toBeLessThanOrEqual(Math.ceil(rate));
    expect(mostWithin(taken, 1)).toBeLessThanOrEqual(Math.ceil(rate / 10));
  });

  test('pauses on a throttle, counts a refused window once, and recovers', () => {
    const pacer = new Pacer(100_000);
    for (let part = 0; part < 16; part++) pacer.throttled(10, 5);
    expect(pacer.allowance(50)).toBe(0);
    expect(pacer.rate(10)).toBe(50_000);
    expect(pacer.rate(2010)).toBe(100_000);
  });

  test('settles near the limit of a carrier that allows far less', () => {
    const perSecond = new Map<number, number>();
    const { taken, throttled } = run(new Pacer(100_000), 60, (now) => {
      const second = Math.floor((now + 300) / 1000);
      perSecond.set(second, (perSecond.get(second) ?? 0) + 1);
      return perSecond.get(second)! <= 100;
    });
    expect(taken.length).toBeGreaterThan(0.85 * 6000);
    expect(throttled).toBeLessThan(0.15 * taken.length);
  });

  test('comes back from a long refusal', () => {
    const pacer = new Pacer(50);
    run(pacer, 30, () => false);
    expect(pacer.rate(30_000)).toBeLessThan(2);
    expect(pacer.rate(35_000)).toBe(50);
  });
});

describe('a window', () => {
  function afterOneResponse(latencyMs: number) {
    const window = new Window(16);
    window.add(0, { writtenAt: 0, onResult() {} });
    window.answer(0, latencyMs);
    for (let sequence = 1; sequence <= 16; sequence++) window.add(sequence, { writtenAt: latencyMs, onResult() {} });
    return window;
  }

  test('lets the caller hold what will be written soon, and no more than another window', () => {
    expect([1, 20, 200, 400].map((latencyMs) => afterOneResponse(latencyMs).room(latencyMs))).toEqual([16, 16, 4, 0]);
  });

  test('is stuck once it is full and has stopped moving', () => {
    const window = afterOneResponse(20);
    expect([window.stuck(100), window.stuck(300), window.room(300)]).toEqual([false, true, 0]);
  });
});

test('reconnecting starts quickly, slows to 5 s, and waits longest on a wrong password', () => {
  expect(retryDelayMs(0, false)).toBeLessThanOrEqual(200);
  expect(retryDelayMs(2000, false)).toBeGreaterThan(3000);
  expect(retryDelayMs(2000, false)).toBeLessThanOrEqual(5000);
  expect(retryDelayMs(0, true)).toBeGreaterThan(30_000);
});

test('a part that was answered late counts in its second for longer', () => {
  const pacer = new Pacer(2);
  pacer.spend(0, 1);
  pacer.spend(500, 1);
  expect(pacer.nextWriteAt(900)).toBe(1008);
  pacer.answered(600, 0);
  expect(pacer.nextWriteAt(900)).toBe(1154);
});
