import type { Scenario } from '../scenario';
import { batch } from './batch';
import { campaign } from './campaign';
import { consolePages } from './console';
import { commands } from './commands';
import { keyword } from './keyword';
import { latency } from './latency';
import { mixed } from './mixed';
import { month } from './month';
import { overtake } from './overtake';
import { pipeline } from './pipeline';
import { protocols } from './protocols';
import { rates } from './rates';
import { senders } from './senders';
import { single } from './single';
import { soak } from './soak';
import { webhook } from './webhook';
import { window } from './window';

export const SCENARIOS: Scenario[] = [
  batch,
  single,
  senders,
  mixed,
  commands,
  latency,
  overtake,
  rates,
  window,
  protocols,
  pipeline,
  campaign,
  keyword,
  webhook,
  consolePages,
  month,
  soak,
];
