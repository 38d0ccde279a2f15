import { handsetDigits, parsePhone } from '../../core/domain/phone';

test.each([
  '13900000001',
  '139 0000 0001',
  '139-0000-0001',
  '139–0000–0001',
  '+86 139 0000 0001',
  '(+86) 139.0000.0001',
  '0086 13900000001',
  '8613900000001',
  '＋８６　１３９００００ ０００１',
  '\u202d139 0000 0001\u202c\t',
])('%j is +8613900000001', (written) => expect(parsePhone(written)).toBe('+8613900000001'));

test.each([
  ['+44 7911 123456', '+447911123456'],
  ['+44 (0)7911 123456', '+447911123456'],
  ['00852 9123 4567', '+85291234567'],
])('%j is %s', (written, number) => expect(parsePhone(written)).toBe(number));

test.each([
  '',
  '1390000000',
  '139000000012',
  '12900000001',
  '010 6552 9988',
  '+86 10 6552 9988',
  '1.39E+10',
  '13900000001,13900000002',
  '13900000001 ext 2',
  '+44 79',
  '+999 123456789',
])('%j is no handset', (written) => expect(parsePhone(written)).toBeUndefined());

test.each([
  ['+8613900000001', '8613900000001'],
  ['008613900000001', '8613900000001'],
  ['8610690001', undefined],
  ['95598', undefined],
  [undefined, undefined],
])('a receipt from %j names the handset %j', (named, digits) => expect(handsetDigits(named, '10690001')).toBe(digits));
