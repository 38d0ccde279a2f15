// Packets here are put together by hand from the specifications' tables, and owe nothing to our layouts.
import { loginDigest } from '../../core/carriers/china/fields';
import { faceOf } from '../../core/carriers/simulator/simulator';
import { at, codec, CONTENT, EXPIRY, first, OUTER, submitIn } from './china';
import { bytes, packet, text } from './helpers';

afterEach(() => jest.restoreAllMocks());

describe('logins', () => {
  beforeEach(() => at('2027-03-01T00:00:00+08:00'));

  test('byte for byte', () => {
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
});

describe('submits', () => {
  test('byte for byte', () => {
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

  test.each([
    ['25', {}, 'refused'],
    ['22', {}, 'settings'],
    ['22', { alphabet: 'gbk' }, 'refused'],
    ['22', { alphabet: 'gbk', resultCodes: { '0x22': 'settings' } }, 'settings'],
  ])('SMGP status 0x%s under %j is %s', (status, settings, kind) => {
    const response = packet('80000002 00000001', text('', 13), status);
    expect(codec('smgp', settings).read(response)).toMatchObject({ result: { kind } });
  });
});

describe('reports', () => {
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
