import fc from 'fast-check';
import { type Alphabet, decodeText, splitText } from '../../core/domain/text';

const sizes = (text: string, alphabet: Alphabet = 'gsm') => splitText(text, alphabet).parts.map((part) => part.length);

test.each([
  ['gsm', 'a@b_$€', 'gsm', '61006211021b65'],
  ['ascii', 'a@b_[', 'ascii', '6140625f5b'],
  ['ucs2', 'a', 'ucs2', '0061'],
  ['gsm', '电费', 'ucs2', '75358d39'],
  ['gsm', '`', 'ucs2', '0060'],
  ['gsm', '\x1b', 'ucs2', '001b'],
  ['ascii', 'é', 'ucs2', '00e9'],
  ['gsm', '', 'gsm', ''],
] as const)('on a channel set to %s, %j goes as %s', (alphabet, text, encoding, hex) => {
  expect(splitText(text, alphabet)).toEqual({ encoding, parts: [Buffer.from(hex, 'hex')] });
});

test('one part holds 160 septets or 70 units, and a part of several 153 or 67', () => {
  expect(sizes('a'.repeat(160))).toEqual([160]);
  expect(sizes('a'.repeat(161))).toEqual([153, 8]);
  expect(sizes('电'.repeat(70))).toEqual([140]);
  expect(sizes('电'.repeat(71))).toEqual([134, 8]);
});

test('an extension character counts twice, and stays with its escape', () => {
  expect(sizes(`${'a'.repeat(159)}€`)).toEqual([153, 8]);
  expect(sizes(`${'a'.repeat(152)}€${'a'.repeat(10)}`)).toEqual([152, 12]);
  expect(sizes('['.repeat(81), 'ascii')).toEqual([76, 5]);
});

test('a surrogate pair stays whole', () => {
  expect(sizes(`${'я'.repeat(66)}😀${'я'.repeat(5)}`)).toEqual([132, 14]);
});

test('bytes that are not quite text still decode', () => {
  expect(decodeText(Buffer.from('006100', 'hex'), 'ucs2')).toBe('a');
  expect(decodeText(Buffer.from('1b41ff1b', 'hex'), 'gsm')).toBe('A\ufffd');
});

test('any text comes back from its parts, each decoded alone and each within its size', () => {
  const from = (characters: string) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 500, size: 'max' });
  const texts = fc.oneof(from('ab@€[é\n'), from('ab_{~ '), from('电😀a'), fc.string({ unit: 'binary', size: 'large' }));
  fc.assert(
    fc.property(texts, fc.constantFrom<Alphabet>('gsm', 'ascii', 'ucs2'), (text, alphabet) => {
      const { encoding, parts } = splitText(text, alphabet);
      const pieces = parts.map((part) => decodeText(part, encoding));
      expect(pieces.join('')).toBe(text);
      expect(pieces.filter((piece) => /\p{Surrogate}/u.test(piece))).toEqual([]);
      const [alone, ofSeveral] = encoding === 'ucs2' ? [140, 134] : [160, 153];
      expect(Math.max(...parts.map((part) => part.length))).toBeLessThanOrEqual(parts.length > 1 ? ofSeveral : alone);
    }),
    { seed: 1, numRuns: 400 },
  );
});
