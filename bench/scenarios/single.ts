import { flood } from '../load';
import type { Scenario } from '../scenario';
import { BILLS, measureThroughput } from '../throughput';

export const single: Scenario = {
  name: 'single',
  summary: 'bills with receipts, one a request',
  defaultCount: 100_000,
  measure: (run) => measureThroughput(run, 2, (postrider) => flood(run, run.count, postrider.sender(BILLS))),
};
