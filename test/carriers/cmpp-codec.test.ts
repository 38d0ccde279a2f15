// Packets here are put together by hand from the specifications' tables, and owe nothing to our layouts.
import { faceOf } from '../../core/carriers/simulator/simulator';
import { at, codec, CONTENT, EXPIRY, first, OUTER, submitIn } from './china';
import { bytes, packet, text } from './helpers';

afterEach(() => jest.restoreAllMocks());

describe('logins', () => {
  beforeEach(() => at('2027-03-01T00:00:00+08:00'));

  test('byte for byte', () => {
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

describe('reports', () => {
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

  test('one that is cut short is kept as it came', () => {
    const frame = cmpp3('DELIVRD', 32).subarray(0, 100);
    expect(codec('cmpp3').read(frame)).toEqual({
      kind: 'receipt',
      receipt: { state: 'unknown', raw: expect.stringContaining(frame.toString('hex')) },
    });
  });
});
