import fc from 'fast-check';
import { idKey, receiptKeys } from '../../core/domain/receipt-ids';

test.each([
  ['058213', '58213'],
  ['7FA3BC01', '7fa3bc01'],
  ['0000', '0'],
  ['k7qz-MW41x', 'k7qz-mw41x'],
])('the key of %s is %s', (id, key) => {
  expect(idKey(id)).toBe(key);
});

test('the id from its own field comes first, is never respelt, and is not repeated', () => {
  expect(receiptKeys({ id: '880045', textId: '17' }, 'same')).toEqual({ sure: ['880045', '17'], guessed: [] });
  expect(receiptKeys({ id: '3E9A11', textId: '4102673' }, 'hex_to_dec')).toEqual({ sure: ['3e9a11'], guessed: [] });
  expect(receiptKeys({ id: '16' }, 'auto')).toEqual({ sure: ['16'], guessed: [] });
  expect(receiptKeys({}, 'auto')).toEqual({ sure: [], guessed: [] });
});

test('only auto guesses, and only in the bases that the id could be in', () => {
  expect(receiptKeys({ textId: '016' }, 'auto')).toEqual({ sure: ['16'], guessed: ['10', '22'] });
  expect(receiptKeys({ textId: 'FF' }, 'auto')).toEqual({ sure: ['ff'], guessed: ['255'] });
  expect(receiptKeys({ textId: '7' }, 'auto')).toEqual({ sure: ['7'], guessed: [] });
  expect(receiptKeys({ textId: 'k7-q' }, 'auto')).toEqual({ sure: ['k7-q'], guessed: [] });
});

test('an id that is no number in the pinned base is taken as it stands', () => {
  expect(receiptKeys({ textId: 'ab' }, 'hex_to_dec').sure).toEqual(['ab']);
  expect(receiptKeys({ textId: 'k7-q' }, 'dec_to_hex').sure).toEqual(['k7-q']);
});

test('an id of any size is found from its other spelling', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 2n ** 128n), (id) => {
      const [hex, decimal] = [`00${id.toString(16).toUpperCase()}`, `0${id}`];
      expect(receiptKeys({ textId: decimal }, 'hex_to_dec').sure).toEqual([idKey(hex)]);
      expect(receiptKeys({ textId: hex }, 'dec_to_hex').sure).toEqual([idKey(decimal)]);
      expect(Object.values(receiptKeys({ textId: decimal }, 'auto')).flat()).toContain(idKey(hex));
    }),
    { seed: 1 },
  );
});
