import fc from 'fast-check';
import { SeenRows } from '../../core/domain/seen-rows';

test('repeated rows are found as a Map finds them, while the table grows', () => {
  const property = fc.property(fc.array(fc.nat(5000), { minLength: 4000, maxLength: 6000 }), (contents) => {
    const [seen, model] = [new SeenRows(), new Map<number, number>()];
    const found = contents.map((content, index) => seen.firstWith(String(content), index + 1));
    contents.forEach((content, index) => model.set(content, model.get(content) ?? index + 1));
    expect(found).toEqual(contents.map((content) => model.get(content)));
  });
  fc.assert(property, { seed: 1, numRuns: 5 });
});
