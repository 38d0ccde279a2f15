import { once } from 'node:events';
import fc from 'fast-check';
import { Framer, FramingError } from '../../core/carriers/framing';
import { nextSequence } from '../../core/carriers/protocol';
import { smppFace } from '../../core/carriers/simulator/smpp-face';
import { readValidity, writeValidity } from '../../core/carriers/smpp/fields';
import { SMPP_FRAMING } from '../../core/carriers/smpp/pdu';
import { smppProtocol } from '../../core/carriers/smpp/protocol';
import { boundLine, cleanUp, partsOf, pdu, settingsOf, simulate, smpp, until } from './helpers';

const protocol = smppProtocol(settingsOf());

describe('beside the smpp package', () => {
  test('a submit has the bytes that the library would write', () => {
    const [part] = partsOf('电费', { priority: 'high', validityMs: 6_480_999 });
    expect(smppProtocol(settingsOf({ serviceType: 'CMT' })).submit(part!)).toEqual(
      pdu('submit_sm', {
        service_type: 'CMT',
        source_addr_npi: 1,
        source_addr: '95598',
        dest_addr_ton: 1,
        dest_addr_npi: 1,
        destination_addr: '8613900000001',
        priority_flag: 2,
        validity_period: '000000014800000R',
        registered_delivery: 1,
        data_coding: 8,
        short_message: '电费',
      }),
    );
  });

  test.each([
    ['+447700900000', 1, '447700900000'],
    ['CityWater', 5, 'CityWater'],
  ])('the sender %s has type of number %i', (sender, source_addr_ton, source_addr) => {
    const frame = smppProtocol(settingsOf({ sender })).submit(partsOf('a')[0]!);
    expect(new smpp.PDU(frame)).toMatchObject({ source_addr_ton, source_addr });
  });

  test('a long message can be joined by SAR', () => {
    const frame = smppProtocol(settingsOf({ longMessages: 'sar' })).submit(partsOf('a'.repeat(161))[1]!);
    expect(new smpp.PDU(frame)).toMatchObject({
      esm_class: 0,
      short_message: { message: 'a'.repeat(8) },
      sar_msg_ref_num: 7,
      sar_total_segments: 2,
      sar_segment_seqnum: 2,
    });
  });

  test("a line works with the library's server", async () => {
    const seen: any[] = [];
    const server = smpp.createServer((session: any) => {
      session.on('error', () => {});
      session.on('pdu', (request: any) => {
        seen.push(request);
        if (!request.isResponse()) session.send(request.response({ message_id: 'A1' }));
      });
      session.on('submit_sm', () => session.deliver_sm({ esm_class: 4, receipted_message_id: 'A1', message_state: 2 }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    cleanUp(() => server.close());

    const { line, send, results, receipts } = await boundLine(server.address().port);
    send(`${'a'.repeat(159)}@€`);
    await until(() => receipts.length === 2);
    await line.close();

    expect(results[0]).toEqual({ kind: 'accepted', id: 'A1' });
    expect(receipts[0]).toMatchObject({ id: 'A1', state: 'delivered' });
    expect(seen).toMatchObject([
      { command: 'bind_transceiver', system_id: 'utility', password: 'secret', interface_version: 0x34 },
      { command: 'submit_sm', esm_class: 0x40, short_message: { udh: [Buffer.from([0, 3, 7, 2, 1])] } },
      { command: 'submit_sm', data_coding: 0, short_message: { message: 'aaaaaa@€' } },
      { command: 'deliver_sm_resp', command_status: 0 },
      { command: 'deliver_sm_resp', command_status: 0 },
      { command: 'unbind' },
    ]);
  });

  test("the simulator works with the library's client", async () => {
    const simulator = await simulate();
    const session = smpp.connect({ host: '127.0.0.1', port: simulator.port }).on('error', () => {});
    cleanUp(() => session.destroy());
    const call = (command: string, fields: object) => new Promise<any>((resolve) => session[command](fields, resolve));
    const submit = { destination_addr: '8613900000001', registered_delivery: 1, short_message: '电费' };
    await once(session, 'connect');

    expect((await call('submit_sm', submit)).command_status).toBe(smpp.ESME_RINVBNDSTS);
    expect((await call('bind_transceiver', { system_id: 'a' })).command_status).toBe(0);
    expect((await call('bind_transceiver', { system_id: 'a' })).command_status).toBe(smpp.ESME_RALYBND);
    const [[receipt], response] = await Promise.all([once(session, 'deliver_sm'), call('submit_sm', submit)]);
    expect(receipt.short_message.message).toMatch(new RegExp(`^id:${response.message_id} .* stat:DELIVRD`));
    expect(simulator.handset('13900000001')).toEqual(['电费']);
  });
});

describe('submit results', () => {
  const read = (command_status: number, reader = protocol, command = 'submit_sm_resp') =>
    reader.read(pdu(command, { command_status, sequence_number: 3 })) as any;

  test.each([
    ['throttled', [0x58, 0x14, 0x64, 0x04]],
    ['refused', [0x0b, 0x01, 0x65, 0x66]],
    ['settings', [0x0a, 0x0f, 0x15, 0x48, 0x50, 0x62]],
    ['unknown', [0x08, 0x45, 0xfe, 0xff, 0x400]],
  ])('%s', (kind, codes) => {
    expect(codes.map((code) => read(code).result.kind)).toEqual(codes.map(() => kind));
  });

  test('can be overridden, in either base', () => {
    const own = smppProtocol(settingsOf({ resultCodes: { '0x400': 'refused', '8': 'throttled' } }));
    expect(read(0x400, own).result).toEqual({ kind: 'refused', code: '0x400' });
    expect(read(8, own).result).toEqual({ kind: 'throttled', code: '0x08' });
  });

  test('may come as a generic_nack, or as an error with a body', () => {
    expect(read(0x58, protocol, 'generic_nack')).toMatchObject({ sequence: 3, result: { kind: 'throttled' } });
    const withId = pdu('submit_sm_resp', { message_id: '9' });
    withId.writeUInt32BE(0x0b, 8);
    expect(protocol.read(withId)).toMatchObject({ result: { kind: 'refused' } });
  });

  test('are unknown when they accept with no id', () => {
    expect(read(0).result).toEqual({ kind: 'unknown' });
  });
});

test.each([
  [0, '000000000001000R', 1000],
  [300_999, '000000000500000R', 300_000],
  [86_400_000, '000001000000000R', 86_400_000],
  [1e12, '000099235959000R', 8_639_999_000],
])('a validity of %i ms is written %s', (validityMs, text, readBackMs) => {
  expect(writeValidity(validityMs)).toBe(text);
  expect(readValidity(text)).toBe(readBackMs);
});

test('sequence numbers start at 1, and return to it', () => {
  expect([0, 1, 0x7ffffffe, 0x7fffffff].map(nextSequence)).toEqual([1, 2, 0x7fffffff, 1]);
});

describe('any bytes', () => {
  const bytes = (maxLength: number) =>
    fc
      .array(fc.oneof(fc.nat(255), fc.constantFrom(0, 0, 0, 1, 4, 0x40)), { maxLength, size: 'max' })
      .map((values) => Buffer.from(values));
  const commands = fc.constantFrom(...Object.values<any>(smpp.commands).map(({ id }) => id), 0x77, 0x80000077);
  const frames = fc.tuple(fc.oneof(commands, fc.constantFrom(4, 5)), bytes(120)).map(([id, body]) => {
    const frame = Buffer.concat([Buffer.alloc(16), body]);
    frame.writeUInt32BE(frame.length);
    frame.writeUInt32BE(id, 4);
    return frame;
  });

  test('give the same frames however the stream is split', () => {
    fc.assert(
      fc.property(fc.array(frames), fc.array(fc.nat(60), { size: 'medium' }), (sent, sizes) => {
        const framer = new Framer(SMPP_FRAMING);
        const received: Buffer[] = [];
        let rest = Buffer.concat(sent);
        for (const size of [...sizes, rest.length]) {
          framer.push(rest.subarray(0, size), (frame) => received.push(frame));
          rest = rest.subarray(size);
        }
        expect(received).toEqual(sent);
      }),
      { seed: 1 },
    );
  });

  test('break framing with a FramingError and nothing else', () => {
    fc.assert(
      fc.property(bytes(80), (chunk) => {
        try {
          new Framer(SMPP_FRAMING).push(chunk, (frame) => protocol.read(frame));
          return true;
        } catch (error) {
          return error instanceof FramingError;
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test('in a frame are read by both sides, and give nothing with a NUL', () => {
    fc.assert(
      fc.property(frames, (frame) => {
        expect(smppFace.read(frame).kind).toBeDefined();
        expect(JSON.stringify(protocol.read(frame))).not.toContain('\\u0000');
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
