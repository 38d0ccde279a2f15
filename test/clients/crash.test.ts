import { startScenario } from '../support/scenario';
import { until } from '../support/until';
import { startReceiver, statusesOf } from './helpers';

test("a receiver that is down while the platform is killed still ends with every message's true status", async () => {
  const [s, receiver] = await Promise.all([startScenario(), startReceiver()]);
  try {
    const carrier = await s.addChannel({ ratePerSecond: 100 });
    const category = await s.addCategory({ resend: { max: 0 } });
    const webhook = { url: receiver.url, events: ['message.status'], batchSize: 40 };
    const { secret } = await s.platform.call('PUT', '/v1/webhooks/billing', webhook);
    // It drops one connection, and then takes a delivery and hangs: the platform dies with that one in flight.
    receiver.answer = (response) => {
      receiver.answer = () => undefined;
      response.destroy();
    };
    const early = await s.send({ category });
    await until('a failure', async () => (await s.platform.call('GET', '/v1/webhooks/billing')).failures);

    const fails = (index: number) => index % 4 === 0;
    const sent = await s.sendMany(240, (index) => ({ category, script: fails(index) ? [{ delivery: 'failed' }] : [] }));
    const canceled = await s.send({ category, sendAt: new Date(Date.now() + 3_600_000).toISOString() });
    await s.platform.call('POST', `/v1/messages/${canceled.id}/cancel`);
    await s.platform.call('POST', '/v1/webhooks/billing/replay');
    await until('a delivery in flight, in mid-run', () => receiver.heard.length > 1 && carrier.counters.submits > 60);
    await Promise.all((['api', 'gateway', 'worker'] as const).map((role) => s.platform.kill(role)));
    expect(receiver.taken).toEqual([]);

    // What was claimed but never written has no receipt coming.
    const impatient = { name: category, receiptTimeout: '2s', resend: { max: 0 } };
    await until('the API', () => s.addCategory(impatient), 60_000);
    receiver.answer = (response) => response.end();

    const truth = await until(
      'the receiver to agree with the record',
      async () => {
        const rows = await s.sql('SELECT id, status FROM messages');
        const recorded = Object.fromEntries(rows.map(({ id, status }) => [id, status]));
        expect(statusesOf(receiver.events(secret))).toEqual(recorded);
        for (const { id, to } of sent)
          expect(recorded[id]).toBe(carrier.handset(to).length > 0 ? 'delivered' : 'failed');
        return recorded;
      },
      90_000,
    );
    expect(truth).toMatchObject({ [early.id]: 'delivered', [canceled.id]: 'canceled' });
    expect(Object.values(truth).filter((status) => status === 'delivered').length).toBeGreaterThan(100);
  } finally {
    receiver.stop();
    await s.stop();
  }
}, 180_000);
