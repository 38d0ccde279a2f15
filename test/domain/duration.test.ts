import { durationMs, durationSchema } from '../../core/domain/duration';

test.each([
  ['100ms', 100],
  ['30s', 30_000],
  ['1.5m', 90_000],
  ['2h', 7_200_000],
  ['366d', 31_622_400_000],
])('%s is %i ms', (text, ms) => expect(durationMs(durationSchema.parse(text))).toBe(ms));

test.each(['99ms', '367d', '2', '2 h', '2H', '-1s', '1e3s', '1h30m', '', 7200])('%j is refused', (text) => {
  expect(durationSchema.safeParse(text).success).toBe(false);
});
