import { setTimeout as sleep } from 'node:timers/promises';
import { DateTime } from 'luxon';
import { ALL_DAY, startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { campaignOf, csv, draft, submitsTo } from './helpers';

let scenario: Scenario;
let carrier: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel({ ratePerSecond: 100, blockedAt: 50 });
  category = await scenario.addCategory();
});
afterAll(() => scenario?.stop());

/** The submits so far, after checking that no more follow. */
async function silentAt(numbers: string[]) {
  await sleep(1000);
  const sent = submitsTo(carrier, numbers);
  await sleep(700);
  expect(submitsTo(carrier, numbers)).toBe(sent);
  return sent;
}

test('pages go as the channel has room, and signals pause, resume and cancel, on record', async () => {
  // A minute of traffic, so that a slow signal still finds it running.
  const recipients = 6000;
  const campaign = await draft(scenario, { category }, recipients);
  await campaign.post('start');
  const workflow = await campaign.workflow();
  await until('traffic', () => submitsTo(carrier, campaign.numbers) > 20);
  await workflow.signal('pause');
  const { released } = await campaign.until({ status: 'paused' });
  // Holds are another thing, so tidying them up lifts no pause.
  expect((await scenario.platform.call('GET', '/v1/holds')).items).toEqual([]);
  const sent = await silentAt(campaign.numbers);
  expect(released - sent).toBeLessThanOrEqual(250);
  await until('the query', async () => {
    expect(await workflow.query('progress')).toMatchObject({ status: 'paused', recipients, released });
    return true;
  });

  carrier.holdReceipts();
  await workflow.signal('resume');
  await until('more traffic', () => submitsTo(carrier, campaign.numbers) > sent + 20);
  await workflow.signal('cancel');
  await campaign.until({ status: 'canceled', byStatus: { queued: 0, sent: 0 } });
  const delivered = await silentAt(campaign.numbers);
  carrier.releaseReceipts();
  await campaign.until({ byStatus: { delivered, canceled: recipients - delivered } });
  expect(await workflow.result()).toMatchObject({ status: 'canceled' });
  expect(await campaign.post('resume')).toMatchObject({ code: 'wrong_state' });
  const audited = await scenario.sql(
    `SELECT action FROM audit_log WHERE subject = $1 AND actor = 'temporal' ORDER BY id`,
    [campaign.id],
  );
  expect(audited.map(({ action }) => action)).toEqual(['campaigns.pause', 'campaigns.resume', 'campaigns.cancel']);
});

test.concurrent('it waits for its time on a timer, and then keeps its pace', async () => {
  const inAnHour = new Date(Date.now() + 3_600_000).toISOString();
  const campaign = await draft(scenario, { category, sendAt: inAnHour, ratePerSecond: 5 }, 11);
  expect(await campaign.post('start')).toMatchObject({ status: 'scheduled', waitingFor: 'send_time' });
  const workflow = await campaign.workflow();
  await until('a timer', async () =>
    (await workflow.fetchHistory()).events!.some(
      (event) => Number(event.timerStartedEventAttributes?.startToFireTimeout?.seconds) > 60,
    ),
  );
  const sendAt = Date.now() + 2000;
  await campaign.post('schedule', { sendAt: new Date(sendAt).toISOString() });
  await campaign.until({ status: 'completed', ratePerSecond: 5 });
  const released = (await campaign.download('report')).map(({ releasedAt }) => Date.parse(releasedAt!));
  expect(released[0]).toBeGreaterThanOrEqual(sendAt);
  expect(released[10]! - sendAt).toBeGreaterThanOrEqual(1800);
  const history = JSON.stringify(await workflow.fetchHistory(), (_, value) =>
    typeof value?.data === 'string' ? Buffer.from(value.data, 'base64').toString() : value,
  );
  expect(history).toContain('recipients');
  expect(history).not.toMatch(/\+86139|Power is off/);
});

test.concurrent("it releases nothing outside its category's hours, and goes on when they open", async () => {
  const now = DateTime.now().setZone('Asia/Shanghai');
  const [from, to] = [3, 4].map((hours) => now.plus({ hours }).toFormat('HH:mm'));
  const name = await scenario.addCategory({ hours: [`${from}-${to}`] });
  const campaign = await draft(scenario, { category: name }, 3);
  const started = await campaign.post('start');
  expect(started).toMatchObject({
    status: 'scheduled',
    waitingFor: 'hours',
    nextAt: expect.stringContaining(`T${from}`),
  });
  const workflow = await campaign.workflow();
  await until('its wait', async () => (await workflow.query<any>('progress')).wait.for === 'hours');
  expect(await campaign.read()).toMatchObject({ released: 0 });
  await scenario.addCategory({ name, hours: ALL_DAY });
  await campaign.until({ status: 'completed', byStatus: { delivered: 3 } });
});

test.concurrent("a terminated workflow is started again, and Temporal's own cancellation cancels", async () => {
  const campaign = await draft(scenario, { category, ratePerSecond: 0.01 }, 3);
  await campaign.post('start');
  await campaign.until({ byStatus: { delivered: 1 } });
  const workflow = await campaign.workflow();
  await workflow.terminate();
  await until('a new run', async () => (await workflow.describe()).status.name === 'RUNNING');
  // By its run: a check that was under way at the cancel can start a spare one, which ends at once.
  const { runId } = await workflow.describe();
  const run = scenario.platform.temporal().workflow.getHandle(workflow.workflowId, runId);
  await run.cancel();
  await campaign.until({ status: 'canceled', byStatus: { delivered: 1, canceled: 2 } });
  await until('its end', async () => (await run.describe()).status.name !== 'RUNNING');
  expect((await run.describe()).status.name).toBe('CANCELLED');
});

test.concurrent('a long history continues as new, and still obeys', async () => {
  const campaign = await draft(scenario, { category, ratePerSecond: 0.01 }, 2);
  await campaign.post('start');
  const workflow = await campaign.workflow();
  const { runId } = await workflow.describe();
  // A workflow cannot continue as new while signals keep coming, so they stop once the history is long enough.
  for (let sent = 0; sent < 300; sent += 25) {
    await Promise.all(Array.from({ length: 25 }, () => workflow.signal('review')));
  }
  await until('a new run', async () => (await workflow.describe()).runId !== runId);
  await workflow.signal('pause');
  await campaign.until({ status: 'paused', released: 1 });
});

test.concurrent('follow-ups go to those who were or may have been reached, or to the rest', async () => {
  const once = await scenario.addCategory({ resend: { max: 0 }, repeatWindow: '1h' });
  const campaign = await draft(scenario, { category: once, ratePerSecond: 0.01 }, 1);
  const numbers = Array.from({ length: 4 }, () => scenario.number());
  const [delivered, silent, failed, unsent] = numbers as [string, string, string, string];
  scenario.script(silent, [{ receipt: 'lost' }]);
  scenario.script(failed, [{ delivery: 'failed' }]);
  await campaign.upload(Buffer.from(`phone,day\n${numbers.map((to) => `${to},Monday`).join('\n')}`));
  await campaign.post('start');
  for (const [index, ratePerSecond] of [0.02, 0.01].entries()) {
    await campaign.until({ released: index + 1 });
    await campaign.post('schedule', { ratePerSecond });
  }
  await campaign.until({ byStatus: { delivered: 1, sent: 1, failed: 1, queued: 1 } });
  expect(await campaign.post('follow-up', { to: 'rest' })).toMatchObject({ code: 'wrong_state' });
  await campaign.post('cancel');
  expect(await campaign.post('follow-up', { to: 'rest', text: '${nothing}' })).toMatchObject({ status: 422 });

  for (const body of [{ to: 'reached', text: 'Sorry: ${day}' }, { to: 'rest' }]) {
    const next = campaignOf(scenario, (await campaign.post('follow-up', body)).id);
    await next.post('start');
    await next.until({ status: 'completed', follows: campaign.id, byStatus: { delivered: 2 } });
  }
  const twin = campaignOf(scenario, (await campaign.post('follow-up', { to: 'rest' })).id);
  expect(await twin.post('start')).toMatchObject({ code: 'wrong_state', detail: expect.stringMatching(/same words/) });
  for (const to of [delivered, silent]) expect(carrier.handset(to)).toEqual(['Power is off tomorrow', 'Sorry: Monday']);
  for (const to of [failed, unsent]) expect(carrier.handset(to)).toEqual(['Power is off tomorrow']);
});

describe('a retry and a second try text nobody twice', () => {
  const retry = (filter: object) => scenario.platform.call('POST', '/v1/messages/retry', filter);
  const followUp = async (first: ReturnType<typeof campaignOf>, fields = {}) =>
    campaignOf(scenario, (await first.post('follow-up', { to: 'rest', ...fields })).id);

  /** Every message of it has failed, and would arrive the next time. */
  async function failedCampaign(text: string, rowsOf: (numbers: string[]) => string[], failures: number[]) {
    const first = await draft(scenario, { category: await scenario.addCategory({ resend: { max: 0 } }), text });
    const numbers = failures.map(() => scenario.number());
    numbers.forEach((to, place) => scenario.script(to, Array(failures[place]).fill({ delivery: 'failed' })));
    const { accepted } = await first.upload(csv('phone,meter', ...rowsOf(numbers)));
    await first.post('start');
    await first.until({ status: 'completed', byStatus: { failed: accepted } });
    return { ...first, numbers };
  }

  test.concurrent('whichever comes first', async () => {
    const first = await failedCampaign('Off', (numbers) => numbers.map((to) => `${to},M`), [1, 1]);
    const [retried, followed] = first.numbers as [string, string];
    const second = await followUp(first);
    expect(await retry({ to: retried })).toMatchObject({ count: 1, followedUp: 0 });
    await second.post('start');
    await second.until({ status: 'completed', released: 1, skipped: 1, byStatus: { delivered: 1, canceled: 1 } });
    expect((await second.download('report'))[0]!.reason).toMatch(/repeats an earlier message/);

    for (const dryRun of [true, false])
      expect(await retry({ campaign: first.id, dryRun })).toEqual({ count: 0, followedUp: 1, dryRun });
    const { items } = await scenario.platform.call('GET', `/v1/messages?campaign=${first.id}&status=failed`);
    expect(items).toMatchObject([{ to: followed, followedBy: second.id }]);
    await first.until({ byStatus: { delivered: 1 } });
    expect(first.numbers.map((to) => carrier.handset(to))).toEqual([['Off'], ['Off']]);
  });

  test.concurrent('nor through a follow-up that never went, or new words that join rows', async () => {
    const rowsOf = ([one, other]: string[]) => [`${one},M1`, `${one},M1`, `${other},M2`, `${other},M3`];
    const first = await failedCampaign('Meter ${meter}', rowsOf, [1, 2]);
    const second = await followUp(first, { text: 'Your meter' });
    await second.post('cancel');
    const third = await followUp(second, { text: 'Your meters' });
    expect(await retry({ to: first.numbers[0] })).toMatchObject({ count: 1 });
    await third.post('start');
    await third.until({ status: 'completed', released: 1, skipped: 1, byStatus: { delivered: 1 } });
    expect(await retry({ campaign: first.id })).toMatchObject({ count: 0, followedUp: 2 });
    await first.until({ byStatus: { delivered: 1 } });
    expect(first.numbers.map((to) => carrier.handset(to))).toEqual([['Meter M1'], ['Your meters']]);
  });

  test.concurrent('nor when the retried message is of a canceled campaign', async () => {
    const once = await scenario.addCategory({ resend: { max: 0 } });
    const first = await draft(scenario, { category: once, ratePerSecond: 0.01 }, 2);
    scenario.script(first.numbers[0]!, [{ delivery: 'failed' }]);
    await first.post('start');
    await first.until({ byStatus: { failed: 1 } });
    await first.post('cancel');
    await first.until({ endedAt: expect.any(String) });
    await scenario.platform.call('PUT', `/v1/holds/${once}`, { category: once });
    expect(await retry({ campaign: first.id })).toMatchObject({ count: 1 });
    expect(await first.post('follow-up', { to: 'rest' })).toMatchObject({ recipients: 1 });
  });
});
