import { billOf } from '../bills';
import { RECEIPT_DELAY_MS, startCarrier } from '../carrier';
import { flood } from '../load';
import { startPostrider } from '../postrider';
import type { Scenario } from '../scenario';
import { perSecond } from '../statistics';
import { BILLS } from '../throughput';

const CHANNELS = ['one', 'two', 'three'];
const FAULTS = { failedDeliveries: 0.05, lateReceipts: 0.02, lateReceiptMs: 3000 };
const SIZE = 500;
/** Every fifth text takes two parts. */
const LONG = {
  every: 5,
  note: '您可通过网上营业厅、银行代扣或到附近的营业网点缴费，逾期将按规定收取违约金，如有疑问请致电服务热线。',
};

function messageOf(serial: number): object {
  const { to, text, reference } = billOf(serial);
  const note = serial % LONG.every === 0 ? LONG.note : '谢谢。';
  return { to, reference, account: String(serial), category: BILLS, template: BILLS, params: { text, note } };
}

export const mixed: Scenario = {
  name: 'mixed',
  summary: `bills from a template over ${CHANNELS.length} channels: a fifth long, 5% failed parts, 2% late receipts`,
  defaultCount: 100_000,
  async measure(run) {
    const carrier = await startCarrier(run, FAULTS);
    const postrider = await startPostrider(run);
    await postrider.addCategory(BILLS, 'medium');
    await postrider.api.call('PUT', `/v1/templates/${BILLS}`, { text: '${text}${note}' });
    await postrider.api.call('POST', `/v1/templates/${BILLS}/approve`);
    for (const name of CHANNELS) await postrider.addChannel(name, carrier);

    const start = performance.now();
    const send = (index: number): Promise<void> => {
      const length = Math.min(SIZE, run.count - index * SIZE);
      const messages = Array.from({ length }, (_, place) => messageOf(index * SIZE + place));
      return postrider.post('/v1/messages/batch', { messages });
    };
    await flood(run, Math.ceil(run.count / SIZE), send, 4);
    const intakeMs = performance.now() - start;
    const parts = run.count + Math.ceil(run.count / LONG.every);
    await run.reach('acknowledged receipts', parts, () => carrier.counters.receiptsAcknowledged);
    const ms = performance.now() - start - RECEIPT_DELAY_MS - FAULTS.lateReceiptMs;

    // A failed attempt's resend is hours away.
    const settled = async (): Promise<number> =>
      (await postrider.countOf('delivered')) + (await postrider.countOf('scheduled'));
    await run.reach('messages with an outcome', run.count, settled, 200);
    if (carrier.counters.submits !== parts) throw new Error(`${carrier.counters.submits} submits for ${parts} parts`);
    return [
      { name: 'intake', value: perSecond(run.count, intakeMs), unit: '/s' },
      { name: 'messages to recorded receipt', value: perSecond(run.count, ms), unit: '/s' },
      { name: 'parts to recorded receipt', value: perSecond(parts, ms), unit: '/s' },
      ...postrider.peakMemory(),
    ];
  },
};
