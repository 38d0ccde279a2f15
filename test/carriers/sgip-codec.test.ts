// Packets here are put together by hand from the specifications' tables, and owe nothing to our layouts.
import { at, codec, CONTENT, EXPIRY, submitIn } from './china';
import { bytes, packet, text } from './helpers';

afterEach(() => jest.restoreAllMocks());

test('a login', () => {
  at('2027-11-20T20:32:25+08:00');
  const bind = codec('sgip', { account: 'user', password: 'pass', nodeId: 3010012345 }).bind('send');
  expect(bind.fill(0, 16, 20)).toEqual(
    bytes('0000003d 00000001 b36924b9 42c4f1d9 00000000 01', text('user', 16), text('pass', 16), text('', 8)),
  );
});

test('a submit', () => {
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

test.each([
  [0, 0, { state: 'delivered' }],
  [1, 0, { state: 'intermediate' }],
  [2, 0xb6, { state: 'failed', error: '182' }],
])('a report in state %i', (state, error, receipt) => {
  const frame = packet(
    '00000005 00000001 00000002 00000003 b36924b942c4f1d900000000 00',
    text('8613000000001', 21),
    state,
    error,
    text('', 8),
  );
  expect(frame).toHaveLength(64);
  expect(codec('sgip').read(frame)).toMatchObject({ receipt: { id: 'b36924b942c4f1d900000000', ...receipt } });
  expect(codec('sgip').acknowledge(frame, true)).toEqual(packet('80000005 00000001 00000002 00000003 00', text('', 8)));
});
