import {
  startSimulator,
  type Faults,
  type Simulator,
  type SimulatorOptions,
} from '../core/carriers/simulator/simulator';
import { serialOf } from './bills';
import type { Run } from './run';

export const RECEIPT_DELAY_MS = 1000;
export const WIDE_WINDOW = 256;
export const SENDER = '95598';

export interface Carrier extends Pick<Simulator, 'port' | 'counters'> {
  /** When each bill's submit came, by serial and in the order of arrival, on the clock of `performance.now`. */
  arrivals: Map<number, number>;
  /** Throws if any number got two submits, or if fewer than `count` numbers got one. */
  checkOnceEach(count: number): void;
}

/** The simulator, in this process, so that requests and submits are timed by one clock. */
export async function startCarrier(run: Run, faults: Faults = {}, options: SimulatorOptions = {}): Promise<Carrier> {
  const arrivals = new Map<number, number>();
  const simulator = await startSimulator({
    ...options,
    faults: { receiptDelayMs: RECEIPT_DELAY_MS, ...faults },
    keepLog: false,
    onEvent(event) {
      if (event.type === 'submit') arrivals.set(serialOf(event.submit.to), event.submit.at - performance.timeOrigin);
    },
  });
  run.defer(() => simulator.stop());
  const { port, counters } = simulator;
  return {
    port,
    counters,
    arrivals,
    checkOnceEach(count) {
      if (counters.submits === arrivals.size && arrivals.size >= count) return;
      throw new Error(`${counters.submits} submits went to ${arrivals.size} numbers, of ${count}`);
    },
  };
}
