import { startCarrier } from '../carrier';
import { trickle } from '../load';
import { startPostrider } from '../postrider';
import type { Scenario } from '../scenario';
import { latencyFigures, rateOf } from '../statistics';

const CHANNEL = { ratePerSecond: 200, window: 16 };
const URGENT = { count: 300, perSecond: 15 };
/** More than the channel sends while the urgent ones are timed, so that the whole count is ahead of the last. */
const SPARE = CHANNEL.ratePerSecond * (URGENT.count / URGENT.perSecond + 10);

export const overtake: Scenario = {
  name: 'overtake',
  summary: `low-priority messages draining at ${CHANNEL.ratePerSecond} a second, and ${URGENT.count} urgent ones behind them`,
  defaultCount: 1_000_000,
  async measure(run) {
    const carrier = await startCarrier(run);
    const postrider = await startPostrider(run);
    await postrider.addCategory('bulk', 'low');
    await postrider.addCategory('urgent', 'high');
    await postrider.addChannel('main', carrier, CHANNEL);
    const bulk = run.count + SPARE;
    await postrider.releaseAtOnce('bulk', bulk);
    await run.reach('submits', CHANNEL.ratePerSecond, () => carrier.counters.submits);

    const latencies = await trickle(run, carrier, postrider.sender('urgent'), { first: bulk, ...URGENT });
    carrier.checkOnceEach(URGENT.count);
    const waiting = await postrider.countOf('queued');
    return [
      ...latencyFigures(latencies, { atMost: 100 }),
      { name: 'still waiting at the end', value: waiting, unit: '', target: { atLeast: run.count } },
      { name: 'rate of the channel', value: rateOf([...carrier.arrivals.values()]), unit: '/s' },
      ...postrider.peakMemory(),
    ];
  },
};
