import { MAX_UNACKNOWLEDGED } from '../../core/carriers/inbox';
import { bareCarrier, boundLine, connect, partsOf, pdu, simulate, TO, until, watchLine } from './helpers';

const RECEIPT = { esm_class: 4, data_coding: 0, short_message: Buffer.from('id:1 stat:DELIVRD') };
const accept = (request: any, message_id = '1') => request.response({ message_id }).toBuffer();

function freeze(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

describe('submitting', () => {
  test('a long text reaches the handset, with a response and a receipt for each part', async () => {
    const { simulator, send, results, receipts } = await connect();
    const text = '电费通知😀'.repeat(20);
    send(text, { priority: 'high', validityMs: 90_500 });
    await until(() => simulator.counters.receiptsAcknowledged === 2);

    expect(simulator.handset(TO)).toEqual([text]);
    expect(simulator.log[0]).toMatchObject({ to: '8613900000001', from: '95598', priority: 2, validityMs: 90_000 });
    expect(results).toEqual(simulator.log.map(({ id }) => ({ kind: 'accepted', id })));
    expect(receipts).toMatchObject(simulator.log.map(({ id }) => ({ textId: id, state: 'delivered' })));
  });

  test.each([
    ['the window', { window: 4 }, 3000],
    ['the pace', { ratePerSecond: 50 }, 20],
    ['a slow pace', { ratePerSecond: 0.9 }, 2],
  ])('onRoom alone keeps a line busy that is limited by %s', async (_limit, settings, total) => {
    let left = total;
    const fill = () => {
      for (let room = watched.line.room(); room > 0 && left > 0; room--, left--) watched.send();
    };
    const watched = watchLine((await simulate()).port, settings, { onRoom: () => setTimeout(fill, 3) });
    await until(() => watched.results.length === total);
    expect(new Set(watched.kinds())).toEqual(new Set(['accepted']));
  });

  test('a silent carrier gets one window, and the rest is handed back', async () => {
    const carrier = await bareCarrier();
    const { line, send, kinds } = await boundLine(carrier.port, { window: 10 });
    expect(line.room()).toBe(10);
    for (let count = 0; count < 11; count++) send();
    await until(() => kinds().length === 1 && carrier.got('submit_sm').length >= 10);
    expect([kinds(), carrier.got('submit_sm').length, line.room()]).toEqual([['unwritten'], 10, 0]);
  });

  test('a part that waits for the pace is handed back at its writeBy', async () => {
    const { send, kinds, simulator } = await connect({ ratePerSecond: 0.01 });
    send();
    await until(() => kinds().length === 1);
    send('Later', {}, 30);
    await until(() => kinds().length === 2);
    expect([kinds(), simulator.counters.submits]).toEqual([['accepted', 'unwritten'], 1]);
  });

  test('a throttle slows the line, which recovers by itself', async () => {
    const { simulator, line, send, results } = await connect({ ratePerSecond: 1000 });
    send();
    await until(() => results.length === 1);
    simulator.setFaults({ throttles: 1 });
    const rate = await new Promise((resolve) =>
      line.submit(partsOf('a')[0]!, Infinity, () => resolve(line.status().ratePerSecond)),
    );
    expect(rate).toBeLessThan(1000);
    await until(() => line.status().ratePerSecond === 1000);
  });
});

describe('a frozen process', () => {
  test('writes nothing that has passed its writeBy', async () => {
    const { send, kinds, simulator } = await connect();
    send('Stale', {}, 20);
    send('Fresh');
    freeze(40);
    await until(() => kinds().length === 2);
    expect([kinds(), simulator.handset(TO)]).toEqual([['unwritten', 'accepted'], ['Fresh']]);
  });

  test('reads the responses that came meanwhile before it times any out', async () => {
    const carrier = await bareCarrier();
    const { send, kinds } = await boundLine(carrier.port, { responseTimeout: '1s' });
    send();
    await until(() => carrier.got('submit_sm').length === 1);
    await new Promise(setImmediate);
    carrier.write(accept(carrier.got('submit_sm')[0]));
    freeze(1200);
    await until(() => kinds().length > 0);
    expect(kinds()).toEqual(['accepted']);
  });
});

describe('responses', () => {
  test('count once, in any order, and only from the right command', async () => {
    const carrier = await bareCarrier();
    const { send, results } = await boundLine(carrier.port);
    send();
    send();
    await until(() => carrier.got('submit_sm').length === 2);
    const [first, second] = carrier.got('submit_sm');
    carrier.write(
      pdu('enquire_link_resp', { sequence_number: first.sequence_number }),
      pdu('generic_nack', { command_status: 3 }),
      accept(second, 'b'),
      accept(second, 'again'),
      accept(first, 'a'),
    );
    await until(() => results.length >= 2);
    expect(results).toMatchObject([{ id: 'b' }, { id: 'a' }]);
  });

  test('still settle a part after its timeout', async () => {
    const carrier = await bareCarrier();
    const { send, results } = await boundLine(carrier.port, { responseTimeout: '1s' });
    send();
    await until(() => results.length === 1);
    carrier.write(accept(carrier.got('submit_sm')[0], 'late'));
    await until(() => results.length === 2);
    expect(results).toEqual([{ kind: 'unknown' }, { kind: 'accepted', id: 'late' }]);
  });

  test('whose handler throws cost one link, and not the process', async () => {
    const { line, simulator } = await connect();
    line.submit(partsOf('a')[0]!, Infinity, () => {
      throw new Error('A fault of the caller');
    });
    await until(() => simulator.counters.binds === 2);
    expect(line.status().lastError?.message).toMatch(/could not be handled/);
  });
});

describe('receipts and inbound messages', () => {
  test('are acknowledged only once stored, and hold up no response meanwhile', async () => {
    const stores: (() => void)[] = [];
    const onReceipt = () => new Promise<void>((resolve) => stores.push(resolve));
    const { simulator, send, results } = await connect({}, {}, { onReceipt });
    for (const count of [1, 2]) {
      send();
      await until(() => stores.length === count && results.length === count);
    }
    expect(simulator.counters.receiptsAcknowledged).toBe(0);
    for (const store of stores) store();
    await until(() => simulator.counters.receiptsAcknowledged === 2);
  });

  test('come again when they could not be stored', async () => {
    const onInbound = jest.fn().mockRejectedValueOnce(new Error('No database')).mockResolvedValue(undefined);
    const { simulator, line } = await connect({}, {}, { onInbound });
    const sentAt = await until(() => Date.now() > line.status().receivingSince! && Date.now());
    simulator.sendInbound({ from: TO, to: '95598', text: '退订' });
    await until(() => simulator.counters.inboundAcknowledged === 1);
    const message = { from: '8613900000001', to: '95598', text: '退订' };
    expect(onInbound.mock.calls.map(([inbound]) => inbound)).toMatchObject([message, message]);
    expect(onInbound.mock.calls[1][1]).toBeGreaterThanOrEqual(sentAt);
  });

  test('are bounded in memory: submits stop, the excess is refused, and responses still arrive', async () => {
    const carrier = await bareCarrier();
    let taken = 0;
    const onReceipt = () => new Promise<void>(() => taken++);
    const { line, send, kinds } = await boundLine(carrier.port, {}, { onReceipt });
    send();
    await until(() => carrier.got('submit_sm').length === 1);
    const receipt = pdu('deliver_sm', RECEIPT);
    carrier.write(
      Buffer.alloc(receipt.length * (MAX_UNACKNOWLEDGED + 1), receipt),
      accept(carrier.got('submit_sm')[0]),
    );
    await until(() => kinds().length === 1 && carrier.got('deliver_sm_resp').length > 0);
    expect([taken, line.room(), kinds()]).toEqual([MAX_UNACKNOWLEDGED, 0, ['accepted']]);
    expect(carrier.got('deliver_sm_resp')).toMatchObject([{ command_status: 0x64 }]);
  });

  test('are passed on and acknowledged even when unreadable, each with its own kind of response', async () => {
    const carrier = await bareCarrier();
    const { receipts } = await boundLine(carrier.port);
    const broken = pdu('deliver_sm', { ...RECEIPT, sequence_number: 5 }).subarray(0, 18);
    broken.writeUInt32BE(broken.length);
    carrier.write(broken, pdu('data_sm', { esm_class: 4, data_coding: 0, message_state: 2, sequence_number: 6 }));
    await until(() => carrier.got('data_sm_resp').length === 1);
    expect(receipts.map(({ state }) => state)).toEqual(['unknown', 'delivered']);
    expect(carrier.got('deliver_sm_resp')).toMatchObject([{ command_status: 0, sequence_number: 5 }]);
  });
});

describe('closing', () => {
  test('hands back what is unwritten, waits for what is not, and unbinds', async () => {
    const carrier = await bareCarrier();
    const { line, send, kinds } = await boundLine(carrier.port);
    send();
    await until(() => carrier.got('submit_sm').length === 1);
    send();
    const closed = line.close();
    carrier.write(accept(carrier.got('submit_sm')[0]));
    await closed;
    send();
    await until(() => kinds().length === 3);
    expect(kinds()).toEqual(['unwritten', 'accepted', 'unwritten']);
    expect(carrier.got('unbind')).toHaveLength(1);
    expect([line.room(), line.status().links, line.status().lastError]).toEqual([0, 0, undefined]);
  });

  test('ends even if the carrier says nothing more', async () => {
    const { simulator, line, send, results } = await connect({}, { faults: { silentLinks: 1 } });
    send();
    await until(() => simulator.counters.submits === 1);
    await line.close();
    expect(results).toEqual([{ kind: 'unknown' }]);
  });
});
