// A bill run with receipts, through Postrider and then through Kannel.
import { RECEIPT_DELAY_MS, startCarrier, type Carrier } from './carrier';
import { startKannel, whyNoKannel } from './kannel';
import { flood } from './load';
import { startPostrider, type Postrider } from './postrider';
import type { Run } from './run';
import type { Figure } from './scenario';
import { perSecond } from './statistics';

export const BILLS = 'bench';
/** The relay holds back during a burst, and is given `settleMs` to notice that it is over. */
const CATCH_UP = { settleMs: 2000, overMs: 10_000, target: 80 };

interface Rates {
  intake: number;
  receipts: number;
}

/** Postrider acknowledges a receipt only after its commit. The carrier's own delay is taken off the time. */
export async function timeBills(
  run: Run,
  carrier: Carrier,
  sendAll: () => Promise<void>,
  count = run.count,
): Promise<Rates> {
  const start = performance.now();
  await sendAll();
  const intakeMs = performance.now() - start;
  await run.reach('acknowledged receipts', count, () => carrier.counters.receiptsAcknowledged);
  const receiptsMs = performance.now() - start - RECEIPT_DELAY_MS;
  carrier.checkOnceEach(count);
  return { intake: perSecond(count, intakeMs), receipts: perSecond(count, receiptsMs) };
}

async function timeCatchUp(run: Run, postrider: Postrider): Promise<Figure> {
  await run.sleep(CATCH_UP.settleMs);
  const before = await postrider.workflowBacklog();
  const start = performance.now();
  let started = 0;
  let value: number | undefined;
  while (performance.now() - start < CATCH_UP.overMs) {
    await run.sleep(1000);
    const backlog = await postrider.workflowBacklog();
    // The relay was idle for some of that second.
    if (backlog === 0) break;
    started = before - backlog;
    value = perSecond(started, performance.now() - start);
  }
  const note = value === undefined ? 'too few messages to leave a backlog' : `${started} of a backlog of ${before}`;
  return { name: 'workflow catch-up', value, unit: '/s', target: { atLeast: CATCH_UP.target }, note };
}

export async function timeKannel(run: Run, count = run.count): Promise<Rates> {
  const carrier = await startCarrier(run);
  const send = await startKannel(run, carrier);
  return timeBills(run, carrier, () => flood(run, count, send), count);
}

export function receiptFigures(ours: Rates, kannel: Rates | undefined, ratioTarget: number, note?: string): Figure[] {
  return [
    {
      name: 'to recorded receipt',
      value: ours.receipts,
      unit: '/s',
      kannel: kannel?.receipts,
      note: 'leaves out workflow catch-up',
    },
    {
      name: "that rate over Kannel's",
      value: kannel && ours.receipts / kannel.receipts,
      unit: 'x',
      target: { atLeast: ratioTarget },
      note,
    },
  ];
}

export async function measureThroughput(
  run: Run,
  ratioTarget: number,
  sendAll: (postrider: Postrider) => Promise<void>,
): Promise<Figure[]> {
  const carrier = await startCarrier(run);
  const postrider = await startPostrider(run);
  await postrider.addCategory(BILLS, 'medium');
  await postrider.addChannel('main', carrier);
  const ours = await timeBills(run, carrier, () => sendAll(postrider));
  await run.reach('delivered messages', run.count, () => postrider.countOf('delivered'), 200);
  const catchUp = await timeCatchUp(run, postrider);
  const memory = postrider.peakMemory();
  carrier.checkOnceEach(run.count);
  await run.clear();

  const absence = whyNoKannel(run);
  const kannel = absence ? undefined : await timeKannel(run);
  return [
    { name: 'intake', value: ours.intake, unit: '/s', kannel: kannel?.intake },
    ...receiptFigures(ours, kannel, ratioTarget, absence),
    catchUp,
    ...memory,
  ];
}
