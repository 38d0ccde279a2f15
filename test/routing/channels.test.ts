import { startSimulator } from '../../core/carriers/simulator/simulator';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { countOn, expectOnceEach, expectStopped, untilSending } from './helpers';

let scenario: Scenario;
const call = (method: string, route: string, body?: unknown) => scenario.platform.call(method, route, body);
const view = ({ name }: TestChannel) => call('GET', `/v1/channels/${name}`);
const edit = ({ name, settings }: TestChannel, changes: object) =>
  call('PUT', `/v1/channels/${name}`, { ...settings, password: undefined, ...changes });
const addChannels = (...all: object[]) => Promise.all(all.map((settings) => scenario.addChannel({ ...settings })));

beforeAll(async () => {
  scenario = await startScenario();
});
afterAll(() => scenario.stop());

// Any channel can take any overflow, so each test has the platform's channels to itself.
afterEach(async () => {
  for (const { name } of (await call('GET', '/v1/channels')).items) await call('DELETE', `/v1/channels/${name}`);
});

test('a number goes by its carrier, and waits with a reason while no channel serves it', async () => {
  const [mobile, unicom] = await addChannels({ carriers: ['mobile'] }, { carriers: ['unicom'] });
  const category = await scenario.addCategory();
  const numbers = ['+8613900009001', '+8613000009001', '+8618900009001'];
  const sent = await scenario.sendMany(3, (index) => ({ category, to: numbers[index] }));
  await scenario.untilCounts({ delivered: 2 }, category);
  expect([mobile, unicom].map(({ log }) => log.map(({ to }) => `+${to}`))).toEqual([[numbers[0]], [numbers[1]]]);
  expect(await scenario.read(sent[2].id)).toMatchObject({ status: 'queued', reason: 'no_channel', carrier: 'telecom' });

  await edit(unicom, { carriers: ['unicom', 'telecom'] });
  expect((await scenario.untilStatus(sent[2].id, 'delivered')).attempts).toMatchObject([{ channel: unicom.name }]);
});

test('a category keeps to its planned channel, and overflows when that is blocked', async () => {
  const [planned, other] = await addChannels({ ratePerSecond: 50, blockedAt: 20 }, {});
  const category = await scenario.addCategory({ channels: [planned.name] });
  await expectOnceEach([planned], await scenario.sendMany(15, { category }));
  expect(other.counters.submits).toBe(0);

  const burst = await scenario.sendMany(50, { category });
  await expectOnceEach([planned, other], burst);
  expect([countOn(planned, burst), countOn(other, burst)]).toEqual([20, 30]);
});

test('low priority is spread evenly, and a standby is bound but gets none of it', async () => {
  const channels = await addChannels({}, {}, { ratePerSecond: 50 }, { standby: true });
  const sent = await scenario.sendMany(45, { category: await scenario.addCategory({ priority: 'low' }) });
  await expectOnceEach(channels, sent);
  expect(channels.map(({ counters }) => counters.submits)).toEqual([15, 15, 15, 0]);
  expect(channels[3].counters.links).toBe(1);
});

test("a standby takes a dead channel's queue, and stands down when that returns", async () => {
  const [main, standby] = await addChannels({ ratePerSecond: 1, blockedAt: 100 }, { standby: true });
  const category = await scenario.addCategory();
  const sent = await scenario.sendMany(30, { category });
  await until('a receipt', () => main.counters.receiptsAcknowledged);
  expect(standby.counters.submits).toBe(0);
  main.cut();
  await expectOnceEach([main, standby], sent);
  expect(await scenario.untilChannel(main.name, 'down')).toMatchObject({
    links: 0,
    queue: { high: 0, medium: 0, low: 0 },
    lastError: { message: expect.stringContaining(`127.0.0.1:${main.port}`) },
  });

  main.restore();
  await scenario.untilChannel(main.name, 'up');
  await expectOnceEach([main], [await scenario.send({ category })]);
});

test('an urgent message overtakes on a blocked channel, which shows its queue and rate', async () => {
  const [channel] = await addChannels({ ratePerSecond: 4, blockedAt: 60 });
  const [low, high] = await Promise.all(['low', 'high'].map((priority) => scenario.addCategory({ priority })));
  const bulk = await scenario.sendMany(100, { category: low });
  const shown = await until('a rate', async () => {
    const found = await view(channel);
    return found.rate > 0 && found;
  });
  expect(shown).toMatchObject({ state: 'blocked', links: 1, rateLimit: 4, queue: { high: 0, medium: 0 } });
  expect(shown.queue.low).toBeGreaterThan(30);
  expect(shown.rate).toBeLessThanOrEqual(5);

  const urgent = await scenario.send({ category: high });
  const ahead = channel.log.length;
  const [submit] = await until('the urgent submit', () => countOn(channel, [urgent]) && channel.submitsTo(urgent.to));
  expect(channel.log.indexOf(submit) - ahead).toBeLessThan(10);
  expect(submit.priority).toBeGreaterThan(channel.log[0].priority);

  // A claim passes over rows that the relay has locked for a moment.
  for (const { id } of bulk) await scenario.untilRelayed(id);
  await edit(channel, { ratePerSecond: 1000 });
  await expectOnceEach([channel], bulk);
  expect(channel.log.filter((one) => one !== submit).map(({ to }) => `+${to}`)).toEqual(bulk.map(({ to }) => to));
});

test.each([
  ['carrier', 'another channel'],
  ['handset_off', 'its planned channel'],
])('after a failure with the cause %s, the resend takes %s', async (cause) => {
  const [planned, other] = await addChannels({}, {});
  await call('PUT', '/v1/receipt-codes/trial', { codes: { '027': cause }, channels: [planned.name] });
  const category = await scenario.addCategory({ priority: 'high', channels: [planned.name] });
  const { id } = await scenario.send({ category, script: [{ delivery: 'failed' }] });
  expect((await scenario.untilStatus(id, 'delivered')).attempts).toMatchObject([
    { channel: planned.name, cause },
    { channel: (cause === 'carrier' ? other : planned).name },
  ]);
});

test('links grow with the backlog up to the maximum, and shrink to one when idle', async () => {
  const settings = { maxLinks: 3, window: 2, keepAlive: '1s' };
  const channel = await scenario.addChannel(settings, { faults: { latencyMs: 100 } });
  expect(channel.counters.links).toBe(1);
  const sent = await scenario.sendMany(80, { category: await scenario.addCategory() });
  await until('three links', () => channel.counters.links === 3);
  await expectOnceEach([channel], sent);
  await until('one link', async () => channel.counters.links === 1 && (await view(channel)).links === 1);
  expect(channel.counters.binds).toBe(3);
});

test('throttling slows a channel and spends no attempt, and the rate then recovers', async () => {
  const channel = await scenario.addChannel({ ratePerSecond: 100 }, { faults: { rateLimit: 20 } });
  const category = await scenario.addCategory({ resend: { max: 0 } });
  const sent = await scenario.sendMany(100, { category });
  await until('a lower limit', async () => (await view(channel)).rateLimit < 100);
  channel.setFaults({});
  await until('the full limit', async () => (await view(channel)).rateLimit === 100);
  await scenario.untilCounts({ delivered: 100 }, category);
  expect(channel.counters.submits).toBeGreaterThan(100);
  expect(sent.map(({ to }) => channel.handset(to))).toEqual(sent.map(({ text }) => [text]));
});

test('the backup address is used when the primary does not answer', async () => {
  const backup = await startSimulator();
  try {
    const primary = await scenario.addChannel({ backup: { host: '127.0.0.1', port: backup.port } });
    const category = await scenario.addCategory();
    const first = await scenario.send({ category });
    await scenario.untilStatus(first.id, 'delivered');
    primary.cut();
    await until('a link to the backup', () => backup.counters.links);
    const second = await scenario.send({ category });
    await scenario.untilStatus(second.id, 'delivered');
    expect([primary.handset(first.to), backup.handset(second.to)]).toEqual([[first.text], [second.text]]);
    expect([primary.counters.submits, backup.counters.submits]).toEqual([1, 1]);
  } finally {
    await backup.stop();
  }
});

describe('in the middle of traffic, with nothing lost or doubled', () => {
  /** A queue on one channel, with responses and receipts on their way, and another channel to fall back on. */
  async function traffic(count: number, otherSettings = {}) {
    const [channel, other] = await Promise.all([
      scenario.addChannel({ ratePerSecond: 50 }, { faults: { latencyMs: 60, receiptDelayMs: 200 } }),
      scenario.addChannel(otherSettings),
    ]);
    const category = await scenario.addCategory({ channels: [channel.name] });
    const sent = await scenario.sendMany(count, { category });
    await untilSending(channel);
    return { channel, other, category, sent, route: `/v1/channels/${channel.name}` };
  }

  test('a pause stops a channel, which still hears receipts, until it is resumed', async () => {
    const { channel, category, sent, route } = await traffic(80, { carriers: ['unicom'] });
    expect(await call('POST', `${route}/pause`)).toMatchObject({ state: 'paused' });
    await expectStopped(channel, sent);
    await scenario.untilCounts({ delivered: countOn(channel, sent) }, category);
    expect(await scenario.read(sent[79].id)).toMatchObject({ status: 'queued', reason: 'channel_down' });
    expect(await edit(channel, { ratePerSecond: 1000 })).toMatchObject({ state: 'paused' });

    await call('POST', `${route}/resume`);
    await scenario.untilCounts({ delivered: 80 }, category);
    await expectOnceEach([channel], sent);
  });

  test("a paused channel's queue moves to another", async () => {
    const { channel, other, category, sent, route } = await traffic(80);
    await call('POST', `${route}/pause`);
    await scenario.untilCounts({ delivered: 80 }, category);
    await expectOnceEach([channel, other], sent);
    expect(other.counters.submits).toBeGreaterThan(0);
  });

  test('a draining channel finishes its queue and takes no more', async () => {
    const { channel, other, category, sent, route } = await traffic(50);
    expect(await call('POST', `${route}/drain`)).toMatchObject({ state: 'draining' });
    const later = await scenario.sendMany(10, { category });
    await scenario.untilCounts({ delivered: 60 }, category);
    expect([countOn(channel, sent), countOn(channel, later), other.counters.submits]).toEqual([50, 0, 10]);
  });

  test('an edit reopens the links', async () => {
    const { channel, category, sent } = await traffic(80, { carriers: ['unicom'] });
    await edit(channel, { sender: '10690002', ratePerSecond: 1000 });
    await scenario.untilCounts({ delivered: 80 }, category);
    await expectOnceEach([channel], sent);
    expect([channel.log[0].from, channel.log[79].from]).toEqual(['10690001', '10690002']);
  });

  test("a removed channel's queue moves to another", async () => {
    const { channel, other, category, sent, route } = await traffic(80);
    await call('DELETE', route);
    await expectOnceEach([channel, other], sent);
    await until('its link to close', () => channel.counters.links === 0);
    expect(other.counters.submits).toBeGreaterThan(0);

    // Its last receipts wait at the carrier, and count when a channel has the same account again.
    await call('PUT', route, channel.settings);
    await scenario.untilCounts({ delivered: 80 }, category);
    await expectOnceEach([channel, other], sent);
  });
});

test('a number that waits for want of a prefix goes once the prefix is added', async () => {
  await addChannels({ carriers: ['mobile'] });
  await call('DELETE', '/v1/prefixes/198');
  const { id } = await scenario.send({ category: await scenario.addCategory(), to: '+8619800009001' });
  expect(await scenario.read(id)).toMatchObject({ reason: 'no_channel' });
  await call('PUT', '/v1/prefixes/198', { carrier: 'mobile' });
  await scenario.untilStatus(id, 'delivered');
});

test('a message that failed for want of a prefix goes when it is sent again after the prefix is added', async () => {
  await addChannels({ carriers: ['mobile'] });
  await call('DELETE', '/v1/prefixes/197');
  const category = await scenario.addCategory();
  const expiresAt = new Date(Date.now() + 1500).toISOString();
  const { id } = await scenario.send({ category, to: '+8619700009001', expiresAt });
  await scenario.untilStatus(id, 'failed');
  await call('PUT', '/v1/prefixes/197', { carrier: 'mobile' });
  expect(await call('POST', '/v1/messages/retry', { category })).toMatchObject({ count: 1 });
  await scenario.untilStatus(id, 'delivered');
});
