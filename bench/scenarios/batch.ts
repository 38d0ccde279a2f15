import type { Scenario } from '../scenario';
import { BILLS, measureThroughput } from '../throughput';

export const batch: Scenario = {
  name: 'batch',
  summary: 'bills with receipts, 1,000 a request; Kannel has no batch route and takes one a request',
  defaultCount: 100_000,
  measure: (run) => measureThroughput(run, 3, (postrider) => postrider.sendBatches(BILLS, run.count)),
};
