import { smppProtocol } from '../../core/carriers/smpp/protocol';
import { idKey, receiptKeys } from '../../core/domain/receipt-ids';
import fixture from '../fixtures/receipt-cases.json';
import { pdu, settingsOf } from './helpers';

const protocol = smppProtocol(settingsOf());

const deliver = (text: string | Buffer, fields: object = {}) =>
  pdu('deliver_sm', {
    source_addr: '8613900000001',
    destination_addr: '95598',
    esm_class: 4,
    data_coding: 0,
    short_message: Buffer.from(text),
    ...fields,
  });

function withBytes(frame: Buffer, hex: string) {
  const longer = Buffer.concat([frame, Buffer.from(hex, 'hex')]);
  longer.writeUInt32BE(longer.length);
  return longer;
}

const receiptOf = (frame: Buffer) => (protocol.read(frame) as any).receipt;
const inboundOf = (data: string, fields: object = {}, reader = protocol) =>
  (reader.read(deliver(Buffer.from(data, 'hex'), { esm_class: 0, ...fields })) as any).inbound;

describe('cases from the field', () => {
  test.each(fixture.cases as any[])('$name', (example) => {
    const { context = {}, expect: expected } = example;
    const fields = { esm_class: example.esm_class, data_coding: 0, ...example.tlvs };
    const frame = context.command ? pdu(context.command, fields) : deliver(example.receipt_text ?? '', fields);
    if (expected.state === 'not_a_receipt') return expect(protocol.read(frame).kind).toBe('inbound');

    const receipt = receiptOf(frame);
    expect([receipt.state, receipt.error ?? null]).toEqual([expected.state, expected.error_code]);

    // Ids are looked up within one carrier account, and the first key that is known wins.
    const own = example.submit_resp_id && !context.other_carrier ? [idKey(example.submit_resp_id)] : [];
    const known = [...own, ...(context.other_known_ids ?? []).map(idKey)];
    const finds = (keys: string[]) => own.includes(keys.find((key) => known.includes(key))!);
    expect(finds(receiptKeys(receipt, example.id_mode).sure)).toBe(expected.matches);

    const { sure, guessed } = receiptKeys(receipt, 'auto');
    if (expected.matches) expect(finds([...sure, ...guessed])).toBe(true);
  });
});

describe('receipts', () => {
  test('are read as bytes, whatever their data_coding claims', () => {
    for (const data_coding of [0, 8]) {
      const receipt = receiptOf(deliver('id:a_b@1 stat:DELIVRD', { data_coding }));
      expect(receipt).toMatchObject({ textId: 'a_b@1', state: 'delivered', recipient: '8613900000001' });
    }
    const wide = Buffer.from('id:12 stat:DELIVRD', 'utf16le').swap16();
    expect(receiptOf(deliver(wide, { data_coding: 8 }))).toMatchObject({ textId: '12', state: 'delivered' });
  });

  test("take nothing from the customer's text", () => {
    const receipt = receiptOf(deliver('sub:001 text:id:9 stat:DELIVRD err:000'));
    expect(receipt).toMatchObject({ textId: undefined, state: 'unknown', error: undefined });
  });

  test('allow other cases and a space after a label, but take no label for a value', () => {
    expect(receiptOf(deliver('Id: 73 Stat: delivrd'))).toMatchObject({ textId: '73', state: 'delivered' });
    expect(receiptOf(deliver('id: sub:001 stat:UNDELIV err: text:'))).toMatchObject({
      textId: undefined,
      error: undefined,
    });
  });

  test('with a word of their own are unknown, and keep the word', () => {
    expect(receiptOf(deliver('id:1 stat:MK:0001'))).toMatchObject({ state: 'unknown', stat: 'MK:0001' });
  });

  test('mark two states that disagree', () => {
    const receipt = receiptOf(deliver('id:1 stat:DELIVRD', { message_state: 5 }));
    expect(receipt).toMatchObject({ state: 'failed', conflict: true });
    expect(receiptOf(deliver('id:1 stat:EXPIRED', { message_state: 5 })).conflict).toBeUndefined();
  });

  test('of one failed try are not final', () => {
    expect(receiptOf(deliver('id:1 stat:UNDELIV', { esm_class: 0x20 })).state).toBe('intermediate');
  });

  test('name the handset even when the carrier swaps the addresses', () => {
    const swapped = deliver('id:1', { source_addr: '95598', destination_addr: '8613900000002' });
    expect(receiptOf(swapped).recipient).toBe('8613900000002');
  });

  test('follow the lengths of their optional parameters', () => {
    const [idWithoutNul, wideState, networkError, empty] = [
      '001e00026139',
      '0427000400000002',
      '0423000303001b',
      '02040000',
    ];
    expect(receiptOf(withBytes(deliver(''), idWithoutNul + wideState + networkError + empty))).toMatchObject({
      id: 'a9',
      state: 'delivered',
      error: '27',
      raw: '[receipted_message_id:a9] [message_state:2] [network_error_code:27]',
    });
  });

  test('survive a stray byte and a broken time', () => {
    const frame = deliver('id:1 stat:DELIVRD', { validity_period: Buffer.from('1R') });
    expect(receiptOf(withBytes(frame, '00')).state).toBe('delivered');
  });

  test('are kept as printable text when they cannot be read', () => {
    expect(receiptOf(deliver(Buffer.from([0x41, 0, 0xff])))).toMatchObject({ state: 'unknown', raw: 'A\\x00\\xff' });
    expect(receiptOf(deliver('id:1').subarray(0, 21))).toEqual({ state: 'unknown', raw: '\\x00\\x00\\x0086' });
  });
});

describe('inbound messages', () => {
  test.each([
    [0x00, '610062', 'a@b'],
    [0xf3, '610062', 'a@b'],
    [0xc8, '610062', 'a@b'],
    [0x03, 'e900', 'é'],
    [0x08, '7535', '电'],
    [0x18, '7535', '电'],
    [0x08, '0061d83d', 'a\ufffd'],
  ])('with data_coding %i, %s reads %j', (data_coding, data, text) => {
    expect(inboundOf(data, { data_coding })).toMatchObject({
      text,
      coding: data_coding,
      data: Buffer.from(data, 'hex'),
    });
  });

  test("in the default alphabet follow the channel's", () => {
    expect(inboundOf('61405f', {}, smppProtocol(settingsOf({ alphabet: 'ascii' }))).text).toBe('a@_');
  });

  test('are joined by either header, or by SAR', () => {
    expect(inboundOf('05000307020161', { esm_class: 0x40 })).toMatchObject({
      text: 'a',
      concat: { reference: 7, total: 2, number: 1 },
    });
    const portsThenConcat = '0c05040b8423f0080401020302';
    expect(inboundOf(portsThenConcat, { esm_class: 0x40 }).concat).toEqual({ reference: 258, total: 3, number: 2 });
    const sar = { sar_msg_ref_num: 300, sar_total_segments: 2, sar_segment_seqnum: 2 };
    expect(inboundOf('61', sar).concat).toEqual({ reference: 300, total: 2, number: 2 });
  });

  test('stand alone when their header is impossible', () => {
    expect(inboundOf('05000307020361', { esm_class: 0x40 })).toMatchObject({ text: 'a', concat: undefined });
    expect(inboundOf('6162', { esm_class: 0x40 }).text).toBe('ab');
  });

  test('may be a payload of 64 KB', () => {
    expect(inboundOf('', { message_payload: Buffer.alloc(65_000, 'a') }).text).toHaveLength(65_000);
  });
});
