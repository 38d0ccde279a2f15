import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { encode } from 'iconv-lite';
import { Refusal } from '../../../core/domain/refusal';
import { read, xlsx } from './files';

const seed = 20260315;
const text = fc.string({ unit: fc.constantFrom(...'张三喆路，a1 ,;\t"\n<&'), maxLength: 12 });

function chunked(file: Buffer, sizes: number[]) {
  const chunks: Buffer[] = [];
  for (let at = 0; at < file.length; at += chunks.at(-1)!.length)
    chunks.push(file.subarray(at, at + sizes[chunks.length % sizes.length]));
  return Readable.from(chunks);
}

test('a table comes back the same in any format, however its bytes arrive', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(text, text), { minLength: 1 }),
      fc.constantFrom(3, 3000),
      fc.constantFrom('utf8', 'gbk', 'utf16le', 'utf16be', 'xlsx'),
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.array(fc.integer({ min: 1, max: 999 }), { minLength: 1 }),
      async (texts, length, format, delimiter, ending, sizes) => {
        const rows = Array.from({ length }, (_, index) => [`${13900000000 + index}`, ...texts[index % texts.length]]);
        const table = [['手机号', '姓名', '地址'], ...rows];
        const csv = stringify(table, { delimiter, record_delimiter: ending, quoted_match: /\n/ });
        const file = format === 'xlsx' ? xlsx(table) : encode(csv, format, { addBOM: format.startsWith('utf16') });
        const expected = rows.map((cells, index) => ({ row: index + 2, cells: cells.map((cell) => cell.trim()) }));
        expect((await read(chunked(file, [...sizes, 50]))).rows).toEqual(expected);
      },
    ),
    { seed, numRuns: 60 },
  );
});

async function readsOrRefuses(file: Buffer) {
  const outcome = await read(file).catch((error) => error);
  if (outcome instanceof Refusal) return;
  expect(outcome).toHaveProperty('cells');
  expect(outcome.cells.join()).not.toContain('\ufffd');
}

test('random bytes are read or refused', async () => {
  const start = fc.constantFrom('', 'phone,name\n13900000001,', 'PK\x03\x04', '\xff\xfe', '\xef\xbb\xbfphone\n');
  await fc.assert(
    fc.asyncProperty(start, fc.uint8Array({ maxLength: 300, size: 'max' }), (first, rest) =>
      readsOrRefuses(Buffer.concat([Buffer.from(first, 'latin1'), rest])),
    ),
    { seed, numRuns: 300 },
  );
});

const TABLE = [
  ['phone', 'name', 'due'],
  [13900000001, '张三', [46096, 'yyyy"年"m"月";[<5]0.0']],
] as Parameters<typeof xlsx>[0];

test('a workbook with changed bytes is read or refused', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }), (changes) => {
      const file = xlsx(TABLE);
      for (const [at, byte] of changes) file[at % file.length] = byte;
      return readsOrRefuses(file);
    }),
    { seed, numRuns: 300 },
  );
});

test('a workbook with odd values in its XML is read or refused', async () => {
  const odd = fc.oneof(
    fc.constantFrom('', '-1', '1e99', '0.5', 'd', 's'),
    fc.stringMatching(/^[0#?/.,;ymdhE%@*_[\]\\]{1,8}$/),
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.nat(), odd, (part, place, value) => {
      const edit = (parts) => {
        const path = Object.keys(parts)[part % Object.keys(parts).length];
        const values = /(?<==")[^"]*|(?<=<v>)[^<]*/g;
        let left = place % (parts[path].match(values)?.length ?? 1);
        parts[path] = parts[path].replace(values, (old) => (left-- ? old : value));
      };
      return readsOrRefuses(xlsx(TABLE, { edit }));
    }),
    { seed, numRuns: 300 },
  );
});
