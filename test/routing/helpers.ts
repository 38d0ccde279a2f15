import { setTimeout as sleep } from 'node:timers/promises';
import type { Simulator } from '../../core/carriers/simulator/simulator';
import { until } from '../support/until';

type Sent = { to: string }[];

export const submitsOf = (carriers: Simulator[], sent: Sent) =>
  sent.map(({ to }) => carriers.flatMap((carrier) => carrier.submitsTo(to)).length);

/** How many submits of these messages the carrier has had. */
export const countOn = (carrier: Simulator, sent: Sent) => submitsOf([carrier], sent).reduce((a, b) => a + b, 0);

/** Waits until every message has been submitted, and checks that none was submitted twice. */
export async function expectOnceEach(carriers: Simulator[], sent: Sent) {
  await until('every submit', () => submitsOf(carriers, sent).every(Boolean));
  expect(submitsOf(carriers, sent)).toEqual(sent.map(() => 1));
}

/** Waits for a few more submits, so that what follows happens in the middle of traffic. */
export function untilSending(carrier: Simulator, limitMs?: number) {
  const before = carrier.counters.submits;
  return until('more submits', () => carrier.counters.submits >= before + 3, limitMs);
}

/** For a channel at 50 a second, just told to stop: only the tenth of a second that it had claimed may still leave. */
export async function expectStopped(carrier: Simulator, sent: Sent) {
  const before = countOn(carrier, sent);
  await sleep(700);
  expect(countOn(carrier, sent) - before).toBeLessThanOrEqual(7);
  expect(countOn(carrier, sent)).toBeLessThan(sent.length);
}
