import { setTimeout as sleep } from 'node:timers/promises';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';

const DUTY = ['+8613800000001', '+8613800000002'];
const OFF = { delivery: 'failed' } as const;
let s: Scenario;
let live: TestChannel;

beforeAll(async () => {
  s = await startScenario();
  live = await s.addChannel({ carriers: ['mobile'] });
});
afterAll(() => s.stop());

const setRules = (rules: object) => s.platform.call('PUT', '/v1/alert-rules/default', rules);
const duty = (more: object = {}) => ({ numbers: DUTY, quietFor: '100ms', clearAfter: '100ms', ...more });
const textsOn = (matter: string, to = DUTY[0]!) => live.handset(to).filter((text) => text.includes(matter));

async function alertsOf(kind: string, subject = 'platform') {
  const { items } = await s.platform.call('GET', '/v1/alerts');
  return items.filter((alert: any) => alert.kind === kind && alert.subject === subject);
}
const opened = (kind: string, subject?: string) =>
  until(`${kind} to open`, async () => (await alertsOf(kind, subject)).find((alert: any) => !alert.clearedAt));
const cleared = (kind: string, subject?: string) =>
  until(`${kind} to clear`, async () => (await alertsOf(kind, subject)).every((alert: any) => alert.clearedAt));

test('the rules have defaults, and texts cannot be left without a high-priority category', async () => {
  const { platform } = s;
  expect(await platform.call('GET', '/v1/alert-rules/default')).toMatchObject({
    channelDown: { after: '1m' },
    duty: { numbers: [] },
  });
  const statusOf = async (method: string, route: string, body?: object) =>
    (await platform.request(method, route, body)).status;
  expect(await statusOf('PUT', '/v1/alert-rules/other', {})).toBe(422);
  expect(await statusOf('PUT', '/v1/alert-rules/default', { duty: duty({ category: 'bill' }) })).toBe(422);
  await setRules({ duty: duty() });
  expect(await statusOf('DELETE', '/v1/categories/duty-alert')).toBe(422);
  expect(await statusOf('PUT', '/v1/categories/duty-alert', { priority: 'low' })).toBe(422);
});

test('resends and exhausted attempts open alerts, which their own failing texts do not keep open', async () => {
  const deaf = ['+8613800000008', '+8613800000009'];
  for (const number of deaf) s.script(number, () => OFF);
  const category = await s.addCategory({ resend: { max: 1 } });
  await s.addCategory({ name: 'pager', priority: 'high' });
  const rule = { percent: 20, minMessages: 4 };
  await setRules({ resendRate: rule, attemptsExhausted: rule, duty: duty({ numbers: deaf, category: 'pager' }) });
  await s.sendMany(4, { category, script: [OFF, OFF] });
  await Promise.all([opened('resend_rate'), opened('attempts_exhausted')]);
  await s.untilCounts({ failed: 4 }, 'pager');

  // 4 in 26 is under 16%. With the texts counted, neither figure would be.
  await s.sendMany(22, { category });
  await Promise.all([cleared('resend_rate'), cleared('attempts_exhausted')]);
  await s.untilCounts({ failed: 8 }, 'pager');
  expect(await alertsOf('resend_rate')).toHaveLength(1);
});

test('a channel that stays down is texted once, across a crash, and a blink or a pause is not', async () => {
  await setRules({ duty: duty() });
  const [flaky, paused] = await Promise.all([
    s.addChannel({ carriers: ['unicom'] }),
    s.addChannel({ carriers: ['unicom'], paused: true }),
  ]);
  for (const channel of [flaky, paused]) channel.cut();
  await until(
    'the fault to be seen',
    async () => (await s.sql('SELECT FROM alert_conditions WHERE subject = $1', [flaky.name])).length,
  );
  expect(await alertsOf('channel_down', flaky.name)).toEqual([]);

  await setRules({ channelDown: { after: '500ms' }, duty: duty() });
  await opened('channel_down', flaky.name);
  const unaccepted = async () => (await s.sql('SELECT FROM alert_texts WHERE NOT accepted')).length;
  await until('the texts', async () => DUTY.every((to) => textsOn(flaky.name, to).length) && !(await unaccepted()));
  // As a crash leaves it, between intake's commit and the note of that.
  await s.sql('UPDATE alert_texts SET accepted = false');
  await s.platform.kill('worker');
  await until('the texts to be handed in again', async () => !(await unaccepted()));
  expect(await alertsOf('channel_down', paused.name)).toEqual([]);

  flaky.restore();
  await s.untilCounts({ delivered: 4 }, 'duty-alert');
  for (const to of DUTY) {
    await until('the clearing', () => textsOn(flaky.name, to).some((text) => text.includes('cleared')));
    expect(textsOn(flaky.name, to)).toEqual([
      expect.stringContaining('ALERT: channel_down'),
      expect.stringContaining('cleared'),
    ]);
  }
});

test('a blocked channel that flaps is texted once in a quiet period, and again after it', async () => {
  const rules = (quietFor: string) => ({
    channelBlocked: { after: '100ms' },
    duty: duty({ quietFor, kinds: ['channel_blocked'] }),
  });
  await setRules(rules('1h'));
  const { name } = await s.addChannel({ carriers: ['telecom'], ratePerSecond: 0.1, blockedAt: 5 });
  const category = await s.addCategory();
  await s.sendMany(20, (index) => ({ category, to: String(13300000000 + index) }));
  await until('the opening', () => textsOn(name).length === 1);
  await s.platform.call('POST', `/v1/channels/${name}/pause`);
  await until('the clearing', () => textsOn(name).length === 2);
  await s.platform.call('POST', `/v1/channels/${name}/resume`);
  await opened('channel_blocked', name);
  // Two rounds of texting, in which nothing may happen.
  await sleep(2000);
  expect(textsOn(name)).toHaveLength(2);
  await setRules(rules('100ms'));
  await until('the second opening', () => textsOn(name)[2]?.includes('ALERT'));
});

test('a workflow backlog opens an alert until the relay has caught up', async () => {
  await setRules({ workflowBacklog: { messages: 20, after: '100ms' } });
  // A worker that cannot reach its namespace keeps watch, while the only one that can is frozen.
  const watcher = await s.platform.startRole('worker', { TEMPORAL_NAMESPACE: 'absent' });
  const category = await s.addCategory();
  await s.platform.kill('worker', 'SIGSTOP');
  try {
    await s.sendMany(25, { category });
    expect((await opened('workflow_backlog')).detail).toContain('wait for their workflow');
    await watcher.stop();
  } finally {
    await s.platform.kill('worker', 'SIGCONT');
  }
  await cleared('workflow_backlog');
});
