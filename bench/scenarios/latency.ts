import type { SendBill } from '../bills';
import { startCarrier, type Carrier } from '../carrier';
import { startKannel, whyNoKannel } from '../kannel';
import { trickle } from '../load';
import { startPostrider } from '../postrider';
import type { Run } from '../run';
import type { Scenario } from '../scenario';
import { latencyFigures } from '../statistics';

const PER_SECOND = 15;
/** Not counted: the first requests open connections and prepare statements. */
const WARM_UP = 75;

async function timeTrickle(run: Run, carrier: Carrier, send: SendBill): Promise<number[]> {
  const count = WARM_UP + run.count;
  const latencies = await trickle(run, carrier, send, { first: 0, count, perSecond: PER_SECOND });
  carrier.checkOnceEach(count);
  return latencies.slice(WARM_UP);
}

async function timeKannel(run: Run): Promise<number[]> {
  const carrier = await startCarrier(run);
  return timeTrickle(run, carrier, await startKannel(run, carrier));
}

export const latency: Scenario = {
  name: 'latency',
  summary: `messages at ${PER_SECOND} a second with every workflow live, after ${WARM_UP} to warm up`,
  defaultCount: 900,
  async measure(run) {
    const carrier = await startCarrier(run);
    const postrider = await startPostrider(run);
    await postrider.addCategory('bench', 'medium');
    await postrider.addChannel('main', carrier);

    const send = postrider.sender('bench');
    let backlog = 0;
    const ours = await timeTrickle(run, carrier, async (serial) => {
      await send(serial);
      if (serial >= WARM_UP && serial % PER_SECOND === 0) {
        backlog = Math.max(await postrider.workflowBacklog(), backlog);
      }
    });
    await run.clear();

    const absence = whyNoKannel(run);
    const figures = latencyFigures(ours, { under: 25 }, absence ? undefined : await timeKannel(run));
    return [
      ...figures.map((figure, index) => (index === 0 ? { ...figure, note: absence } : figure)),
      // Within a second's messages, workflows are keeping up with the wire.
      { name: 'largest workflow backlog', value: backlog, unit: '', target: { atMost: PER_SECOND } },
    ];
  },
};
