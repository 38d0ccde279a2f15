// What holds for all the Chinese protocols. Each one's own packets are in its own file.
import fc from 'fast-check';
import { Framer, FramingError } from '../../core/carriers/framing';
import { faceOf } from '../../core/carriers/simulator/simulator';
import { channelSchema } from '../../core/domain/channel';
import { check, type Refusal } from '../../core/domain/refusal';
import { splitText } from '../../core/domain/text';
import { codec } from './china';
import { bytes, packet, text } from './helpers';

const CHINESE = ['cmpp2', 'cmpp3', 'sgip', 'smgp'] as const;

test('GBK is for single messages that it can spell', () => {
  expect(splitText('电费', 'gbk')).toEqual({ encoding: 'gbk', parts: [bytes('b5e7b7d1')] });
  for (const other of ['电😀', '5€', 'a'.repeat(71)]) expect(splitText(other, 'gbk').encoding).toBe('ucs2');
});

test('heartbeats and exits are answered in their own shape, and their answers taken in any', () => {
  expect(codec('cmpp3').read(packet('00000008 00000005'))).toEqual({
    kind: 'request',
    reply: packet('80000008 00000005 00'),
  });
  expect(codec('smgp').read(packet('00000004 00000005'))).toEqual({
    kind: 'request',
    reply: packet('80000004 00000005'),
  });
  expect(codec('cmpp2').read(packet('00000002 00000005'))).toEqual({
    kind: 'unbind',
    reply: packet('80000002 00000005'),
  });
  expect(codec('smgp').read(packet('00000006 00000005'))).toEqual({
    kind: 'unbind',
    reply: packet('80000006 00000005'),
  });
  for (const body of ['', '00']) {
    expect(codec('cmpp3').read(packet('80000008 00000005', body))).toEqual({ kind: 'other' });
    expect(codec('smgp').read(packet('80000004 00000005', body))).toEqual({ kind: 'other' });
    expect(codec('sgip').read(packet('80000002', text('', 12), body.repeat(9)))).toEqual({ kind: 'unbind' });
  }
});

test.each([
  [{ protocol: 'cmpp3', account: '1234567' }, 'account'],
  [{ protocol: 'smgp', password: 'x'.repeat(16) }, 'password'],
  [{ protocol: 'smgp', priorities: { high: 9 } }, 'priorities.high'],
  [{ protocol: 'cmpp2', sender: 'Utility' }, 'sender'],
  [{ protocol: 'cmpp2', listen: { host: '127.0.0.1' } }, 'listen'],
  [{ protocol: 'sgip', listen: { port: 8801 } }, 'listen.host'],
  [{ protocol: 'sgip', listen: { host: '127.0.0.1', allow: ['anyone'] } }, 'listen.allow.0'],
  [{ protocol: 'cmpp' }, 'protocol'],
])('%j is refused over %s', (settings, field) => {
  const refusal = check(channelSchema, { host: 'gateway', account: '1', sender: '95598', ...settings }) as Refusal;
  expect(refusal.errors).toMatchObject([{ field }]);
});

describe.each(CHINESE)('properties of %s', (name) => {
  const [protocol, face] = [codec(name), faceOf({ protocol: name })];
  const SEEDED = { seed: 7, numRuns: 300 };
  const someBytes = (maxLength: number, minLength = 0) =>
    fc.uint8Array({ minLength, maxLength, size: 'max' }).map((array) => Buffer.from(array));
  const submits = fc.record({
    to: fc.stringMatching(/^\+861[3-9]\d{9}$/),
    encoding: fc.constantFrom('ucs2' as const, 'gbk' as const),
    data: someBytes(134),
    concat: fc.option(
      fc.record({
        reference: fc.nat(255),
        total: fc.integer({ min: 9, max: 255 }),
        number: fc.integer({ min: 1, max: 9 }),
      }),
      { nil: undefined },
    ),
    priority: fc.constant('low' as const),
    validityMs: fc.nat(1e9),
  });

  test('a submit, its response, its report and an inbound part come back as they went', () => {
    const idBytes = { cmpp2: 8, cmpp3: 8, smgp: 10, sgip: 12 }[name];
    fc.assert(
      fc.property(submits, someBytes(idBytes, idBytes), (submit, drawnId) => {
        const frame = protocol.submit(submit);
        const sequence = protocol.stamp(frame, 77);
        const { part } = face.read(frame) as any;
        const { data, encoding, concat } = submit;
        expect(part).toMatchObject({ to: submit.to.slice(1), data, encoding, concat });
        const id = protocol.ownId?.(frame) ?? drawnId.toString('hex');
        expect(protocol.read(face.answerSubmit(frame, 'accepted', id))).toMatchObject({ sequence, result: { id } });
        expect(protocol.read(face.receipt(part, id, 'delivered'))).toMatchObject({
          receipt: { id, state: 'delivered' },
        });
        const { inbound } = protocol.read(face.inbound(part)) as any;
        expect([inbound.data, inbound.encoding, inbound.concat]).toEqual([data, encoding, concat]);
      }),
      SEEDED,
    );
  });

  test('any split of the stream gives the same frames', () => {
    fc.assert(
      fc.property(fc.array(submits, { maxLength: 5 }), fc.array(fc.nat(1500)), (all, cuts) => {
        const frames = all.map((submit) => protocol.submit(submit));
        const stream = Buffer.concat(frames);
        const [framer, found] = [new Framer(protocol.framing), [] as Buffer[]];
        const edges = [0, ...cuts.sort((a, b) => a - b)];
        edges.forEach((edge, index) =>
          framer.push(stream.subarray(edge, edges[index + 1]), (frame) => found.push(frame)),
        );
        expect(found.map((frame) => frame.toString('hex'))).toEqual(frames.map((frame) => frame.toString('hex')));
      }),
      SEEDED,
    );
  });

  test('random bytes throw nothing but a framing error, and give only what PostgreSQL can store', () => {
    const commands = fc.tuple(fc.constantFrom('00', '80'), fc.constantFrom(1, 2, 3, 4, 5, 6, 8, 0x11));
    // Small values make flags and lengths that lead deep into a packet.
    const bodies = fc.array(fc.oneof(fc.nat(1), fc.nat(255)), { minLength: 12, maxLength: 400, size: 'max' });
    const framed = fc
      .tuple(commands, bodies)
      .map(([[top, command], body]) => packet(top, '0000', command, Buffer.from(body)));
    fc.assert(
      fc.property(fc.oneof({ arbitrary: framed, weight: 9 }, { arbitrary: someBytes(100), weight: 1 }), (stream) => {
        try {
          new Framer(protocol.framing).push(stream, (frame) => {
            face.read(frame);
            protocol.acknowledge(frame, true);
            const { receipt, inbound } = protocol.read(frame) as any;
            const texts = Object.values({ ...receipt, ...inbound }).filter((value) => typeof value === 'string');
            expect(texts.join(' ')).not.toMatch(/\0|\p{Surrogate}/u);
          });
        } catch (error) {
          if (!(error instanceof FramingError)) throw error;
        }
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });
});
