import fc from 'fast-check';
import { maskData, maskText } from '../../core/domain/masking';

test.each([
  ['+8613912345678', '+86139****5678'],
  ['请回电13912345678。', '请回电139****5678。'],
  ['139 1234 5678, 139-123-456-78', '139 **** 5678, 139-***-*56-78'],
  ['139.1234.5678', '139.****.5678'],
  ['１３９１２３４５６７８', '１３９****５６７８'],
  ['+65 9123 4567', '+65 **** 4567'],
  ['+1 (312) 555-0123', '+1 (31*) ***-0123'],
  ['1391234567813912345678', '139***************5678'],
])('%s is shown as %s', (text, masked) => expect(maskText(text)).toBe(masked));

test.each([
  '2027-01-13T13:14:15.167+08:00',
  '2027-01-13 13:14:15',
  'message-01391234-5678-7123-8123-139123456789',
  '192.168.100.200',
  '本期电费1391.23元，请致电95598',
  'submit date:2701021128',
])('%s is left alone', (text) => expect(maskText(text)).toBe(text));

test('no mobile number survives, whatever stands around it', () => {
  const around = fc.string({ unit: fc.constantFrom(...'0189 +-.a号'), maxLength: 8 });
  fc.assert(
    fc.property(around, fc.integer({ min: 13e9, max: 2e10 - 1 }), around, (before, number, after) => {
      expect(maskText(`${before}${number}${after}`)).not.toContain(String(number));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('keys and numeric columns are masked, and counts are not', () => {
  const data = { items: [{ '13912345678': null, phone: 13912345678, count: 33_000_000, ok: true }] };
  expect(maskData(data)).toEqual({
    items: [{ '139****5678': null, phone: '139****5678', count: 33_000_000, ok: true }],
  });
});
