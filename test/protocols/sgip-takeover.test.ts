// Two gateways on one host, and a carrier that knows one address to call back.
import { freeAddress } from '../support/free-port';
import { type Scenario, startScenario } from '../support/scenario';
import { until } from '../support/until';

const TAKEOVER_MS = 20_000;

let scenario: Scenario;
beforeAll(async () => {
  scenario = await startScenario();
});
afterAll(() => scenario.stop());

test("the standby sends while a frozen gateway has the port, then takes it and hears both gateways' reports", async () => {
  const { platform } = scenario;
  const listen = await freeAddress();
  const carrier = await scenario.addChannel({ protocol: 'sgip', listen }, { protocol: 'sgip', callBack: listen });
  const [category, standby] = await Promise.all([scenario.addCategory(), platform.startRole('gateway')]);
  const channel = () => platform.call('GET', `/v1/channels/${carrier.name}`);

  carrier.holdReceipts();
  const lost = await scenario.send({ category, script: [{ response: 'lost' }] });
  await until('the first submit', () => carrier.log.length === 1);
  const before = await scenario.sendMany(10, { category });
  await until('the submits', () => carrier.log.length === 11);

  await platform.kill('gateway', 'SIGSTOP');
  let after;
  try {
    const isWaitingForPort = async () => {
      const found = await channel();
      return found.gateway.includes(`:${standby.pid}:`) && JSON.stringify(found).includes('Cannot listen');
    };
    await until('the takeover', isWaitingForPort, TAKEOVER_MS);
    after = await scenario.sendMany(10, { category });
    await until("the standby's submits", () => carrier.log.length === 21);
    carrier.releaseReceipts();
    // From a number of its own, since the text is answered.
    carrier.sendInbound({ from: scenario.number(), to: '10690001', text: '接管期间' });
  } finally {
    await platform.kill('gateway');
  }

  await scenario.untilCounts({ delivered: 21 }, category);
  for (const { to } of [lost, ...before, ...after]) expect(carrier.submitsTo(to)).toHaveLength(1);
  expect(new Set(carrier.log.map(({ id }) => id)).size).toBe(carrier.log.length);
  await until('the reply', () => carrier.counters.inboundAcknowledged === 1);
  await until('the text', async () => JSON.stringify(await platform.call('GET', '/v1/inbound')).includes('接管期间'));
  expect((await channel()).gateway).toContain(`:${standby.pid}:`);
});
