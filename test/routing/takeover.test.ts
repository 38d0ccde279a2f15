import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { expectOnceEach, submitsOf, untilSending } from './helpers';

const TAKEOVER_MS = 15_000;
const WINDOW = 8;

let scenario: Scenario;
let channels: TestChannel[];
let secondPid: number;

beforeAll(async () => {
  scenario = await startScenario();
  // A carrier each, or the first channel to be taken over would send the other's queue.
  const add = (carrier: string) =>
    scenario.addChannel({ carriers: [carrier], ratePerSecond: 50, window: WINDOW }, { faults: { latencyMs: 40 } });
  channels = await Promise.all([add('mobile'), add('unicom')]);
  secondPid = (await scenario.platform.startRole('gateway')).pid;
});
afterAll(() => scenario.stop());

async function startTraffic() {
  const category = await scenario.addCategory({ priority: 'low' });
  const sent = await scenario.sendMany(200, (index) => ({
    category,
    to: scenario.number().replace('+86139', index % 2 ? '+86139' : '+86130'),
  }));
  await Promise.all(channels.map((channel) => untilSending(channel)));
  return { category, sent };
}

/** Resolves when this gateway holds every channel and has sent on each. */
async function untilTakenBy(pid: number | undefined) {
  const bindsBefore = channels.map(({ counters }) => counters.binds);
  const submitsBefore = channels.map(({ counters }) => counters.submits);
  const isTaken = async ({ name, counters }: TestChannel, index: number) => {
    if (counters.binds === bindsBefore[index]) submitsBefore[index] = counters.submits;
    const { gateway } = await scenario.platform.call('GET', `/v1/channels/${name}`);
    return gateway.includes(`:${pid}:`) && counters.submits > submitsBefore[index];
  };
  await until('the takeover', async () => (await Promise.all(channels.map(isTaken))).every(Boolean), TAKEOVER_MS);
}

// The second test kills the gateway that the first has left holding the channels.
test("a frozen gateway's channels go to another, and it sends nothing twice when it wakes", async () => {
  const { category, sent } = await startTraffic();
  await scenario.platform.kill('gateway', 'SIGSTOP');
  try {
    await untilTakenBy(secondPid);
  } finally {
    await scenario.platform.kill('gateway', 'SIGCONT');
  }
  await until('the old links to close', () => channels.every(({ counters }) => counters.links === 1));
  await scenario.untilCounts({ delivered: sent.length }, category);
  await expectOnceEach(channels, sent);
});

test("a killed gateway's channels go to another, and nothing is sent twice", async () => {
  const { category, sent } = await startTraffic();
  process.kill(secondPid, 'SIGKILL');
  await untilTakenBy(scenario.platform.pid('gateway'));
  await until('the queue to empty', async () => !(await scenario.counts(category)).queued);

  // What it had claimed but not written is unknown, and stays `sent` until the receipt timeout.
  const counts = await until('every submit to have its receipt', async () => {
    const found = await scenario.counts(category);
    const written = submitsOf(channels, sent).filter(Boolean).length;
    return found.delivered === written && written >= sent.length - channels.length * 2 * WINDOW && found;
  });
  expect(counts.delivered + (counts.sent ?? 0)).toBe(sent.length);
  expect(Math.max(...submitsOf(channels, sent))).toBe(1);
});
