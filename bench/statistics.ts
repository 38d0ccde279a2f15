import type { Figure, Target } from './scenario';

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}

export const perSecond = (count: number, ms: number): number => (count * 1000) / ms;

/** The rate of events from the first to the last. `times` are in ms, in order. */
export const rateOf = (times: number[]): number =>
  perSecond(times.length - 1, (times.at(-1) ?? NaN) - (times[0] ?? NaN));

/** The most events in any one second, wherever it starts. `times` are in ms, in order. */
export function busiestSecond(times: number[]): number {
  let [first, most] = [0, 0];
  times.forEach((at, last) => {
    while (at - (times[first] ?? at) >= 1000) first++;
    most = Math.max(most, last - first + 1);
  });
  return most;
}

export function latencyFigures(ours: number[], p99Target: Target, kannel?: number[]): Figure[] {
  const figure = (name: string, percent: number, target?: Target): Figure => ({
    name: `request to wire, ${name}`,
    value: percentile(ours, percent),
    unit: 'ms',
    kannel: kannel && percentile(kannel, percent),
    target,
  });
  return [figure('p50', 50), figure('p99', 99, p99Target), figure('slowest', 100)];
}

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
