import { setTimeout as sleep } from 'node:timers/promises';
import { ALL_DAY, startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { countOn, expectOnceEach, expectStopped, untilSending } from './helpers';

let scenario: Scenario;
let channel: TestChannel;
const call = (method: string, route: string, body?: unknown) => scenario.platform.call(method, route, body);
const inMs = (ms: number) => new Date(Date.now() + ms).toISOString();

beforeAll(async () => {
  // Its own Temporal, to freeze.
  scenario = await startScenario({ embedded: true, env: { POSTRIDER_TIME_ZONE: 'UTC' } });
  channel = await scenario.addChannel({ ratePerSecond: 50 });
});
afterAll(() => scenario.stop());

async function draining(count: number) {
  const category = await scenario.addCategory();
  const sent = await scenario.sendMany(count, { category });
  await untilSending(channel);
  return { category, sent };
}

async function expectOthersToGo() {
  await expectOnceEach(
    [channel],
    [await scenario.send({ category: await scenario.addCategory({ priority: 'high' }) })],
  );
}

test('the ready-made categories fit a power utility', async () => {
  const [daytime, legal] = [['08:00-21:00'], true];
  const expected = {
    'fault-outage': ['high', ALL_DAY, legal],
    disconnected: ['high', ALL_DAY, legal],
    'power-restored': ['high', ALL_DAY, !legal],
    'query-reply': ['high', ALL_DAY, !legal],
    bill: ['medium', daytime, !legal],
    'direct-debit': ['medium', daytime, !legal],
    'prepaid-balance': ['medium', daytime, !legal],
    'disconnection-warning': ['medium', daytime, legal],
    arrears: ['low', daytime, !legal],
    'planned-outage': ['low', daytime, legal],
    'payment-received': ['low', daytime, !legal],
    'tariff-tier': ['low', daytime, !legal],
    'new-connection': ['low', daytime, !legal],
  };
  for (const [name, [priority, hours, legallyRequired]] of Object.entries(expected)) {
    expect(await call('GET', `/v1/categories/${name}`)).toMatchObject({
      priority,
      hours,
      legallyRequired,
      repeatWindow: expect.any(String),
      resend: { nextDayWhenBusy: priority === 'low', hours: priority === 'high' ? ALL_DAY : ['09:00-21:00'] },
    });
  }
});

describe('a queue that is still draining', () => {
  test('stops when a forbidden period begins, and goes on at its end', async () => {
    const category = await scenario.addCategory();
    const period = { from: inMs(1500), until: inMs(3000), categories: [category] };
    await call('PUT', '/v1/forbidden-periods/exams', period);
    const sent = await scenario.sendMany(100, { category });
    await expectOnceEach([channel], sent);

    const times = sent.map(({ to }) => channel.submitsTo(to)[0].at);
    const [from, until] = [Date.parse(period.from), Date.parse(period.until)];
    expect(times.filter((at) => at >= until).length).toBeGreaterThan(0);
    // Only what was claimed just before it.
    expect(times.filter((at) => at >= from && at < until).length).toBeLessThanOrEqual(7);
  });

  test('stops outside its hours, shows the opening, and goes on when they open', async () => {
    const { category, sent } = await draining(60);
    const opening = new Date(Date.now() + 3 * 3_600_000);
    opening.setUTCMinutes(0, 0, 0);
    const hour = opening.toISOString().slice(11, 13);
    await scenario.addCategory({ name: category, hours: [`${hour}:00-${hour}:30`] });
    await expectStopped(channel, sent);
    await expectOthersToGo();
    const { waitingFor, nextAt } = await scenario.read(sent[59].id);
    expect([waitingFor, Date.parse(nextAt)]).toEqual(['send_time', opening.getTime()]);

    await scenario.addCategory({ name: category });
    await expectOnceEach([channel], sent);
  });
});

describe('a hold', () => {
  const hold = (scope: object) => call('PUT', '/v1/holds/brake', scope);
  const lift = () => call('DELETE', '/v1/holds/brake');

  test('on a category stops that alone, until it is lifted', async () => {
    const { category, sent } = await draining(60);
    await hold({ category });
    await expectStopped(channel, sent);
    await expectOthersToGo();
    expect(await scenario.read(sent[59].id)).toMatchObject({ status: 'queued', reason: 'on_hold' });
    await lift();
    await expectOnceEach([channel], sent);
  });

  test('on a client, or on everything, stops the wire and is lifted with Temporal frozen', async () => {
    const { sent } = await draining(100);
    await scenario.platform.kill('temporal', 'SIGSTOP');
    try {
      for (const scope of [{ client: 'admin' }, {}]) {
        await hold(scope);
        await expectStopped(channel, sent);
        await lift();
        await untilSending(channel);
      }
      await expectOnceEach([channel], sent);
    } finally {
      await scenario.platform.kill('temporal', 'SIGCONT');
    }
  });
});

describe('topics', () => {
  test.concurrent('a newer message cancels the older one that still waits, on its own topic and number', async () => {
    const [category, to] = [await scenario.addCategory(), scenario.number()];
    const later = { category, sendAt: inMs(3_600_000) };
    const off = await scenario.send({ ...later, to, topic: 'supply', text: 'Power is off' });
    const unrelated = [
      await scenario.send({ ...later, to, topic: 'bill' }),
      await scenario.send({ ...later, to }),
      await scenario.send({ ...later, topic: 'supply' }),
    ];
    const restored = await scenario.send({ category: 'power-restored', to, topic: 'supply', text: 'Power restored' });
    await scenario.untilStatus(restored.id, 'delivered');
    expect(await scenario.read(off.id)).toMatchObject({ status: 'canceled', reason: 'superseded', attempts: [] });
    for (const { id } of unrelated) expect(await scenario.read(id)).toMatchObject({ status: 'scheduled' });
    expect(channel.handset(to)).toEqual(['Power restored']);
  });

  test.concurrent('the resend of "off" never follows "restored"', async () => {
    const category = await scenario.addCategory({ resend: { every: '1h' } });
    const off = await scenario.send({ category, topic: 'supply', text: 'Off', script: [{ delivery: 'failed' }] });
    await scenario.untilMessage(off.id, { waitingFor: 'resend' });
    await scenario.send({ category, to: off.to, topic: 'supply', text: 'Restored' });
    await (await scenario.workflow(off.id)).result();
    expect(await scenario.read(off.id)).toMatchObject({ status: 'canceled', reason: 'superseded' });
    await scenario.untilCounts({ delivered: 1 }, category);
    expect(channel.handset(off.to)).toEqual(['Restored']);
  });
});

describe('the repeat window', () => {
  const notice = async (settings = {}) => ({
    category: await scenario.addCategory({ repeatWindow: '1h', ...settings }),
    to: scenario.number(),
  });

  test.concurrent('makes one message of the same number, account and text, however they arrive', async () => {
    const same = { ...(await notice()), account: 'A1' };
    const repeats = (await Promise.all([scenario.send(same), scenario.send(same), scenario.sendMany(2, same)])).flat();
    await scenario.untilStatus(repeats[0].id, 'delivered');
    repeats.push(await scenario.send(same));
    expect(new Set(repeats.map(({ id }) => id)).size).toBe(1);
    expect(countOn(channel, [same])).toBe(1);

    for (const difference of [{ account: 'A2' }, { text: 'Other' }, { reference: 'own' }, { to: scenario.number() }]) {
      await scenario.send({ ...same, ...difference });
    }
    await scenario.untilCounts({ delivered: 5 }, same.category);
  });

  test.concurrent('ends', async () => {
    const same = await notice({ repeatWindow: '200ms' });
    const first = await scenario.send(same);
    await sleep(250);
    expect((await scenario.send(same)).id).not.toBe(first.id);
  });

  test.concurrent('remembers a message for tomorrow when the same text is sent today', async () => {
    const today = { ...(await notice()), text: 'Your meter is read tomorrow' };
    const tomorrow = { ...today, sendAt: new Date(Date.now() + 86_400_000).toISOString() };
    const ids = [];
    for (const message of [tomorrow, today, tomorrow, today]) ids.push((await scenario.send(message)).id);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0, 1]);

    const to = scenario.number();
    const messages = [tomorrow, today, tomorrow, today].map((message) => ({ ...message, to }));
    const inOneBatch = (await call('POST', '/v1/messages/batch', { messages })).results.map(({ id }) => id);
    expect(inOneBatch.map((id) => inOneBatch.indexOf(id))).toEqual([0, 1, 0, 1]);
  });

  test.concurrent('lets "off", "restored" and "off" on one topic all arrive', async () => {
    const common = { ...(await notice()), topic: 'supply' };
    for (const text of ['Off', 'Restored', 'Off', 'Off']) {
      await scenario.untilStatus((await scenario.send({ ...common, text })).id, 'delivered');
    }
    expect(channel.handset(common.to)).toEqual(['Off', 'Restored', 'Off']);
  });

  test.concurrent('lets a message that was canceled before it left be sent again', async () => {
    const same = await notice();
    await call('PUT', '/v1/holds/repeat', { category: same.category });
    const first = await scenario.send(same);
    await call('POST', `/v1/messages/${first.id}/cancel`);
    const second = await scenario.send(same);
    await call('DELETE', '/v1/holds/repeat');
    await scenario.untilStatus(second.id, 'delivered');
    expect(channel.handset(same.to)).toEqual([second.text]);
  });

  test('lets a message that was canceled after a failed attempt be sent again', async () => {
    const same = await notice({ resend: { every: '1h' } });
    const first = await scenario.send({ ...same, script: [{ delivery: 'failed' }] });
    await scenario.untilMessage(first.id, { waitingFor: 'resend' });
    await call('POST', `/v1/messages/${first.id}/cancel`);
    const second = await scenario.send(same);
    expect(second.id).not.toBe(first.id);
    await scenario.untilStatus(second.id, 'delivered');
  });

  test.concurrent('still covers a message that was canceled while with the carrier', async () => {
    const same = await notice();
    const first = await scenario.send({ ...same, script: [{ receipt: 'lost' }] });
    await expectOnceEach([channel], [first]);
    await call('POST', `/v1/messages/${first.id}/cancel`);
    expect((await scenario.send(same)).id).toBe(first.id);
  });
});
