// docs/faults.md says how to make the long run.
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Faults } from '../../core/carriers/simulator/simulator';
import { PROTOCOLS } from '../../core/domain/channel';
import { DAY_MS, MINUTE_MS } from '../../core/domain/duration';
import { draft } from '../campaigns/helpers';
import { freeAddress } from '../support/free-port';
import { until } from '../support/until';
import { Cluster, ROLES } from './cluster';
import { expectAllEnded, expectTheTruth, expectUrgentFirst, expectWorkflows, WINDOW } from './promises';
import { MINUTES, say, SEED } from './run';
import { describeRound, inflict, receiptsBehindCuts, scheduleOf, TIMEOUT_MS, type Stage } from './schedule';
import { Traffic } from './traffic';

/** Every fault but receipts that are lost, or later than the timeout, after which a second copy is the rule. */
const FAULTS: Faults = {
  errors: 0.02,
  errorThenDelivery: 0.02,
  lostResponses: 0.02,
  throttles: 0.003,
  failedDeliveries: 0.03,
  deadNumbers: ['77'],
  earlyReceipts: 0.1,
  lateReceipts: 0.05,
  lateReceiptMs: TIMEOUT_MS / 4,
  repeatedReceipts: 0.1,
  latencyMs: 5,
  droppedLinks: 0.002,
  silentLinks: 0.002,
  idSpelling: 'hex_to_dec',
};

/** Slow enough for a queue to form. */
const LINK = { window: WINDOW, ratePerSecond: 40, keepAlive: '500ms' };
/** Only where responses get lost. The carriers live in this process, which can stall for as long as it spawns a role. */
const IMPATIENT = { responseTimeout: '700ms' };
const FLOW_MS = 3000;

let cluster: Cluster;
let stage: Stage;
let traffic: Traffic;

beforeAll(async () => {
  cluster = await Cluster.start(MINUTES > 0);
  const { scenario } = cluster;
  const protocol = PROTOCOLS[SEED % PROTOCOLS.length];
  const listen = protocol === 'sgip' ? await freeAddress() : undefined;
  const carriers = await Promise.all([
    scenario.addChannel({ name: 'first', ...LINK }, { seed: SEED }),
    scenario.addChannel({ name: 'second', ...LINK, protocol, listen }, { seed: -SEED, protocol, callBack: listen }),
  ]);
  await scenario.platform.call('PUT', '/v1/receipt-codes/smpp', { codes: { '001': 'vacant' }, protocols: ['smpp'] });
  stage = { cluster, carriers, lostAt: 0, flow: (ms) => traffic.flow(ms) };
  await cluster.double();
});
afterAll(async () => {
  if (cluster && process.env.FAULT_SEED) {
    const file = path.join(os.tmpdir(), `postrider-chaos-${SEED}.log`);
    writeFileSync(file, cluster.scenario.platform.log());
    say(`The platform's log is in ${file}`);
  }
  await cluster?.stop();
});

/** As in the defaults, the resend period equals the timeout. */
async function startTraffic(receiptTimeout: string) {
  const add = (priority: string) =>
    cluster.scenario.addCategory({ priority, receiptTimeout, resend: { every: receiptTimeout } });
  return new Traffic(cluster, { bulk: await add('low'), urgent: await add('high') });
}

test('a rolling restart of two of each role loses no request, repeats nothing and leaves nothing unknown', async () => {
  const { scenario } = cluster;
  // No resend could hide a fault, and the carriers are slow enough to have submits unanswered at any moment.
  traffic = await startTraffic('1h');
  for (const carrier of stage.carriers) carrier.setFaults({ latencyMs: 100, receiptDelayMs: 100 });
  const holders = async () => (await scenario.sql('SELECT gateway FROM channel_states')).map(({ gateway }) => gateway);
  const firstHolders = await holders();

  for (const copy of [1, 0]) {
    const startedAt = scenario.platform.log().length;
    const roll = async () => {
      await until('the wire to be busy', () =>
        stage.carriers.every(({ counters }) => counters.receipts < counters.submits),
      );
      await Promise.all(ROLES.map((role) => cluster.restart(role, copy, 'SIGTERM')));
      await until('the API to be back', () => fetch(`${cluster.urls[copy]}/readyz`).then(({ ok }) => ok));
    };
    let isRolling = true;
    const keepAsking = async () => {
      while (isRolling) await traffic.look().then(() => sleep(20));
    };
    await Promise.all([traffic.flow(FLOW_MS), keepAsking(), roll().finally(() => (isRolling = false))]);
    expect(scenario.platform.log().slice(startedAt)).not.toMatch(/crashed|exit code [^0]|killed by/);
  }

  expect(traffic.failures).toEqual([]);
  const rows = await expectAllEnded(stage, traffic);
  expectTheTruth(stage, traffic.notices, rows);
  const isClean = ({ status, progress: { attempts } }) =>
    status === 'delivered' && attempts.length === 1 && attempts[0].parts.every(({ state }) => state === 'accepted');
  expect([...rows.values()].filter((row) => !isClean(row))).toEqual([]);
  // The messages can all end on one channel, before Temporal has moved the other.
  await until('both channels to move', async () => (await holders()).every((one) => !firstHolders.includes(one)));
});

test(
  `the five promises hold through the faults of seed ${SEED}`,
  async () => {
    const { scenario } = cluster;
    const { platform } = scenario;
    const isDouble = MINUTES > 0 && SEED % 2 === 0;
    for (const { name, settings } of stage.carriers)
      await platform.call('PUT', `/v1/channels/${name}`, { ...settings, ...IMPATIENT });
    if (!isDouble) await cluster.halve();
    const schedule = scheduleOf(SEED, MINUTES, cluster.hasOwnDisk);
    say(
      `Chaos with FAULT_SEED=${SEED}: smpp and ${stage.carriers[1].settings.protocol}, ${isDouble ? 2 : 1} of each role`,
    );
    schedule.forEach((round, index) => say(`  ${index + 1}. ${describeRound(round)}`));

    const { temporal, databaseUrl } = platform.running();
    traffic = await startTraffic(`${TIMEOUT_MS}ms`);
    for (const carrier of stage.carriers) carrier.setFaults(FAULTS);
    const tomorrow = { category: await scenario.addCategory(), sendAt: new Date(Date.now() + DAY_MS).toISOString() };
    const [message, campaign] = await Promise.all([scenario.send(tomorrow), draft(scenario, tomorrow, 1)]);
    await campaign.post('start');
    await Promise.all([scenario.workflow(message.id), campaign.workflow()]);

    for (const [index, round] of schedule.entries()) {
      const startedAt = Date.now();
      await Promise.all([traffic.flow(FLOW_MS), ...round.map((fault) => inflict(stage, fault))]);
      const mendedAt = Date.now();
      const { to } = await traffic.single(true);
      await until(
        `sending to go on after round ${index + 1}`,
        () => stage.carriers.some((one) => one.submitsTo(to)[0]),
        120_000,
      );
      if (process.env.FAULT_SEED)
        say(
          `Round ${index + 1} took ${mendedAt - startedAt} ms, and sending went on ${Date.now() - mendedAt} ms later`,
        );
    }
    // A backlog for an urgent one to overtake, whatever the faults have left.
    await traffic.batch(20 * WINDOW);
    await traffic.single(true);

    const endingAt = Date.now();
    const rows = await expectAllEnded(stage, traffic);
    const endedMs = Date.now() - endingAt;
    expectTheTruth(stage, traffic.notices, rows);
    const overtook = expectUrgentFirst(stage, traffic.notices, rows);
    const workflows = await expectWorkflows(stage, traffic, rows);
    for (const workflow of [await scenario.workflow(message.id), await campaign.workflow()])
      await workflow.signal('cancel');
    await Promise.all([scenario.untilStatus(message.id, 'canceled'), campaign.until({ status: 'canceled' })]);
    expect(platform.running()).toMatchObject({ temporal, databaseUrl });
    expect(traffic.failures.filter((failure) => /: (?!503)\d{3} /.test(failure))).toEqual([]);

    // The run must have had something to prove.
    const resent = [...rows.values()].filter(({ progress }) => progress.attempts.length > 1).length;
    say(
      JSON.stringify({
        messages: rows.size,
        resent,
        overtook,
        workflows,
        receiptsBehindCuts,
        endedMs,
        checkedMs: Date.now() - endingAt - endedMs,
      }),
    );
    expect(Math.min(resent, overtook, workflows)).toBeGreaterThan(0);
    if (!MINUTES) expect(Math.max(...receiptsBehindCuts)).toBeGreaterThan(0);
  },
  (10 + 5 * MINUTES) * MINUTE_MS,
);
