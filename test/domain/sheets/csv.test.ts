import { PassThrough, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { encode } from 'iconv-lite';
import { openSheet } from '../../../core/domain/sheets';
import { read, refusalOf } from './files';

const CLEAN = '手机号,户号,姓名,金额\n13900000001,0012,张三,58.20\n13900000002,0013,"王,五",0.50\n';
const CELLS = [
  ['13900000001', '0012', '张三', '58.20'],
  ['13900000002', '0013', '王,五', '0.50'],
];
const delimited = (mark) => CLEAN.replace(/,(?!五)/g, mark);
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const LONG_ASCII = 'phone,name\n' + '13900000001,Ann\n'.repeat(9998);

describe('a list as offices save it', () => {
  test.each<[string, string | Buffer, number[]?]>([
    ['clean', CLEAN],
    ['GBK', encode(CLEAN, 'gbk')],
    ['UTF-8 with a mark', `\ufeff${CLEAN}`],
    ["Excel's Unicode Text", encode(delimited('\t'), 'utf16le', { addBOM: true })],
    ['UTF-16BE', encode(CLEAN, 'utf16be', { addBOM: true })],
    ['UTF-16 without a mark', encode(CLEAN, 'utf16le')],
    ['semicolons', delimited(';')],
    ['bars', delimited('|')],
    ['a sep= line', `\ufeffsep=;\r\n${delimited(';')}`],
    ['mixed line endings', CLEAN.replace('\n', '\r\n').replace('20\n', '20\r').trim()],
    ['titles', `三月电费, 城东, 第一批\n联系电话;13800000000\n\n${delimited(';')}`, [5, 6]],
    ['empty rows', CLEAN.replace(/\n/g, '\n\n , ,,\n'), [4, 7]],
    ['empty columns', `,${CLEAN.replace(/\n/g, ',,\n,').replace(/,(?=户号|001)/g, ',,')}`],
    ['a delimiter after every row', CLEAN.replace(/0\n/g, '0,\n')],
    ['padding', CLEAN.replace('手机号', '\u3000手机号 ').replace('张三', ' 张三\u200b\t')],
    ['full-width digits', CLEAN.replace('13900000001', '１３９０００００００１').replace('58.20', '５８．２０')],
    ['text formulas', CLEAN.replace('0012', '="0012"').replace('0013', '"=""0013"""')],
  ])('%s', async (_, file, rows = [2, 3]) => {
    const sheet = await read(file);
    expect(sheet).toMatchObject({ columns: ['手机号', '户号', '姓名', '金额'], phoneColumn: 0, accountColumn: 1 });
    expect(sheet.rows).toEqual(CELLS.map((cells, index) => ({ row: rows[index], cells })));
  });

  test('a quoted line break is not a row', async () => {
    expect((await read('phone,note\r\n13900000001,"a\r\n""b"""\r\n13900000002\r\n')).rows).toEqual([
      { row: 2, cells: ['13900000001', 'a\n"b"'] },
      { row: 3, cells: ['13900000002', ''] },
    ]);
  });

  test('a bare column of numbers needs no header', async () => {
    const sheet = await read('1390000\n+86 139 0000 0002\n\n13900000003');
    expect([sheet.columns, sheet.rows.map(({ row }) => row)]).toEqual([['phone'], [1, 2, 4]]);
  });
});

describe('the header', () => {
  test.each([' PHONE ', 'Mobile No.', 'phone_number', 'ｍｏｂｉｌｅ', '*手机号码（必填）', '联系电话', '手 机'])(
    '"%s" heads the numbers',
    async (name) => expect((await read(`name,${name}\nAnn,13900000001`)).phoneColumn).toBe(1),
  );

  test('columns can be named, and are found however they are typed', async () => {
    const file = Readable.from(['手机号,备用,户号,Meter,Note,note\n13900000001,13900000002,1,2,a,b']);
    const sheet = await openSheet(file, { phoneColumn: '备用', accountColumn: ' meter' });
    const found = [sheet.phoneColumn, sheet.accountColumn, sheet.columnOf('ＭＥＴＥＲ'), sheet.columnOf('x')];
    expect(found).toEqual([1, 3, 3, undefined]);
    expect(() => sheet.columnOf('note')).toThrow('more than one column named "note"');
    await sheet.close();
  });

  test('wanted names tell it from a note above', async () => {
    const sheet = await read('电话,见下表,勿外传\n手机,金额\n13900000001,5', { wanted: ['金额'] });
    expect(sheet.rows).toEqual([{ row: 3, cells: ['13900000001', '5'] }]);
  });
});

describe('a row that cannot be trusted', () => {
  test.each([
    ['13900000001,王,五,0.50', /4 cells for 3 columns/],
    ['13900000001,王,五,', /4 cells for 3 columns/],
    ['13900000001,张三,#N/A', /"amount".*#N\/A/],
    ['13900000001,张三,1.23E+17', /"amount".*shortened by Excel/],
    ['13900000001,锟斤拷,1', /"name".*garbled/],
    ['13900000001,"a"b",1', /stray quotation mark/],
    ['13900000001,"Ann,1\n13900000003,Bob",2', /seems to hold the next rows/],
  ])('%j', async (line, fault) => {
    const { rows } = await read(`phone,name,amount\n${line}\n13900000002,5" pipe,5.82E+01\n`);
    expect(rows[0].fault).toMatch(fault);
    expect(rows[1]).toEqual({ row: 3, cells: ['13900000002', '5" pipe', '5.82E+01'] });
  });

  test('damage in a column that nobody wants reads as empty', async () => {
    const { rows } = await read('phone,name,amount\n13900000001,Ann,#REF!', { wanted: ['name'] });
    expect(rows).toEqual([{ row: 2, cells: ['13900000001', 'Ann', ''] }]);
  });
});

describe('encodings', () => {
  test.each(['gbk', 'utf8'])('%s that first shows late in the file', async (encoding) => {
    const { rows } = await read(bytes(LONG_ASCII, encode('13900000002,张三\n', encoding)));
    expect(rows.at(-1)).toEqual({ row: 10_000, cells: ['13900000002', '张三'] });
  });

  test.each(['gbk', 'utf8'])('a single name in %s, whichever it is', async (encoding) => {
    const names = [...'王李张刘郑谢叶钱石毛'].flatMap((surname) =>
      [...'伟平芳强英萍鑫婷'].map((given) => surname + given),
    );
    for (const name of names)
      expect((await read(encode(`phone,name\n13900000001,${name}\n`, encoding))).cells[0][1]).toBe(name);
  });

  test('GBK with rare characters', async () => {
    expect(
      (await read(encode('手机号,姓名\n13900000001,王喆\n13900000002,刘䶮\n', 'gb18030'))).cells.map(
        (cells) => cells[1],
      ),
    ).toEqual(['王喆', '刘䶮']);
  });

  test.each(['José', '¥58', '3m³', 'Иван', 'ئالىم', '😀'])('%s in UTF-8', async (text) => {
    expect((await read(`phone,name\n13900000001,${text}`)).cells[0][1]).toBe(text);
  });
});

describe('a file that is refused', () => {
  const gbkRows = encode('13900000001,李四\n'.repeat(9998), 'gbk');
  test.each<[string, string | Buffer, RegExp, object?]>([
    ['empty', '', /is empty/],
    ['blank', '\n,,\n', /has no rows/],
    ['no number column', '名单\n姓名;金额\n张三;5', /no number column among "姓名", "金额".*phoneColumn/],
    ['no header', '13900000001,张三\n', /has no header/],
    ['two number columns', '手机号,联系电话\n1,2', /2 possible number columns, "手机号", "联系电话".*phoneColumn/],
    ['two account columns', 'phone,户号,用户编号\n1,2,3', /2 possible account columns.*accountColumn/],
    ['a wrong phoneColumn', CLEAN, /phoneColumn "tel" is not a column.*"姓名"/, { phoneColumn: 'tel' }],
    ['a wrong accountColumn', CLEAN, /accountColumn "id" is not a column/, { accountColumn: 'id' }],
    ['an unclosed quote', `${CLEAN}13900000003,1,"李四,2\n13900000004,1,a,2\n`, /quotation mark in row 4/],
    ['a quote that a later cell closes', `phone,a\n1,"x\n2,"y"\n`, /quotation mark in row 2/],
    ['an unclosed quote in a long file', `phone,a\n1,"x\n${LONG_ASCII.repeat(5)}`, /row 2.*quotation mark/],
    ['GBK after UTF-8', bytes('phone,name\n', '13900000001,李四\n'.repeat(9998), gbkRows), /bytes in row 10000/],
    ['UTF-8 after GBK', bytes('phone,name\n', gbkRows, '13900000002,张三\n'), /bytes in row 10000/],
    ['Windows-1252, late', bytes(LONG_ASCII, encode('13900000002,Ménard\n', 'cp1252')), /"CSV UTF-8"/],
    ['Windows-1252 that could be GBK', encode('phone,name\n13900000002,Conceição\n', 'cp1252'), /"CSV UTF-8"/],
    ['Big5', encode('phone,name\n13900000001,陳大文\n13900000002,林志玲\n', 'big5'), /"CSV UTF-8"/],
    ['cut inside a character', Buffer.from('phone,姓名\n13900000001,张三').subarray(0, -1), /"CSV UTF-8"/],
    ['UTF-16 cut inside a character', encode(`\ufeff${CLEAN}139`, 'utf16le').subarray(0, -1), /"CSV UTF-8"/],
    ['a PDF', '%PDF-1.7\n', /PDF/],
    ['gzip', gzipSync(CLEAN), /compressed archive/],
    ['a web page', '<html><table>', /web page/],
    ['a form upload', '--x1\r\nContent-Disposition: form-data\r\n\r\nphone\r\n13900000001', /multipart form/],
    ['too many columns', `phone${',a'.repeat(500)}`, /more than 500 columns in row 1/],
    ['a long cell', `phone,a\n1,${'x'.repeat(32_768)}`, /too much text in row 2/],
  ])('%s', async (_, file, message, options = {}) => expect(await refusalOf(file, options)).toMatch(message));

  test('a row without end is refused without being read', async () => {
    const endless = new Readable({ read: () => endless.push('x'.repeat(50_000)) });
    expect(await refusalOf(endless)).toMatch(/characters in row 1/);
    expect(endless.destroyed).toBe(false);
  });
});

describe('the source', () => {
  test.each([new Error('reset'), undefined])('that breaks off (%s) fails the pages', async (error) => {
    const source = new PassThrough();
    source.write(LONG_ASCII);
    const pages = (await openSheet(source)).pages[Symbol.asyncIterator]();
    expect((await pages.next()).value).toHaveLength(2000);
    source.destroy(error);
    const rest = async () => {
      while (!(await pages.next()).done);
    };
    await expect(rest()).rejects.toThrow(error?.message ?? 'Premature close');
  });

  test('is read no further than the pages are, and is left to its owner', async () => {
    let given = 0;
    const source = new Readable({ read: () => source.push(given++ ? '13900000001\n'.repeat(1000) : 'phone\n') });
    for await (const page of (await openSheet(source)).pages) if (page[0].row > 4000) break;
    expect([given < 50, source.destroyed]).toEqual([true, false]);
  });
});
