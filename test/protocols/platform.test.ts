// Every protocol through the whole platform. The line's own promises are in test/carriers/behaviour.test.ts.
import { startSimulator } from '../../core/carriers/simulator/simulator';
import { PROTOCOLS, type ProtocolName } from '../../core/domain/channel';
import { postrider } from '../cli/helpers';
import { freeAddress } from '../support/free-port';
import { type Scenario, startScenario } from '../support/scenario';
import { until } from '../support/until';

const LONG = '尊敬的客户，您本月的电费账单已经生成。'.repeat(5);

let scenario: Scenario;
beforeAll(async () => {
  scenario = await startScenario();
});
afterAll(() => scenario.stop());

/** A channel to a carrier that allows it one link, and a category that uses only that. */
async function open(protocol: ProtocolName, name: string = protocol, listens = protocol === 'sgip') {
  const listen = listens ? await freeAddress() : undefined;
  const carrier = await scenario.addChannel(
    { name, protocol, listen },
    { protocol, callBack: listen, password: 'secret', maxLinks: 1 },
  );
  const category = await scenario.addCategory({ channels: [name] });
  return { carrier, category };
}

const testOf = (name: string) => scenario.platform.call('POST', `/v1/channels/${name}/test`);

test.concurrent.each(PROTOCOLS)('%s delivers once, explains failures and takes replies', async (protocol) => {
  const { carrier, category } = await open(protocol);
  await scenario.platform.call('PUT', '/v1/receipt-codes/smpp', { codes: { '001': 'vacant' }, protocols: ['smpp'] });
  const [long, lost, resent, vacant] = await Promise.all([
    scenario.send({ category, text: LONG, script: [{ receipt: 'early' }, { receipt: 'repeated' }] }),
    scenario.send({ category, script: [{ response: 'error', delivery: 'delivered' }] }),
    scenario.send({ category, script: [{ response: 'throttled' }] }),
    scenario.send({ category, script: [{ delivery: 'vacant' }] }),
  ]);
  for (const { id, to, text } of [long, lost, resent]) {
    await scenario.untilStatus(id, 'delivered');
    expect(carrier.handset(to)).toEqual([text]);
  }
  await scenario.untilMessage(vacant.id, { status: 'failed', reason: 'vacant' });

  carrier.sendInbound({ from: long.to, to: '10690001', text: `收到 ${protocol}` });
  await until('the reply', async () =>
    JSON.stringify(await scenario.platform.call('GET', '/v1/inbound')).includes(`收到 ${protocol}`),
  );

  expect(await testOf(protocol)).toMatchObject({ ok: true, through: 'gateway', warnings: [] });
  if (protocol !== 'sgip') expect(carrier.counters.binds).toBe(1);
});

describe('one at a time', () => {
  test('SGIP resends an unconfirmed message although its links close when idle, and none without a listener', async () => {
    const [{ carrier }, deaf] = await Promise.all([open('sgip', 'idle'), open('sgip', 'deaf', false)]);
    await scenario.addCategory({ name: 'deaf', channels: ['deaf'], receiptTimeout: '300ms' });
    const unheard = await scenario.send({ category: 'deaf' });
    await scenario.untilStatus(unheard.id, 'sent');
    expect((await testOf('deaf')).warnings).toEqual([expect.stringContaining('no `listen` address')]);
    await scenario.platform.call('POST', '/v1/channels/deaf/pause');

    carrier.setFaults({ idleCloseMs: 700 });
    const category = await scenario.addCategory({ channels: ['idle'], receiptTimeout: '2s' });
    await scenario.send({ category });
    const { id, to } = await scenario.send({ category, script: [{ delivery: 'none' }] });
    await scenario.untilStatus(id, 'delivered');
    expect(carrier.handset(to)).toHaveLength(1);
    expect([deaf.carrier, carrier].map((one) => one.submitsTo(unheard.to).length)).toEqual([1, 0]);
    expect((await scenario.read(unheard.id)).status).toBe('sent');
  });

  test('the command explains a wrong version', async () => {
    const { carrier } = await open('cmpp2', 'old');
    await scenario.platform.call('PUT', '/v1/channels/old', { ...carrier.settings, protocol: 'cmpp3' });
    const { code, stdout } = await postrider(['channel', 'test', 'old', '--data-dir', scenario.platform.dataDir]);
    expect([code, stdout]).toEqual([1, expect.stringContaining('Failed: The carrier speaks another version')]);
    expect((await scenario.platform.request('POST', '/v1/channels/absent/test')).status).toBe(404);
  });

  test("what the carrier delivers to the test's own login is kept", async () => {
    const { carrier } = await open('cmpp3', 'kept');
    // After a refused password the gateway stays away for a minute.
    const { port } = carrier;
    await carrier.stop();
    let refused = false;
    const locked = await startSimulator({
      protocol: 'cmpp3',
      port,
      password: 'other',
      onEvent: () => (refused = true),
    });
    await until('the refusal', () => refused);
    await scenario.untilChannel('kept', 'down');
    expect(await testOf('kept')).toMatchObject({ ok: false, problem: 'wrong_password' });
    await locked.stop();

    const back = await startSimulator({ protocol: 'cmpp3', port });
    try {
      back.sendInbound({ from: '13900000009', to: '10690001', text: '测试期间' });
      expect(await testOf('kept')).toMatchObject({ ok: true, through: 'login' });
      expect(back.counters.inboundAcknowledged).toBe(1);
      expect(JSON.stringify(await scenario.platform.call('GET', '/v1/inbound'))).toContain('测试期间');
    } finally {
      await back.stop();
    }
  });
});
