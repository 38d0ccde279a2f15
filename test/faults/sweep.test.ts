import { NamespaceNotFoundError, type Connection } from '@temporalio/client';
import { HOUR_MS } from '../../core/domain/duration';
import { channelWorkflowId, NUMBER_REVIEW, pipelineScheduleId } from '../../workflows/contract';
import { draft } from '../campaigns/helpers';
import { startBusinessSystem } from '../inbound/helpers';
import { startSite, type Site } from '../pipelines/helpers';
import type { Scenario, TestChannel } from '../support/scenario';
import { until } from '../support/until';

let site: Site;
let scenario: Scenario;
let carrier: TestChannel;
let business: Awaited<ReturnType<typeof startBusinessSystem>>;
/** The business system keeps each caller waiting until this, also one that has taken a look-up over. */
let opened: Promise<void>;

beforeAll(async () => {
  site = await startSite();
  ({ scenario } = site);
  carrier = await scenario.addChannel();
  business = await startBusinessSystem((_, response) => void opened.then(() => response.end('{"text": "Paid"}')));
  const rule = { action: 'forward', words: ['ASK'], public: true, url: business.url, deadline: '5m' };
  await site.call('PUT', '/v1/keywords/ask', rule);
});
afterAll(async () => {
  business?.stop();
  await scenario?.stop();
});

const inAnHour = () => new Date(Date.now() + HOUR_MS).toISOString();
const untilNoBacklog = () =>
  until('every workflow to start', async () => (await site.call('GET', '/v1/system')).workflowBacklog === 0);

/** One of each thing that has a workflow, each where only its workflow can move it on. */
async function begin(tag: string) {
  const category = await scenario.addCategory({ receiptTimeout: '1h' });
  const patient = await scenario.addCategory();
  const silent = await scenario.send({ category, script: [{ delivery: 'none' }] });
  const later = await scenario.send({ category: patient, sendAt: inAnHour() });
  const campaign = await draft(scenario, { category: patient, sendAt: inAnHour() }, 20);
  await campaign.post('start');
  await Promise.all([site.define(tag, [{ call: 'work' }, { call: 'work' }]), site.close(tag)]);
  const run = await site.start(tag);
  await site.untilAtWork(tag);

  // The gateway that is answering it dies.
  const asker = scenario.number();
  let openBusiness: () => void;
  opened = new Promise((resolve) => (openBusiness = resolve));
  carrier.sendInbound({ from: asker, to: '95598', text: 'ASK' });
  await until('the look-up', () => business.callsFrom(asker).length > 0);
  await scenario.untilStatus(silent.id, 'sent');
  await Promise.all([untilNoBacklog(), campaign.workflow()]);
  const inbound = `inbound-${business.callsFrom(asker)[0].body.id}`;
  const lasting = [`message-${silent.id}`, `message-${later.id}`, `campaign-${campaign.id}`, `run-${run}`];
  return {
    lasting: [...lasting, channelWorkflowId(carrier.name)],
    inbound,
    async expectEachDoneOnce() {
      openBusiness();
      // The workflow has to hear of the shorter timeout, or it would sleep for an hour.
      await scenario.addCategory({ name: category, receiptTimeout: '1s' });
      await campaign.post('schedule', { sendAt: null });
      await site.open(tag);
      await Promise.all([site.untilRun(run, 'succeeded'), campaign.until({ status: 'completed' })]);
      expect((await scenario.untilStatus(silent.id, 'delivered')).attempts).toHaveLength(2);
      expect(await until('the reply', () => carrier.handset(asker)[0])).toBe('Paid');
      expect(await site.done(tag)).toHaveLength(2);
      const submits = [asker, silent.to, later.to, ...campaign.numbers].map((to) => carrier.submitsTo(to).length);
      expect(submits).toEqual([1, 2, 0, ...campaign.numbers.map(() => 1)]);
      await handle(`message-${later.id}`).signal('cancel');
      await scenario.untilStatus(later.id, 'canceled');
    },
  };
}

const handle = (id: string) => scenario.platform.temporal().workflow.getHandle(id);
const untilStarted = (id: string) => until(`the workflow ${id}`, () => handle(id).describe());
const untilRunning = (id: string) =>
  until(`${id} to run again`, async () => (await handle(id).describe()).status.name === 'RUNNING');

test('every kind of workflow that is terminated is started again, and nothing is done twice', async () => {
  const { lasting, inbound, expectEachDoneOnce } = await begin('terminated');
  for (const id of [...lasting, inbound]) await untilStarted(id).then(() => handle(id).terminate());
  await scenario.platform.kill('gateway');
  await Promise.all(lasting.map(untilRunning));
  await expectEachDoneOnce();
});

test("when Temporal's store is lost, every workflow and Schedule comes back, and nothing is done twice", async () => {
  const { lasting, expectEachDoneOnce } = await begin('lost');
  await site.define('yearly', [{ call: 'work' }], { schedule: { cron: '0 0 1 1 *', dataDate: 'today' } });
  await until('the Schedule', async () => (await scenario.sql('SELECT FROM pipeline_schedules')).length > 0);
  // As if the last New Year had come while the store was gone.
  await scenario.sql(`UPDATE pipeline_schedules SET next_at = next_at - interval '1 year'`);

  const ending = await scenario.send({ category: 'bill', sendAt: inAnHour() });
  await scenario.untilRelayed(ending.id);

  const { connection, workflowService, options, schedule } = scenario.platform.temporal();
  const { namespace } = options;
  await (connection as Connection).operatorService.deleteNamespace({ namespace });
  // Polls of the deleted namespace would stay open for a minute, so both start again once the server's cache has lost it.
  // The chaos run loses a store under live ones.
  await until('the server to forget it', () =>
    handle(lasting[0])
      .describe()
      .then(
        () => false,
        (error) => error instanceof NamespaceNotFoundError,
      ),
  );
  await Promise.all([scenario.platform.kill('gateway'), scenario.platform.kill('worker')]);
  // It ends before the sweep can find it.
  await site.call('POST', `/v1/messages/${ending.id}/cancel`);
  await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: { seconds: 86_400 } });

  await Promise.all(lasting.map(untilRunning));
  for (const id of [NUMBER_REVIEW, pipelineScheduleId('yearly')])
    await until(id, () => schedule.getHandle(id).describe());
  await expectEachDoneOnce();
  expect(await (await scenario.workflow(ending.id)).result()).toMatchObject({ status: 'canceled' });
  await until('the time that was missed', async () => (await site.runs('yearly')).length > 0);
  expect(await site.runs('yearly')).toMatchObject([{ trigger: 'schedule' }]);
});

test('a gateway with the wrong secret raises an alert, and leaves the channels to a sound one', async () => {
  const { platform } = scenario;
  const stranger = await platform.startRole('gateway', { POSTRIDER_SECRET: 'not the secret of this platform' });
  expect((await site.untilAlert('wrong_secret', carrier.name)).detail).toContain(`:${stranger.pid}:`);

  // With the sound one frozen, the channel can only be offered to the other.
  await platform.kill('gateway', 'SIGSTOP');
  await until('it to turn the channel down', async () => {
    const { raw } = await handle(channelWorkflowId(carrier.name)).describe();
    return raw.pendingActivities![0].lastFailure!.message!.includes('POSTRIDER_SECRET');
  }).finally(() => platform.kill('gateway', 'SIGCONT'));
  const { id } = await scenario.send({ category: await scenario.addCategory() });
  await scenario.untilStatus(id, 'delivered');
  expect((await site.call('GET', `/v1/channels/${carrier.name}`)).gateway).toContain(`:${platform.pid('gateway')}:`);
});
