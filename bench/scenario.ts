import type { Run } from './run';

export type Target = { atLeast: number } | { atMost: number } | { under: number };

export interface Figure {
  name: string;
  /** Undefined when it could not be measured; `note` then says why. */
  value: number | undefined;
  unit: '/s' | 'ms' | 'MB' | '%' | 'x' | '';
  /** The same figure for Kannel. */
  kannel?: number;
  target?: Target;
  note?: string;
}

/** A scenario throws if the traffic went wrong, since its figures would then mean nothing. */
export interface Scenario {
  name: string;
  summary: string;
  defaultCount: number;
  /** It takes too long to be run with the rest. */
  onlyWhenNamed?: true;
  measure(run: Run): Promise<Figure[]>;
}

/** Undefined without a target, or without a measurement. */
export function isMet({ value, target }: Figure): boolean | undefined {
  if (value === undefined || !target) return undefined;
  if ('atLeast' in target) return value >= target.atLeast;
  return 'atMost' in target ? value <= target.atMost : value < target.under;
}
