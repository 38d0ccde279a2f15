import { LOOPBACK, reserveFreePort } from '../../cli/processes/ports';
import { PROTOCOLS, type ProtocolName } from '../../core/domain/channel';
import { startCarrier } from '../carrier';
import { startPostrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';
import { BILLS, timeBills } from '../throughput';

/** Each protocol gets a fresh platform, so that none inherits another's tables or its backlog of workflows. */
async function rateIn(run: Run, protocol: ProtocolName): Promise<number> {
  const listen = protocol === 'sgip' ? { host: LOOPBACK, port: await reserveFreePort() } : undefined;
  const carrier = await startCarrier(run, {}, { protocol, callBack: listen });
  const postrider = await startPostrider(run);
  await postrider.addCategory(BILLS, 'medium');
  await postrider.addChannel('main', carrier, { protocol, listen });
  const { receipts } = await timeBills(run, carrier, () => postrider.sendBatches(BILLS, run.count));
  await run.reach('delivered messages', run.count, () => postrider.countOf('delivered'), 200);
  await run.clear();
  return receipts;
}

export const protocols: Scenario = {
  name: 'protocols',
  summary: 'bills with receipts, 1,000 a request, in each protocol',
  defaultCount: 100_000,
  async measure(run) {
    const smpp = await rateIn(run, 'smpp');
    const figures: Figure[] = [{ name: 'smpp, to recorded receipt', value: smpp, unit: '/s' }];
    for (const protocol of PROTOCOLS.filter((name) => name !== 'smpp')) {
      const rate = await rateIn(run, protocol);
      figures.push({
        name: `${protocol}, as a share of that`,
        value: (100 * rate) / smpp,
        unit: '%',
        target: { atLeast: 90 },
        note: `${Math.round(rate)} a second`,
      });
    }
    return figures;
  },
};
