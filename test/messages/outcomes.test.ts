import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

const THREE_PARTS = '电费'.repeat(75);
const PREFIXES = { unicom: '+86130', telecom: '+86133', broadnet: '+86192' };

let scenario: Scenario;
let main: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  main = await scenario.addChannel({ carriers: ['mobile'], responseTimeout: '500ms' });
  category = await scenario.addCategory({ channels: [main.name] });
});
afterAll(() => scenario?.stop());

async function plannedChannel(settings: object, rules: object = {}) {
  const carrier = await scenario.addChannel({ carriers: ['mobile'], ...settings });
  return { carrier, category: await scenario.addCategory({ channels: [carrier.name], ...rules }) };
}

/** A channel that alone serves its numbers, so that nothing moves to it or from it. */
async function loneChannel(serves: keyof typeof PREFIXES, rules: object = {}) {
  const lone = await plannedChannel({ carriers: [serves] }, rules);
  const sendMany = (count: number) =>
    scenario.sendMany(count, () => ({
      category: lone.category,
      to: scenario.number().replace('+86139', PREFIXES[serves]),
    }));
  return { ...lone, sendMany };
}

const untilAlert = (kind: string, subject: string, state: 'open' | 'cleared') =>
  until(`the alert ${kind} to be ${state}`, async () => {
    const { items } = await scenario.platform.call('GET', '/v1/alerts');
    const alerts = items.filter((alert) => alert.kind === kind && alert.subject === subject);
    return alerts.find((alert) => Boolean(alert.clearedAt) === (state === 'cleared'));
  });

describe('long messages', () => {
  const partsTo = (carrier: TestChannel, to: string) => carrier.submitsTo(to).map(({ concat }) => concat!);

  test.concurrent('only a throttled part is repeated, with the same reference', async () => {
    const script = [undefined, { response: 'throttled' as const }];
    const { id, to } = await scenario.send({ category, text: THREE_PARTS, script });
    expect((await scenario.untilStatus(id, 'delivered')).attempts).toHaveLength(1);
    const parts = partsTo(main, to);
    expect(parts.map(({ number }) => number).sort()).toEqual([1, 2, 2, 3]);
    expect(new Set(parts.map(({ reference }) => reference)).size).toBe(1);
    expect(main.handset(to)).toEqual([THREE_PARTS]);
  });

  test.concurrent('a part whose response is lost adopts its receipt', async () => {
    const { id, to } = await scenario.send({ category, text: THREE_PARTS, script: [undefined, { response: 'lost' }] });
    const { attempts } = await scenario.untilStatus(id, 'delivered');
    expect(attempts[0].parts.map(({ carrierId }) => carrierId)).toEqual(main.submitsTo(to).map(({ id }) => id));
  });

  test.concurrent('a failed part has the whole text resent, under a new reference', async () => {
    const { id, to } = await scenario.send({ category, text: THREE_PARTS, script: [{}, {}, { delivery: 'failed' }] });
    expect((await scenario.untilStatus(id, 'delivered')).attempts).toHaveLength(2);
    expect(new Set(partsTo(main, to).map(({ reference }) => reference)).size).toBe(2);
    expect(main.handset(to)).toEqual([THREE_PARTS]);
  });

  test.concurrent('with receiptPerMessage one receipt is enough, even when no part got an id', async () => {
    const { carrier, category } = await plannedChannel({ receiptPerMessage: true });
    for (const response of ['accepted', 'error'] as const) {
      const script = (['lost', 'lost', 'normal'] as const).map((receipt) => ({
        response,
        receipt,
        delivery: 'delivered' as const,
      }));
      const { id, to } = await scenario.send({ category, text: THREE_PARTS, script });
      await scenario.untilStatus(id, 'delivered');
      expect(carrier.submitsTo(to)).toHaveLength(3);
    }
  });

  test.concurrent('a rate below the number of parts still sends them all, once', async () => {
    const { carrier, category } = await plannedChannel({ ratePerSecond: 2, window: 1 });
    const { id, to } = await scenario.send({ category, text: THREE_PARTS });
    await scenario.untilStatus(id, 'delivered');
    expect(partsTo(carrier, to).map(({ number }) => number)).toEqual([1, 2, 3]);
    expect(carrier.handset(to)).toEqual([THREE_PARTS]);
  });
});

test.concurrent('a refused number fails, and is not tried again', async () => {
  const { id, to } = await scenario.send({ category, script: [{ response: 'refused' }] });
  await scenario.untilMessage(id, { status: 'failed', reason: 'refused' });
  expect(main.submitsTo(to)).toHaveLength(1);
});

test.concurrent('a lost response causes no resend, even if responses may take longer than receipts', async () => {
  const { carrier, category } = await plannedChannel({ responseTimeout: '60s' }, { receiptTimeout: '1s' });
  const { id, to } = await scenario.send({ category, script: [{ response: 'lost' }] });
  await scenario.untilStatus(id, 'delivered');
  expect(carrier.handset(to)).toHaveLength(1);
});

test.concurrent(
  'a refused setting pauses the channel and alerts; a probe resumes it; no attempt is spent',
  async () => {
    const { carrier, category, sendMany } = await loneChannel('unicom', { resend: { max: 0 } });
    carrier.setScript(() => ({ response: 'settings' }));
    await sendMany(200);
    expect((await untilAlert('channel_faulted', carrier.name, 'open')).detail).toMatch(
      /refuses this channel's settings/,
    );
    const before = carrier.counters.submits;
    await until('a probe', () => carrier.counters.submits > before);
    expect(carrier.counters.submits).toBeLessThan(200);

    carrier.setScript(undefined);
    await scenario.untilCounts({ delivered: 200 }, category);
    expect(carrier.log.filter(({ fate }) => fate.delivery === 'delivered')).toHaveLength(200);
    await untilAlert('channel_faulted', carrier.name, 'cleared');
  },
);

test.concurrent('100 vague errors in a row pause the channel, and spare the rest of its queue', async () => {
  const { carrier, category, sendMany } = await loneChannel('telecom', { receiptTimeout: '10m' });
  carrier.setFaults({ errors: 1 });
  await sendMany(250);
  expect((await untilAlert('channel_faulted', carrier.name, 'open')).detail).toMatch(/submits in a row/);
  carrier.setFaults({});
  const burnt = carrier.counters.submits;
  expect(burnt).toBeGreaterThanOrEqual(100);
  expect(burnt).toBeLessThan(200);
  await scenario.untilCounts({ delivered: 250 - burnt, sent: burnt }, category);
});

test.concurrent('when receipts are broken, resends are held with an alert until the receipts come', async () => {
  const { carrier, category, sendMany } = await loneChannel('broadnet', { receiptTimeout: '3s' });
  carrier.holdReceipts();
  await sendMany(60);
  const held = () => scenario.sql(`SELECT 1 FROM messages WHERE reason = 'receipts_broken'`);
  await until('all to be held', async () => (await held()).length === 60);
  await untilAlert('receipts_broken', carrier.name, 'open');

  carrier.releaseReceipts();
  await scenario.untilCounts({ delivered: 60 }, category);
  await untilAlert('receipts_broken', carrier.name, 'cleared');
  expect(carrier.counters.submits).toBe(60);
});

test.concurrent('inbound parts are stored, and then acknowledged', async () => {
  main.sendInbound({ from: '+8613900009999', to: '10690001', text: THREE_PARTS });
  await until('the acknowledgements', () => main.counters.inboundAcknowledged === 3);
  expect((await scenario.platform.call('GET', '/v1/inbound')).items).toMatchObject([
    { text: THREE_PARTS, channel: main.name },
  ]);
});
