import { chmodSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { family, killAll } from '../cli/helpers';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { draft, submitsTo } from './helpers';

let scenario: Scenario;
let carrier: TestChannel;
let category: string;
const frozen: number[] = [];
const thaw = () => frozen.splice(0).forEach((pid) => process.kill(pid, 'SIGCONT'));

beforeAll(async () => {
  scenario = await startScenario({ embedded: true });
  chmodSync(scenario.platform.dataDir, 0o755);
  carrier = await scenario.addChannel({ ratePerSecond: 500, blockedAt: 100 });
  // A claim that a crash leaves unknown is not resent here, so any second submit is a fault.
  category = await scenario.addCategory({ receiptTimeout: '3s', resend: { max: 0 } });
});
afterAll(() => {
  thaw();
  return scenario?.stop();
});

async function killEverything() {
  const { platform } = scenario;
  killAll(family(platform.up.pid));
  await platform.up.exited;
  await platform.start();
}

test('killing everything during an upload and a run loses no row and repeats none', async () => {
  const running = await draft(scenario, { category }, 2000);
  const loading = await draft(scenario, { category }, 2);
  const upload = loading.beginUpload();
  const file = `phone\n${Array.from({ length: 20_000 }, () => scenario.number()).join('\n')}`;
  upload.write(file);
  await until('some rows to be stored', async () => (await loading.storedRows()) > 2);
  await running.post('start');
  await until('traffic', () => carrier.counters.submits > 300);
  await killEverything();

  expect(await upload.status).toBe('broken');
  expect(await loading.read()).toMatchObject({ recipients: 2 });
  expect(await loading.upload(Buffer.from(file))).toMatchObject({ accepted: 20_000 });
  await until('the half list to go', async () => (await loading.storedRows()) === 20_000);

  // Workflows catch up slowly, so only the claims of the crash may still be open.
  const { byStatus } = await running.until({ released: 2000, byStatus: { queued: 0, scheduled: 0 } }, 90_000);
  expect(byStatus.delivered + byStatus.sent + byStatus.failed).toBe(2000);
  const ended = await running.until({ status: 'completed' }, 90_000);
  const [stored] = await scenario.sql(
    `SELECT count(*)::int AS messages, count(DISTINCT recipient)::int AS numbers
    FROM messages JOIN message_contents USING (id) WHERE campaign = $1`,
    [running.id],
  );
  expect(stored).toEqual({ messages: 2000, numbers: 2000 });
  const submits = new Map<string, number>();
  for (const { to } of carrier.log) submits.set(to, (submits.get(to) ?? 0) + 1);
  for (const { to, status, reason } of await running.download('report')) {
    const count = submits.get(to!.slice(2)) ?? 0;
    if (status === 'delivered') expect(count).toBe(1);
    else expect([reason, count <= 1]).toEqual(['unconfirmed', true]);
  }
  expect(ended.byStatus.failed).toBeLessThanOrEqual(64);
});

test('with Temporal and the worker frozen, pause and cancel stop the wire, and marking ends after a crash', async () => {
  const { platform } = scenario;
  await platform.call('PUT', `/v1/channels/${carrier.name}`, {
    ...carrier.settings,
    ratePerSecond: 50,
    blockedAt: 2000,
  });
  const campaign = await draft(scenario, { category }, 5000);
  await campaign.post('start');
  await campaign.until({ waitingFor: 'room' });
  frozen.push(platform.pid('temporal')!, platform.pid('worker')!);
  for (const pid of frozen) process.kill(pid, 'SIGSTOP');

  let sent = submitsTo(carrier, campaign.numbers);
  for (const [action, status] of [
    ['pause', 'paused'],
    ['cancel', 'canceled'],
  ] as const) {
    await campaign.post('resume');
    await until('traffic', () => submitsTo(carrier, campaign.numbers) > sent + 5);
    expect(await campaign.post(action)).toMatchObject({ status });
    await sleep(1000);
    sent = submitsTo(carrier, campaign.numbers);
    await sleep(500);
    expect(submitsTo(carrier, campaign.numbers)).toBe(sent);
  }
  expect((await campaign.read()).byStatus.queued).toBeGreaterThan(0);

  process.kill(frozen.pop()!, 'SIGKILL');
  thaw();
  await campaign.until({ endedAt: expect.any(String), byStatus: { delivered: sent, canceled: 5000 - sent } }, 60_000);
  expect(submitsTo(carrier, campaign.numbers)).toBe(sent);
});
