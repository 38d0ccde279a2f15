// Packets here are put together by hand from the specifications' tables, and owe nothing to our layouts.
import fc from 'fast-check';
import { loginDigest } from '../../core/carriers/china/fields';
import { Framer, FramingError } from '../../core/carriers/framing';
import { protocolOf } from '../../core/carriers/line';
import { faceOf } from '../../core/carriers/simulator/simulator';
import { channelSchema } from '../../core/domain/channel';
import { check, type Refusal } from '../../core/domain/refusal';
import { splitText } from '../../core/domain/text';
import { bytes, packet, partsOf, settingsOf, text } from './helpers';

const CHINESE = ['cmpp2', 'cmpp3', 'sgip', 'smgp'] as const;
const codec = (protocol: string, settings: object = {}) =>
  protocolOf(settingsOf({ protocol, account: '901234', ...settings }));
const at = (instant: string) => jest.spyOn(Date, 'now').mockReturnValue(Date.parse(instant));
afterEach(() => jest.restoreAllMocks());

function first(protocol: ReturnType<typeof codec>, request: Buffer) {
  protocol.stamp(request, 1);
  return request;
}

describe('logins', () => {
  beforeEach(() => at('2027-03-01T00:00:00+08:00'));

  test('CMPP', () => {
    for (const [name, version, proof] of [
      ['cmpp2', '20', '00 f12a6d1810d72e38c6fab869a447595a'],
      ['cmpp3', '30', '00000000 19708895a4551d24bcc11b87f019110d'],
    ] as const) {
      const connect = first(codec(name), codec(name).bind('both'));
      expect(connect).toEqual(
        bytes('00000027 00000001 00000001 393031323334 031c6faf8dfd92fde7ce5cf38bf28aa0', version, '11f0e540'),
      );
      expect(faceOf({ protocol: name, password: 'secret' }).answerBind(connect, 'accepted')).toEqual(
        packet('80000001 00000001', proof, version),
      );
    }
  });

  test('SMGP', () => {
    const smgp = codec('smgp', { account: '10690001' });
    const login = first(smgp, smgp.bind('both'));
    expect(login).toEqual(
      bytes('0000002a 00000001 00000001 3130363930303031 03a527434681556524840aeb8c42fbe9 02 11f0e540 30'),
    );
    expect(faceOf({ protocol: 'smgp', password: 'secret' }).answerBind(login, 'accepted')).toEqual(
      packet('80000001 00000001 00000000 bfe79cb06a51e29af5d8c5a094b77b19 30'),
    );
  });

  test('a short account is hashed unpadded, unless the channel says otherwise', () => {
    const digestOf = (padAccount: boolean) =>
      codec('smgp', { account: '1069', padAccount }).bind('both').toString('hex', 20, 36);
    expect(digestOf(false)).toBe('53c6c27a9c012e1f1ff09be125ddbf46');
    expect(digestOf(true)).toBe(
      loginDigest({ account: '1069', password: 'secret', timestamp: 301000000, padTo: 0 }, 11),
    );
  });

  test('SGIP', () => {
    at('2027-11-20T20:32:25+08:00');
    const bind = codec('sgip', { account: 'user', password: 'pass', nodeId: 3010012345 }).bind('send');
    expect(bind.fill(0, 16, 20)).toEqual(
      bytes('0000003d 00000001 b36924b9 42c4f1d9 00000000 01', text('user', 16), text('pass', 16), text('', 8)),
    );
  });

  test.each(['cmpp2', 'cmpp3'])('%s takes an answer in either shape, whatever its digest', (name) => {
    for (const [accepted, refused] of [
      ['00', '04'],
      ['00000000', '00000004'],
    ] as const) {
      const answer = (status: string) => codec(name).read(packet('80000001 00000001', status, 'ab'.repeat(16), '20'));
      expect(answer(accepted)).toEqual({ kind: 'bound' });
      expect(answer(refused)).toMatchObject({ kind: 'bindRefused', fault: 'version' });
    }
  });
});

describe('submits', () => {
  const part = { ...partsOf('电费', { priority: 'high' })[0]!, concat: { reference: 7, total: 2, number: 1 } };
  const CONTENT = '050003070201 75358d39';
  const EXPIRY = '271120203325032+';
  const submitIn = (name: string, settings: object = {}) => {
    at('2027-11-20T20:32:25+08:00');
    return codec(name, { serviceId: 'BILL', ...settings }).submit(part);
  };

  test.each([
    ['cmpp2', 21, '', 8, 138 + 21],
    ['cmpp3', 32, '00', 20, 163 + 32],
  ])('%s', (name, width, type, end, size) => {
    expect(submitIn(name)).toHaveLength(size + 10);
    expect(submitIn(name)).toEqual(
      packet(
        '00000004 00000000',
        text('', 8),
        '02 01 01 09',
        text('BILL', 10),
        2,
        text('', width),
        type,
        '00 01 08',
        text('90123401000000'),
        text(EXPIRY, 17),
        text('', 17),
        text('95598', 21),
        1,
        text('13900000001', width),
        type,
        10,
        CONTENT,
        text('', end),
      ),
    );
  });

  test('sgip', () => {
    const submit = submitIn('sgip', { account: '3010012345' });
    expect(submit).toHaveLength(143 + 21 + 10);
    expect(submit.fill(0, 16, 20)).toEqual(
      packet(
        '00000003 b36924b9 42c4f1d9 00000000',
        text('95598', 21),
        text('0'.repeat(21)),
        1,
        text('8613900000001', 21),
        text('12345'),
        text('BILL', 10),
        1,
        text('0', 6),
        text('0', 6),
        '00 02 09',
        text(EXPIRY),
        text('', 16),
        '01 00 01 08 00 0000000a',
        CONTENT,
        text('', 8),
      ),
    );
  });

  test('smgp', () => {
    expect(submitIn('smgp')).toHaveLength(126 + 21 + 10 + 15);
    expect(submitIn('smgp', { corpId: '123', countryCode: true })).toEqual(
      packet(
        '00000002 00000000 06 01 03',
        text('BILL', 10),
        text('00000000000000'),
        8,
        text(EXPIRY, 17),
        text('', 17),
        text('95598', 21),
        text('', 21),
        1,
        text('8613900000001', 21),
        10,
        CONTENT,
        text('', 8),
        '0002 0001 01 0009 0001 02 000a 0001 01',
        '0010 0008',
        text('123', 8),
      ),
    );
  });

  test('GBK is for single messages that it can spell', () => {
    expect(splitText('电费', 'gbk')).toEqual({ encoding: 'gbk', parts: [bytes('b5e7b7d1')] });
    for (const other of ['电😀', '5€', 'a'.repeat(71)]) expect(splitText(other, 'gbk').encoding).toBe('ucs2');
  });

  test('a response gives its id as bytes; one that is cut short proves nothing', () => {
    const resultOf = (name: string, ...body: string[]) =>
      (codec(name, { resultCodes: { 100: 'accepted' } }).read(packet('80000004 00000001', ...body)) as any).result;
    const accepted = { kind: 'accepted', id: 'ba52064134fd0001' };
    expect(resultOf('cmpp2', accepted.id, '00')).toEqual(accepted);
    expect(resultOf('cmpp3', accepted.id, '00000064', 'ffff')).toEqual(accepted);
    expect(resultOf('cmpp3', accepted.id, '00')).toEqual({ kind: 'unknown' });
    expect(resultOf('cmpp3', accepted.id, '0000000d')).toEqual({ kind: 'refused', code: '13' });
    expect(resultOf('cmpp2', accepted.id, '0d')).toEqual({ kind: 'unknown', code: '13' });
  });
});

test.each([
  ['25', {}, 'refused'],
  ['22', {}, 'settings'],
  ['22', { alphabet: 'gbk' }, 'refused'],
  ['22', { alphabet: 'gbk', resultCodes: { '0x22': 'settings' } }, 'settings'],
])('SMGP status 0x%s under %j is %s', (status, settings, kind) => {
  const response = packet('80000002 00000001', text('', 13), status);
  expect(codec('smgp', settings).read(response)).toMatchObject({ result: { kind } });
});

describe('reports', () => {
  const OUTER = '0102030405060708';
  const cmpp3 = (stat: string, width: number, linkId = 20) =>
    packet(
      '00000005 00000009',
      OUTER,
      text('95598', 21),
      text('', 13),
      text('13900000001', 32),
      '00 01',
      39 + width,
      'ba52002034fd0001',
      text(stat, 7),
      text('27112020322711202033'),
      text('8613900000001', width),
      'ffffffff',
      text('', linkId),
    );

  test.each([
    [21, 20],
    [32, 20],
    [32, 8],
    [21, 0],
  ])('CMPP 3.0, with a number of %i bytes and a LinkID of %i', (width, linkId) => {
    const frame = cmpp3('DELIVRD', width, linkId);
    expect(codec('cmpp3').read(frame)).toMatchObject({
      receipt: { id: 'ba52002034fd0001', recipient: '8613900000001', state: 'delivered' },
    });
    expect(codec('cmpp3').acknowledge(frame, true)).toEqual(packet('80000005 00000009', OUTER, '00000000'));
  });

  test.each([
    ['MK:0001', 'failed'],
    ['MK00001', 'failed'],
    ['EXPIRED', 'failed'],
    ['ACCEPTD', 'intermediate'],
    ['UNKNOWN', 'unknown'],
    ['MC:0151', 'unknown'],
    ['640', 'failed'],
    ['DELIVER', 'unknown'],
    ['SUCCESS', 'unknown'],
    ['000', 'unknown'],
    ['', 'unknown'],
  ])('a CMPP stat of "%s" is %s', (stat, state) => {
    expect(codec('cmpp3').read(cmpp3(stat, 32))).toMatchObject({ receipt: { stat, state } });
  });

  // The id holds a NUL, a space and the label "stat:".
  const ID = '0020737461743a41ff00';
  const smgp = (tail: string) =>
    packet(
      '00000003 00000009',
      OUTER,
      '0000 01 00',
      text('20271120203225'),
      text('18900000001', 21),
      text('95598', 21),
      13 + tail.length,
      text('id:'),
      ID,
      text(tail),
      text('', 8),
    );
  const USUAL = ` sub:001 dlvrd:001 submit date:2711202032 done date:2711202033 stat:UNDELIV err:005 text:${'012stat:DELIVRD'.padEnd(20, '\0')}`;

  test.each([
    ['its usual 122 bytes', USUAL],
    [
      'capitals and underscores',
      USUAL.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()).replaceAll(' Date', '_Date'),
    ],
    ['no text', USUAL.slice(0, -20)],
    ['values out of place', USUAL.replace('sub:001 dlvrd:001 ', '')],
    ['labels that are not known', USUAL.replace(' stat:', '\0xxxx=').replace(' err:', '\0yyy=')],
  ])('SMGP, with %s', (_, tail) => {
    expect(13 + USUAL.length).toBe(122);
    expect(codec('smgp').read(smgp(tail))).toMatchObject({
      receipt: { id: ID, recipient: '18900000001', state: 'failed', stat: 'UNDELIV', error: '005' },
    });
    expect(codec('smgp').acknowledge(smgp(tail), true)).toEqual(packet('80000003 00000009', OUTER, '0000 00000000'));
  });

  test.each([
    [0, 0, { state: 'delivered' }],
    [1, 0, { state: 'intermediate' }],
    [2, 0xb6, { state: 'failed', error: '182' }],
  ])('SGIP, in state %i', (state, error, receipt) => {
    const frame = packet(
      '00000005 00000001 00000002 00000003 b36924b942c4f1d900000000 00',
      text('8613000000001', 21),
      state,
      error,
      text('', 8),
    );
    expect(frame).toHaveLength(64);
    expect(codec('sgip').read(frame)).toMatchObject({ receipt: { id: 'b36924b942c4f1d900000000', ...receipt } });
    expect(codec('sgip').acknowledge(frame, true)).toEqual(
      packet('80000005 00000001 00000002 00000003 00', text('', 8)),
    );
  });

  test('one that is cut short is kept as it came', () => {
    const frame = cmpp3('DELIVRD', 32).subarray(0, 100);
    expect(codec('cmpp3').read(frame)).toEqual({
      kind: 'receipt',
      receipt: { state: 'unknown', raw: expect.stringContaining(frame.toString('hex')) },
    });
  });
});

test('SMGP finds the header flag among other parameters, and reads GB18030 after a 16-bit reference', () => {
  const frame = packet(
    '00000003 00000009',
    text('', 10),
    '00 0f',
    text('', 14),
    text('18900000001', 21),
    text('95598', 21),
    15,
    '06080412340201 b5e7b7d1 9439fc36',
    text('', 8),
    '7777 0002 0002',
    '0002 0001 01',
  );
  expect(codec('smgp').read(frame)).toMatchObject({
    inbound: { text: '电费😀', concat: { reference: 0x1234, total: 2, number: 1 } },
  });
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
