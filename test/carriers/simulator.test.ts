import { Fates } from '../../core/carriers/simulator/fate';
import { faultsSchema } from '../../core/carriers/simulator/faults';
import { idKey, receiptKeys } from '../../core/domain/receipt-ids';
import { boundLine, connect, partsOf, simulate, TO, until, watchLine } from './helpers';

test.each([
  [{ errors: 1 }, 'unknown', [], 0],
  [{ errorThenDelivery: 1 }, 'unknown', ['DELIVRD 000'], 1],
  [{ lostResponses: 1 }, undefined, ['DELIVRD 000'], 1],
  [{ throttles: 1 }, 'throttled', [], 0],
  [{ lostReceipts: 1 }, 'accepted', [], 1],
  [{ repeatedReceipts: 1 }, 'accepted', ['DELIVRD 000', 'DELIVRD 000'], 1],
  [{ failedDeliveries: 1 }, 'accepted', ['UNDELIV 027'], 0],
  [{ deadNumbers: '77,0001' }, 'accepted', ['UNDELIV 001'], 0],
  [{ deadNumbers: [TO] }, 'accepted', ['UNDELIV 001'], 0],
])('with %j', async (faults, kind, reported, texts) => {
  const { simulator, send, kinds, receipts } = await connect({}, { faults });
  send();
  await until(() => simulator.counters.submits === 1);
  // The link keeps its order, so nothing more is coming once this has.
  simulator.sendInbound({ from: TO, to: '95598', text: 'End' });
  await until(() => simulator.counters.inboundAcknowledged === 1);
  expect(kinds()[0]).toBe(kind);
  expect(receipts.map(({ stat, error }) => `${stat} ${error}`)).toEqual(reported);
  expect(simulator.handset(TO)).toHaveLength(texts);
});

test('an early receipt comes before its response', async () => {
  const order: string[] = [];
  const onReceipt = async () => void order.push('receipt');
  const { line } = await connect({}, { faults: { earlyReceipts: 1, latencyMs: 5 } }, { onReceipt });
  line.submit(partsOf('a')[0]!, Infinity, () => order.push('response'));
  await until(() => order.length === 2);
  expect(order).toEqual(['receipt', 'response']);
});

test.each([{ lateReceipts: 1, lateReceiptMs: 600_000 }, { receiptDelayMs: 600_000 }, { latencyMs: 600_000 }])(
  'with %j a later message overtakes',
  async (faults) => {
    const { simulator, send, receipts } = await connect({}, { faults });
    send();
    await until(() => simulator.counters.submits === 1);
    simulator.setFaults({});
    send();
    await until(() => receipts.length > 0);
    expect(receipts).toMatchObject([{ textId: simulator.log[1]!.id }]);
  },
);

test.each(['hex_to_dec', 'dec_to_hex'] as const)('ids can be spelt %s', async (idSpelling) => {
  const { send, results, receipts } = await connect({}, { faults: { idSpelling } });
  send();
  await until(() => receipts.length === 1);
  const { id } = results[0] as any;
  expect(receipts[0]!.textId).not.toBe(id);
  expect(receiptKeys(receipts[0]!, idSpelling).sure).toEqual([idKey(id)]);
});

test('a rate limit refuses the rest of a second', () => {
  const fates = new Fates(1, { rateLimit: 2 });
  expect([1, 2, 3].map(() => fates.draw('1').response)).toEqual(['accepted', 'accepted', 'throttled']);
});

test('a seed fixes the fates, which come at about their shares', () => {
  const draw = (seed: number) => {
    const fates = new Fates(seed, { errors: 0.2, lostReceipts: 0.5 });
    return Array.from({ length: 2000 }, () => fates.draw('1'));
  };
  expect(draw(7)).toEqual(draw(7));
  expect(draw(7)).not.toEqual(draw(8));
  expect(draw(7).filter(({ response }) => response === 'error').length / 2000).toBeCloseTo(0.2, 1);
});

test('faults are described, read from text, and checked', () => {
  expect(Object.values(faultsSchema.shape).filter((fault) => !fault.description)).toEqual([]);
  expect(faultsSchema.parse({ errors: '0.1' })).toEqual({ errors: 0.1 });
  for (const bad of [{ errors: 2 }, { eror: 1 }, { deadNumbers: '' }])
    expect(faultsSchema.safeParse(bad).success).toBe(false);
});

test('a handset shows a long text only when whole, and twice when it is sent twice', async () => {
  const { simulator, line } = await connect();
  const text = 'a'.repeat(200);
  const [first, second] = partsOf(text);
  const write = (part: any) => new Promise((resolve) => line.submit(part, Infinity, resolve));
  await write(second);
  await write(second);
  expect(simulator.handset(TO)).toEqual([]);
  await write(first);
  expect(simulator.handset('139 0000 0001')).toEqual([text]);
  await write(first);
  expect(simulator.handset(TO)).toEqual([text, text]);
  expect(simulator.submitsTo('13900000001')).toHaveLength(4);
});

test('a script decides the submits that it wants to', async () => {
  const { simulator, send, kinds } = await connect();
  simulator.setScript(({ to }) => (to.endsWith('2') ? { response: 0x0a } : undefined));
  send();
  send('Hello', { to: '+8613900000002' });
  await until(() => kinds().length === 2);
  expect(kinds()).toEqual(['accepted', 'settings']);
  expect(simulator.log.map(({ fate }) => fate.delivery)).toEqual(['delivered', 'none']);
});

test('receipts wait while held, and until a link of their own account acknowledges them', async () => {
  const onReceipt = jest.fn(() => new Promise<void>(() => {}));
  const { simulator, line, send, results } = await connect({}, {}, { onReceipt });
  const stranger = await boundLine(simulator.port, { account: 'other' });
  simulator.holdReceipts();
  send();
  await until(() => results.length === 1);
  expect(onReceipt).not.toHaveBeenCalled();
  simulator.releaseReceipts();
  await until(() => onReceipt.mock.calls.length === 1);
  simulator.dropLinks();
  await line.close();

  const next = watchLine(simulator.port);
  await until(() => simulator.counters.receiptsAcknowledged === 1);
  expect([next.receipts.length, stranger.receipts.length]).toEqual([1, 0]);
});

test('a long inbound text waits for the first link, and comes in parts', async () => {
  const simulator = await simulate();
  simulator.sendInbound({ from: TO, to: '95598', text: '停'.repeat(71) });
  const { inbound } = watchLine(simulator.port);
  await until(() => inbound.length === 2);
  expect(inbound.map(({ text, concat }) => [text.length, concat?.number, concat?.total])).toEqual([
    [67, 1, 2],
    [4, 2, 2],
  ]);
});

test('without its log it only counts', async () => {
  const { simulator, send } = await connect({}, { keepLog: false });
  send();
  await until(() => simulator.counters.receiptsAcknowledged === 1);
  expect([simulator.log, simulator.handset(TO), simulator.counters.submits]).toEqual([[], [], 1]);
});
