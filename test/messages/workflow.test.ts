import { defaultPayloadConverter } from '@temporalio/common';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { createMessageActivities } from '../../activities/message';
import { HOUR_MS, MINUTE_MS } from '../../core/domain/duration';
import type { Core } from '../../core/services/core';
import { OverdueSweep } from '../../core/services/overdue-sweep';
import { WORKFLOW_BUNDLE } from '../../dist/workers/bundle';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { openCore } from './own-core';

let scenario: Scenario;
let carrier: TestChannel;
let core: Core;
/** With a long receipt timeout, and with a short one. */
let [patient, hasty] = ['', ''];

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel({ name: 'main' });
  patient = await scenario.addCategory();
  hasty = await scenario.addCategory({ receiptTimeout: '1500ms' });
  core = await openCore(scenario.platform);
});
afterAll(async () => {
  await core?.close();
  await scenario?.stop();
});

const SILENCE = { delivery: 'none' } as const;
const FAILURE = { delivery: 'failed' } as const;
const fromNow = (ms: number) => new Date(Date.now() + ms).toISOString();
const resultOf = async (id: string) => (await scenario.workflow(id)).result();

/** Every string and payload in a value, as text. */
function textOf(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join('\n') : String(value);
}

test.concurrent('a workflow tells its story, holds nothing personal, and replays', async () => {
  const resendEvery = (every: string) =>
    scenario.addCategory({ name: 'told', receiptTimeout: '2s', resend: { every } });
  const category = await resendEvery('1h');
  const personal = { text: 'Mrs Wang owes 88 yuan', account: 'ACCOUNT-4711', reference: 'REFERENCE-4711' };
  const hold = `/v1/holds/${category}`;
  await scenario.platform.call('PUT', hold, { category });
  const { id, to } = await scenario.send({ category, ...personal, script: [FAILURE, SILENCE] });
  const workflow = await scenario.workflow(id);
  const timers = async () =>
    (await workflow.fetchHistory())
      .events!.filter((event) => event.timerStartedEventAttributes)
      .map((event) => defaultPayloadConverter.fromPayload(event.userMetadata!.summary!));
  // A wait that is over before a slow worker sees it gets no timer, so these two last until they have one.
  expect(await until('the first timer', async () => (await timers())[0])).toBe('Sending of attempt 1, and its receipt');
  await scenario.platform.call('DELETE', hold);
  await until("the resend's timer", async () => (await timers()).includes('Resend period and hours before attempt 2'));
  await resendEvery('3s');

  const outcomes = ['failed', 'unconfirmed', 'delivered'];
  expect(await workflow.result()).toEqual({
    status: 'delivered',
    attempts: outcomes.map((outcome) => ({ channel: 'main', outcome })),
  });
  const submits = carrier.submitsTo(to);
  expect([submits.length, carrier.handset(to)]).toEqual([3, [personal.text]]);
  const times = (await scenario.read(id)).attempts.map(({ submittedAt }) => Date.parse(submittedAt));
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThanOrEqual(3000);

  const { currentDetails } = await workflow.query<{ currentDetails: string }>('__temporal_workflow_metadata');
  expect(currentDetails).toMatch(/delivered.*`told`.*1 on `main`: failed.*2 on `main`: unconfirmed/s);
  const history = await workflow.fetchHistory();
  const everything = textOf(history);
  expect(everything).toContain('"outcome":"unconfirmed"');
  for (const secret of [to.slice(3), ...Object.values(personal)]) {
    expect(everything + scenario.platform.log()).not.toContain(secret);
  }

  Runtime.install({ logger: new DefaultLogger('ERROR') });
  await Worker.runReplayHistory({ workflowBundle: { codePath: WORKFLOW_BUNDLE } }, history, workflow.workflowId);
});

test.concurrent.each([
  ['undeliverable', FAILURE],
  ['unconfirmed', SILENCE],
])('a message ends %s after four attempts', async (reason, fate) => {
  const { id, to } = await scenario.send({ category: fate === SILENCE ? hasty : patient, script: () => fate });
  expect(await resultOf(id)).toMatchObject({ status: 'failed', reason });
  expect(carrier.submitsTo(to)).toHaveLength(4);
});

test.concurrent('the cancel signal stops a scheduled message, and is audited', async () => {
  const { id, status } = await scenario.send({ category: patient, sendAt: fromNow(HOUR_MS) });
  expect(status).toBe('scheduled');
  await (await scenario.workflow(id)).signal('cancel');
  expect(await resultOf(id)).toEqual({ status: 'canceled', reason: 'requested', attempts: [] });
  expect(await scenario.sql('SELECT 1 FROM pool WHERE message_id = $1', [id])).toEqual([]);
  expect(await scenario.sql('SELECT actor FROM audit_log WHERE subject = $1', [id])).toEqual([{ actor: 'temporal' }]);
});

test.concurrent("Temporal's own cancellation stops the resends of a sent message", async () => {
  const { id } = await scenario.send({ category: patient, script: [SILENCE] });
  await scenario.untilStatus(id, 'sent');
  const workflow = await scenario.workflow(id);
  await workflow.cancel();
  await expect(workflow.result()).rejects.toThrow(/cancel/i);
  expect((await workflow.describe()).status.name).toBe('CANCELLED');
  expect(await scenario.read(id)).toMatchObject({ status: 'canceled', attempts: [{}] });
});

test.concurrent('cancelling through the API ends the workflow; a delivered message gives 409', async () => {
  const cancel = (id: string) => scenario.platform.request('POST', `/v1/messages/${id}/cancel`);
  const waiting = await scenario.send({ category: patient, sendAt: fromNow(HOUR_MS) });
  await scenario.workflow(waiting.id);
  expect([(await cancel(waiting.id)).status, (await cancel(waiting.id)).status]).toEqual([200, 200]);
  expect(await resultOf(waiting.id)).toMatchObject({ status: 'canceled' });

  const { id } = await scenario.send({ category: patient });
  await scenario.untilStatus(id, 'delivered');
  expect(await cancel(id)).toMatchObject({ status: 409, body: { code: 'already_ended' } });
});

test.concurrent('a message leaves no earlier than sendAt', async () => {
  const sendAt = fromNow(2000);
  const { id } = await scenario.send({ category: patient, sendAt });
  const { attempts } = await scenario.untilStatus(id, 'delivered');
  expect(Date.parse(attempts[0].submittedAt)).toBeGreaterThanOrEqual(Date.parse(sendAt));
});

test.concurrent('a message that cannot leave expires by its timer', async () => {
  const category = await scenario.addCategory({ lifetime: '1500ms' });
  await scenario.platform.call('PUT', `/v1/holds/${category}`, { category });
  const messages = [await scenario.send({ category }), await scenario.send({ category, expiresAt: fromNow(3000) })];
  for (const { id } of messages)
    expect(await resultOf(id)).toEqual({ status: 'failed', reason: 'expired', attempts: [] });
});

test.concurrent('high priority has a task queue of its own', async () => {
  const queues = [];
  for (const priority of ['high', 'medium', 'low']) {
    const { id } = await scenario.send({ category: await scenario.addCategory({ priority }) });
    queues.push((await (await scenario.workflow(id)).describe()).taskQueue);
  }
  expect(queues).toEqual(['postrider-urgent', 'postrider-messages', 'postrider-messages']);
});

/** A message that waits behind a hold, with its workflow gone. */
async function orphan(settings: object, fate: object) {
  // As if it had left no trace in Temporal's list of terminated workflows.
  const hide = () => scenario.sql(`UPDATE temporal_store SET swept_until = now() + interval '1 day' RETURNING 1`);
  await until('the store to be known', async () => (await hide()).length > 0);
  const category = await scenario.addCategory({ ...settings });
  await scenario.platform.call('PUT', `/v1/holds/${category}`, { category });
  const message = await scenario.send({ category, script: [fate] });
  const workflow = await scenario.workflow(message.id);
  await scenario.untilRelayed(message.id);
  await workflow.terminate();
  await scenario.platform.call('DELETE', `/v1/holds/${category}`);
  await until('the first submit', () => carrier.submitsTo(message.to).length > 0);
  return message;
}

test.concurrent('a terminated workflow is started again by the next outcome', async () => {
  const { id } = await orphan({}, FAILURE);
  expect((await scenario.untilStatus(id, 'delivered')).attempts).toHaveLength(2);
});

test('a terminated workflow is started again by the overdue sweep, when no outcome will come', async () => {
  const { id } = await orphan({ receiptTimeout: '1s' }, SILENCE);
  await core.cache.refresh();
  await new OverdueSweep(core).round(Date.now() + 2 * MINUTE_MS);
  expect((await scenario.untilStatus(id, 'delivered')).attempts).toHaveLength(2);
});

test('each activity can run twice, and at once', async () => {
  const { reviewMessage, queueResend, cancelMessage } = createMessageActivities(core);
  const { id, to } = await orphan({ receiptTimeout: '3s', resend: { every: '100ms' } }, SILENCE);
  scenario.script(to, () => SILENCE);
  await core.cache.refresh();
  await until('the timeout', async () => (await reviewMessage(id)).wait?.for === 'resend');
  expect(await reviewMessage(id)).toMatchObject({ status: 'scheduled', attempts: [{ outcome: 'unconfirmed' }] });

  await until('the resend', async () => {
    await Promise.all([queueResend(id), queueResend(id)]);
    return carrier.submitsTo(to).length > 1;
  });
  await queueResend(id);
  const [first, second] = await Promise.all([cancelMessage(id), cancelMessage(id)]);
  expect(first).toEqual(second);
  expect(await queueResend(id)).toMatchObject({ status: 'canceled', attempts: [{}, {}] });
  expect(carrier.submitsTo(to)).toHaveLength(2);
  expect(await scenario.sql('SELECT 1 FROM audit_log WHERE subject = $1', [id])).toHaveLength(1);
});
