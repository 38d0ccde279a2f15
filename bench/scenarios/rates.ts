import { startCarrier, type Carrier } from '../carrier';
import { startPostrider } from '../postrider';
import type { Figure, Scenario } from '../scenario';
import { busiestSecond, rateOf } from '../statistics';

const CHANNELS = 6;
const LIMIT = 50;

export const rates: Scenario = {
  name: 'rates',
  summary: `messages over ${CHANNELS} channels, each limited to ${LIMIT} a second`,
  defaultCount: 9000,
  async measure(run) {
    const carriers: Carrier[] = [];
    while (carriers.length < CHANNELS) carriers.push(await startCarrier(run));
    const postrider = await startPostrider(run);
    await postrider.addCategory('bench', 'low');
    for (const [index, carrier] of carriers.entries()) {
      await postrider.addChannel(`line-${index + 1}`, carrier, { ratePerSecond: LIMIT, window: 16 });
    }

    await postrider.releaseAtOnce('bench', run.count);
    const submits = (): number => carriers.reduce((sum, { counters }) => sum + counters.submits, 0);
    await run.reach('submits', run.count, submits, 100);
    const numbers = new Set(carriers.flatMap(({ arrivals }) => [...arrivals.keys()])).size;
    if (numbers !== submits()) throw new Error(`${submits()} submits went to ${numbers} numbers`);

    return carriers.flatMap(({ arrivals }, index): Figure[] => {
      const times = [...arrivals.values()];
      const name = `line-${index + 1}`;
      return [
        { name: `${name}, share of limit`, value: (100 * rateOf(times)) / LIMIT, unit: '%', target: { atLeast: 98 } },
        { name: `${name}, most in a second`, value: busiestSecond(times), unit: '', target: { atMost: LIMIT } },
      ];
    });
  },
};
