import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { openSheet } from '../../../core/domain/sheets';
import { type Cell, read, refusalOf, workbook, xlsx, zip } from './files';

const fixture = (name) => readFileSync(join(__dirname, '../../fixtures/sheets', name));
const LIST = [['手机号'], [13900000001]];
const withCell = (cell: Cell, book = {}) =>
  xlsx(
    [
      ['phone', 'value'],
      [13900000001, cell],
    ],
    book,
  );
const MARCH_15 = 46096;

test('a workbook from LibreOffice', async () => {
  const { rows, accountColumn } = await read(fixture('libreoffice.xlsx'));
  expect(accountColumn).toBe(1);
  expect(rows.slice(0, 2)).toEqual([
    { row: 2, cells: ['13900000001', '0012345678', '张三', '58.2', '2026-03-15', '12.50%', '1234.5'] },
    { row: 3, cells: ['8613900000002', '0012345679', '王,\n五', '3.5', '2026-03-16', '3.00%', '12'] },
  ]);
  expect(rows[2].fault).toMatch(/"金额".*#DIV\/0!/);
});

test.each<[Cell, string]>([
  [0.1 + 0.2, '0.3'],
  [123456789012345, '123456789012345'],
  [[12345, '0000000000'], '0000012345'],
  [[58.2, 2], '58.20'],
  [[1.005, '0.00_ '], '1.01'],
  [[1234.5, 4], '1,234.50'],
  [[1234.5, 7], '¥1,234.50'],
  [[1234.5, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '], '¥1,234.50'],
  [[-3, '0.00"元";[Red]\\-0.00"元"'], '-3.00元'],
  [[0.125, 10], '12.50%'],
  [[123456789012, 49], '123456789012'],
  [[13900000001, 11], '13900000001'],
  [[MARCH_15, 14], '2026/3/15'],
  [[MARCH_15 + 0.375, 22], '2026/3/15 9:00'],
  [[MARCH_15, 31], '2026年3月15日'],
  [[MARCH_15, 57], '2026年3月'],
  [[MARCH_15, 58], '3月15日'],
  [[0.5625, 32], '13时30分'],
  [[0.5625, 55], '下午1时30分'],
  [[0.5625, '上午/下午h"时"mm"分"'], '下午1时30分'],
  [[MARCH_15, '[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy'], '2026年3月15日'],
  [[MARCH_15, 'yyyy"年"m"月"d"日";@'], '2026年3月15日'],
  [[MARCH_15, '[$-804]aaaa;@'], '星期日'],
  [{ xml: '<c><f>A1*2</f><v>7.5</v></c>' }, '7.5'],
  [{ xml: '<c t="str"><f>A1</f><v>a &amp; b</v></c>' }, 'a & b'],
  [{ xml: '<c t="str"><f>""</f><v></v></c>' }, ''],
  [{ xml: '<c t="b"><v>1</v></c>' }, 'TRUE'],
  [{ xml: '<c t="inlineStr"><is><r><t>张</t></r> <r><t>三</t></r><rPh><t>zhang</t></rPh></is></c>' }, '张三'],
  ['a_x000D_\nb_x005F_x0041_', 'a\nb_x0041_'],
  ['长'.repeat(200), '长'.repeat(200)],
])('%j shows as the sheet does', async (cell, shown) => {
  expect((await read(withCell(cell))).rows).toEqual([{ row: 2, cells: ['13900000001', shown] }]);
});

test('dates count from 1904 where the workbook says so, and may be written out', async () => {
  const edit = (parts) => {
    parts['xl/sheet0.xml'] = parts['xl/sheet0.xml'].replace(
      '><v>1</v></c></row></sheetData>',
      ' t="d"><v>2026-03-15T00:00:00</v></c></row></sheetData>',
    );
  };
  for (const file of [withCell([MARCH_15 - 1462, 14], { date1904: true }), withCell([1, 14], { edit })])
    expect((await read(file)).cells[0][1]).toBe('2026/3/15');
});

test.each<[Cell, RegExp]>([
  [{ xml: '<c t="e"><v>#N/A</v></c>' }, /#N\/A/],
  [{ xml: '<c><f>A1*2</f><v/></c>' }, /formula has no saved result/],
  [[123456789012345000, '0'], /shortened by Excel/],
  [[13900000000, 11], /"1.39E\+10" was shortened/],
  [[-1, 14], /####/],
  ['张\ufffd', /garbled/],
])('%j spoils its row', async (cell, fault) => expect((await read(withCell(cell))).rows[0].fault).toMatch(fault));

test('rows keep their numbers, hidden ones are named, and prefixes do not matter', async () => {
  const edit = (parts) => {
    parts['xl/sheet0.xml'] = parts['xl/sheet0.xml'].replace('r="6"', 'r="6" hidden="1"').replace(/<(\/?)/g, '<$1x:');
  };
  const file = xlsx([['电费'], [], ['', '手机号'], [], ['', 13900000001, 'a note'], ['', 13900000002]], { edit });
  expect((await read(file)).rows).toEqual([
    { row: 5, cells: ['13900000001'] },
    { row: 6, cells: ['13900000002'], fault: expect.stringMatching(/hidden/) },
  ]);
});

test('the one visible sheet with recipients is read', async () => {
  const sheets = [
    { rows: [['说明'], ['咨询', 13800000000]] },
    { rows: [['手机号'], [13700000000]], state: 'hidden' },
    { rows: [['手机号']] },
    { rows: LIST },
    { rows: [] },
  ];
  expect((await read(workbook({ sheets }))).cells).toEqual([['13900000001']]);
});

function patched(file: Buffer, change: (file: Buffer) => void) {
  change(file);
  return file;
}
const twoSheets = (rows) =>
  workbook({
    sheets: [
      { name: '城东', rows: LIST },
      { name: '城西', rows },
    ],
  });
const container = Buffer.from('d0cf11e0a1b11ae1', 'hex');

test.each<[string, Buffer, RegExp]>([
  ['two lists', twoSheets(LIST), /2 sheets, "城东", "城西"/],
  [
    'a list that goes on without a header',
    twoSheets([
      [13900000002, 'a'],
      [13900000003, 'b'],
    ]),
    /2 sheets/,
  ],
  ['only hidden sheets', workbook({ sheets: [{ rows: LIST, state: 'veryHidden' }] }), /no visible sheet/],
  ['an .xls', fixture('libreoffice.xls'), /old \.xls.*\.xlsx/],
  ['a password', Buffer.concat([container, Buffer.from('EncryptedPackage', 'utf16le')]), /remove the password/],
  ['an .ods', zip({ 'content.xml': '' }), /OpenDocument/],
  ['a zipped list', zip({ 'list.csv': 'phone' }), /unpack it/],
  ['a cut upload', xlsx(LIST).subarray(0, -30), /damaged or incomplete/],
  ['a changed digit', patched(xlsx(LIST, { level: 0 }), (file) => file.write('8', file.indexOf('3900'))), /damaged/],
  ['broken XML', withCell({ xml: '<c><v>1</c>' }), /damaged/],
  ['a missing string', withCell({ xml: '<c t="s"><v>9</v></c>' }), /damaged/],
  ['a far column', withCell({ xml: '<c r="XFD2"><v>1</v></c>' }), /more than 500 columns in row 2/],
  ['a far row', withCell({ xml: '</row><row r="10000001">' }), /more than 10,000,000 rows/],
  ['a huge cell', withCell('x'.repeat(2_000_000)), /too much text/],
  [
    'a huge part',
    patched(xlsx(LIST), (file) => file.writeUInt32LE(3e9, file.indexOf('PK\x01\x02') + 24)),
    /unpacks to/,
  ],
])('%s is refused', async (_, file, message) => expect(await refusalOf(file)).toMatch(message));

const onLinux = existsSync('/proc/self/fd') ? test : test.skip;

onLinux('temporary files have no name, and are closed however the reading ends', async () => {
  const scratch = () =>
    readdirSync('/proc/self/fd')
      .map((fd) => `/proc/self/fd/${fd}`)
      .flatMap((link) => (existsSync(link) ? readlinkSync(link) : []))
      .filter((path) => /postrider-[\da-f-]{36}/.test(path));
  const file = xlsx([['phone'], ...Array.from({ length: 5000 }, () => [13900000001])]);
  const sheet = await openSheet(Readable.from([file]));
  expect(scratch()).toEqual([expect.stringMatching(/deleted/), expect.stringMatching(/deleted/)]);
  await sheet.close();
  await read(file);
  await refusalOf(file.subarray(0, -30));
  await refusalOf(xlsx([['name']]));
  expect(scratch()).toEqual([]);
});
