import { setTimeout as sleep } from 'node:timers/promises';
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';
import { expectTheTruth, FAULTS, hand, LINK, MESSAGES, prepareNotices, SEED, TIMEOUT_MS } from './trial';

let scenario: Scenario;
beforeAll(async () => void (scenario = await startScenario({ embedded: true })));
afterAll(() => scenario?.stop());

test('every status is true and no handset gets two, when receipts wait behind a link cut for three timeouts', async () => {
  const faults = { ...FAULTS, receiptDelayMs: TIMEOUT_MS / 3 };
  const carrier = await scenario.addChannel({ ...LINK, ratePerSecond: 1000 }, { seed: SEED, faults });
  // A resend has a way out all through the cut, so only the rules can stop it.
  const standby = await scenario.addChannel({ ...LINK, standby: true, paused: true });
  const notices = await prepareNotices(scenario, carrier.name);

  await hand(scenario, notices);
  await until('most to be with the carrier', () => carrier.counters.submits >= MESSAGES * 0.6, 120_000);
  carrier.cut();
  await scenario.platform.call('POST', `/v1/channels/${standby.name}/resume`);
  await sleep(3 * TIMEOUT_MS);
  expect(carrier.counters.receipts - carrier.counters.receiptsAcknowledged).toBeGreaterThan(0);
  if (process.env.FAULT_SEED) console.log('at the end of the cut', carrier.counters);
  carrier.restore();

  await expectTheTruth(scenario, [carrier, standby], notices);
}, 300_000);
