import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';
import { expectTheTruth, FAULTS, hand, LINK, MESSAGES, prepareNotices, SEED } from './trial';

const PROCESSES = ['api', 'worker', 'gateway', 'postgres', 'temporal'] as const;
const BATCH = 20;

let scenario: Scenario;
beforeAll(async () => void (scenario = await startScenario({ embedded: true })));
afterAll(() => scenario?.stop());

test('every status is true and no handset gets two, while each process is killed in turn', async () => {
  const carrier = await scenario.addChannel({ ...LINK, ratePerSecond: 400 }, { seed: SEED, faults: FAULTS });
  const notices = await prepareNotices(scenario, carrier.name);
  const share = MESSAGES / PROCESSES.length;

  for (let turn = 0; turn < PROCESSES.length; turn++) {
    const before = carrier.counters.submits;
    const submitted = (count: number) =>
      until(`${count} more submits`, () => carrier.counters.submits >= before + count, 60_000);
    const [start, middle] = [turn * share, (turn + 0.5) * share];
    await hand(scenario, notices.slice(start, middle));
    await submitted(share / 8);
    // The kill finds requests, claims, responses and receipts all under way.
    const handing = (async () => {
      for (let at = middle; at < start + share; at += BATCH) await hand(scenario, notices.slice(at, at + BATCH));
    })();
    await submitted(share / 8 + 1);
    await Promise.all([scenario.platform.kill(PROCESSES[(turn + SEED - 1) % PROCESSES.length]), handing]);
    await submitted(share);
  }

  await expectTheTruth(scenario, [carrier], notices);
}, 300_000);
