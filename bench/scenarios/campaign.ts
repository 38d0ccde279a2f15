import { Readable } from 'node:stream';
import type { CampaignView, ListView } from '../../api/campaign-view';
import { billOf, type SendBill } from '../bills';
import { startCarrier, type Carrier } from '../carrier';
import { whyNoKannel } from '../kannel';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Scenario } from '../scenario';
import { percentile, perSecond } from '../statistics';
import { BILLS, receiptFigures, timeBills, timeKannel } from '../throughput';

export const TEXT = '【供电公司】户号${户号}上月用电${电量}度，应缴${金额}元，请按时缴纳。';
const CHUNK_ROWS = 1000;
const SINGLES = { perSecond: 20, first: 90_000_000, warmUp: 20 };
/** The second campaign, which is canceled at full speed, with more rows left than can be waiting. */
const CANCELED = { first: 50_000_000, rows: 100_000, after: 10_000, silentMs: 2000 };
/** Kannel's rate does not rise with the count, and its disk store would take long over a million. */
const KANNEL_MOST = 100_000;

export function* fileOf(first: number, count: number): Generator<Buffer> {
  yield Buffer.from('户号,姓名,手机号,电量,金额\n');
  for (let done = 0; done < count; done += CHUNK_ROWS) {
    const lines = Array.from({ length: Math.min(CHUNK_ROWS, count - done) }, (_, place) => {
      const serial = first + done + place;
      const units = 80 + (serial % 523);
      return `${5_100_000_000 + serial},用户${serial},${billOf(serial).to},${units},${(units * 0.55).toFixed(2)}\n`;
    });
    yield Buffer.from(lines.join(''));
  }
}

/** Gives the draft's address. */
export async function load({ api }: Postrider, first: number, count: number): Promise<string> {
  const { id } = await api.call<CampaignView>('POST', '/v1/campaigns', { name: 'Bills', category: BILLS, text: TEXT });
  const route = `/v1/campaigns/${id}`;
  const { accepted } = await api.upload<ListView>(`${route}/recipients`, Readable.from(fileOf(first, count)));
  if (accepted !== count) throw new Error(`${accepted} rows were accepted, of ${count}`);
  return route;
}

/** Sends by the clock for as long as some work lasts, and gives the ms that each reply took. */
async function timeRepliesDuring(run: Run, work: Promise<unknown>, send: SendBill): Promise<number[]> {
  let isOver = false;
  void Promise.allSettled([work]).then(() => (isOver = true));
  const replies: Promise<number>[] = [];
  while (!isOver) {
    const at = performance.now();
    const reply = send(SINGLES.first + SINGLES.warmUp + replies.length).then(() => performance.now() - at);
    reply.catch(() => undefined);
    replies.push(reply);
    await run.sleep(1000 / SINGLES.perSecond);
  }
  return Promise.all(replies);
}

/** The ms from asking to cancel until the last submit. */
async function timeCancel(run: Run, postrider: Postrider, carrier: Carrier): Promise<number> {
  const route = await load(postrider, CANCELED.first, CANCELED.rows);
  const before = carrier.counters.submits;
  await postrider.api.call('POST', `${route}/start`);
  await run.reach('submits', CANCELED.after, () => carrier.counters.submits - before);
  const askedAt = performance.now();
  await postrider.api.call('POST', `${route}/cancel`);
  let last = { submits: -1, at: askedAt };
  while (performance.now() - last.at < CANCELED.silentMs) {
    if (carrier.counters.submits !== last.submits) last = { submits: carrier.counters.submits, at: performance.now() };
    await run.sleep(5);
  }
  if (last.submits - before >= CANCELED.rows) throw new Error('the canceled campaign was sent in full');
  return last.at - askedAt;
}

export const campaign: Scenario = {
  name: 'campaign',
  summary: 'rows of CSV, imported beside single sends and then sent with receipts; then a campaign is canceled',
  defaultCount: 1_000_000,
  async measure(run) {
    const postrider = await startPostrider(run);
    await postrider.addCategory(BILLS, 'medium');
    await postrider.addCategory('single', 'high');
    // The single sends have a carrier to themselves, so that the campaign's counts only its own.
    await postrider.addChannel('singles', await startCarrier(run));
    const send = postrider.sender('single');
    for (let index = 0; index < SINGLES.warmUp; index++) await send(SINGLES.first + index);

    const start = performance.now();
    const importing = load(postrider, 0, run.count).then((route) => ({ route, ms: performance.now() - start }));
    const replies = await timeRepliesDuring(run, importing, send);
    const { route, ms } = await importing;
    await run.reach('single sends', SINGLES.warmUp + replies.length, () => postrider.countOf('delivered'), 200);
    await postrider.api.call('POST', '/v1/channels/singles/pause');

    const carrier = await startCarrier(run);
    await postrider.addChannel('main', carrier);
    const ours = await timeBills(run, carrier, () => postrider.api.call('POST', `${route}/start`));
    const isComplete = async (): Promise<number> =>
      Number((await postrider.api.call<CampaignView>('GET', route)).status === 'completed');
    await run.reach('the completed campaign', 1, isComplete, 200);
    const cancelMs = await timeCancel(run, postrider, carrier);
    const memory = postrider.peakMemory();
    carrier.checkOnceEach(run.count);
    await run.clear();

    const absence = whyNoKannel(run);
    const kannel = absence ? undefined : await timeKannel(run, Math.min(run.count, KANNEL_MOST));
    return [
      { name: 'import', value: perSecond(run.count, ms), unit: '/s', target: { atLeast: 30_000 } },
      {
        name: 'single sends meanwhile, p99',
        value: percentile(replies, 99),
        unit: 'ms',
        target: { under: 250 },
        note: `to the reply, of ${replies.length}`,
      },
      ...receiptFigures(
        ours,
        kannel,
        3,
        absence ?? `Kannel sent ${Math.min(run.count, KANNEL_MOST).toLocaleString('en')}`,
      ),
      { name: 'cancel to a silent wire', value: cancelMs, unit: 'ms', target: { under: 1000 } },
      ...memory,
    ];
  },
};
