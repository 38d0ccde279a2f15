import { Readable } from 'node:stream';
import { startSimulator } from '../../core/carriers/simulator/simulator';
import { decodeText } from '../../core/domain/text';
import { billOf, serialOf } from '../bills';
import { RECEIPT_DELAY_MS, SENDER } from '../carrier';
import { startPostrider, type Postrider } from '../postrider';
import type { Scenario } from '../scenario';
import { perSecond, percentile } from '../statistics';
import { BILLS } from '../throughput';
import { load } from './campaign';

const PER_SECOND = 5;
/** Each customer asks once. There are enough for a campaign that runs at this rate or faster. */
const SLOWEST_RATE = 200;
const ANSWER = 'Owing';

const accountOf = (serial: number): string => String(5_100_000_000 + serial);

/** The source is the platform's own server, so the query competes with the campaign for it. */
async function addQuery({ api, running }: Postrider, first: number, askers: number): Promise<void> {
  await api.call('PUT', '/v1/sources/billing', { url: running.databaseUrl });
  await api.call('PUT', '/v1/keywords/charges', {
    words: ['DF'],
    action: 'query',
    source: 'billing',
    sql: 'SELECT id AS yuan FROM subscriptions WHERE account = ${account}',
    text: `${ANSWER} \${yuan} yuan on \${account}`,
  });
  const rows = Array.from(
    { length: askers },
    (_, place) => `${billOf(first + place).to},${accountOf(first + place)}\n`,
  );
  await api.upload('/v1/subscriptions/import?category=bill', Readable.from(['phone,account\n', ...rows]), 'POST');
}

export const keyword: Scenario = {
  name: 'keyword',
  summary: `a campaign at full speed, and ${PER_SECOND} customers a second asking a data source for their bill`,
  defaultCount: 1_000_000,
  async measure(run) {
    const askedAt = new Map<number, number>();
    const latencies: number[] = [];
    let [bills, wrong] = [0, 0];
    const carrier = await startSimulator({
      faults: { receiptDelayMs: RECEIPT_DELAY_MS },
      keepLog: false,
      onEvent(event) {
        if (event.type !== 'submit') return;
        const { to, at, data, encoding } = event.submit;
        const asked = askedAt.get(serialOf(to));
        if (asked === undefined) return void bills++;
        latencies.push(at - performance.timeOrigin - asked);
        if (!decodeText(data, encoding).startsWith(ANSWER)) wrong++;
      },
    });
    run.defer(() => carrier.stop());
    const postrider = await startPostrider(run);
    await postrider.addChannel('main', carrier);
    const askers = Math.ceil(run.count / SLOWEST_RATE) * PER_SECOND;
    await addQuery(postrider, run.count, askers);
    // Subscribed, so that every bill is checked against the opt-outs.
    await postrider.api.call('PUT', `/v1/categories/${BILLS}`, { priority: 'medium', kind: 'subscribed' });
    await postrider.api.call('POST', `${await load(postrider, 0, run.count)}/start`);
    await run.reach('the first bill', 1, () => bills);

    const startedAt = performance.now();
    const asking = setInterval(() => {
      const serial = run.count + askedAt.size;
      if (askedAt.size === askers) return;
      askedAt.set(serial, performance.now());
      carrier.sendInbound({ from: billOf(serial).to, to: SENDER, text: `DF ${accountOf(serial)}` });
    }, 1000 / PER_SECOND);
    await run.reach('bills', run.count, () => bills).finally(() => clearInterval(asking));
    const rate = perSecond(run.count, performance.now() - startedAt);
    await run.reach('answers', askedAt.size, () => latencies.length);
    if (wrong > 0 || latencies.length !== askedAt.size || bills !== run.count) {
      throw new Error(
        `${askedAt.size} questions got ${latencies.length} replies, ${wrong} of them no answer, among ${bills} bills`,
      );
    }
    return [
      { name: 'question to answer on the wire, p50', value: percentile(latencies, 50), unit: 'ms' },
      {
        name: 'question to answer on the wire, p99',
        value: percentile(latencies, 99),
        unit: 'ms',
        target: { atMost: 1000 },
      },
      { name: 'question to answer on the wire, slowest', value: percentile(latencies, 100), unit: 'ms' },
      { name: 'questions', value: askedAt.size, unit: '' },
      { name: 'rate of the campaign', value: rate, unit: '/s' },
      ...postrider.peakMemory(),
    ];
  },
};
