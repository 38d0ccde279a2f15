import { startCarrier } from '../carrier';
import { startPostrider } from '../postrider';
import type { Figure, Scenario } from '../scenario';
import { perSecond, rateOf } from '../statistics';

const LATENCY_MS = 20;
const WINDOWS = [16, 64];

export const window: Scenario = {
  name: 'window',
  summary: `messages on one link to a carrier that answers after ${LATENCY_MS} ms, at each size of window`,
  defaultCount: 20_000,
  async measure(run) {
    const figures: Figure[] = [];
    for (const size of WINDOWS) {
      const carrier = await startCarrier(run, { latencyMs: LATENCY_MS });
      const postrider = await startPostrider(run);
      await postrider.addCategory('bench', 'medium');
      await postrider.addChannel('main', carrier, { window: size });
      await postrider.releaseAtOnce('bench', run.count);
      await run.reach('submits', run.count, () => carrier.counters.submits, 100);
      carrier.checkOnceEach(run.count);

      const [rate, allowed] = [rateOf([...carrier.arrivals.values()]), perSecond(size, LATENCY_MS)];
      figures.push({
        name: `share of a window of ${size}`,
        value: (100 * rate) / allowed,
        unit: '%',
        target: { atLeast: 90 },
        note: `${Math.round(rate)} of ${allowed} a second`,
      });
      await run.clear();
    }
    return figures;
  },
};
