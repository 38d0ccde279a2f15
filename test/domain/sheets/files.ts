import { Readable } from 'node:stream';
import { strToU8, zipSync } from 'fflate';
import { Refusal } from '../../../core/domain/refusal';
import { openSheet, type SheetOptions, type SheetRow } from '../../../core/domain/sheets';

export async function read(file: string | Buffer | Readable, options: SheetOptions = {}) {
  const sheet = await openSheet(file instanceof Readable ? file : Readable.from([Buffer.from(file)]), options);
  const rows: SheetRow[] = [];
  for await (const page of sheet.pages) rows.push(...page);
  const { columns, phoneColumn, accountColumn } = sheet;
  return { columns, phoneColumn, accountColumn, rows, cells: rows.map((row) => row.cells) };
}

export async function refusalOf(file: string | Buffer | Readable, options?: SheetOptions) {
  const outcome = await read(file, options).catch((error) => error);
  expect(outcome).toBeInstanceOf(Refusal);
  return outcome.message as string;
}

/** A shared string, a number, a number with a format's id or pattern, or a cell's own XML. */
export type Cell = string | number | [number, number | string] | { xml: string };

interface Book {
  sheets: { name?: string; state?: string; rows: Cell[][] }[];
  date1904?: boolean;
  /** Changes the parts before they are packed. */
  edit?: (parts: Record<string, string>) => void;
  level?: 0 | 1;
}

const escaped = (text: string) => text.replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const links = (all: string[][]) =>
  `<Relationships>${all.map(([kind, path], index) => `<Relationship Id="r${index}" Type="${TYPES}/${kind}" Target="${path}"/>`).join('')}</Relationships>`;

export const zip = (parts: Record<string, string>, level: 0 | 1 = 1) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), {
      level,
      mtime: '2026-01-01',
    }),
  );

export function workbook({ sheets, date1904, edit, level }: Book) {
  const strings: string[] = [];
  const formats: (number | string)[] = [0];
  function cellXml(cell: Cell, column: number, row: number) {
    const at = `r="${String.fromCharCode(65 + column)}${row}"`;
    if (typeof cell === 'string') return cell && `<c ${at} t="s"><v>${strings.push(cell) - 1}</v></c>`;
    if (typeof cell === 'number') return `<c ${at}><v>${cell}</v></c>`;
    return 'xml' in cell ? cell.xml : `<c ${at} s="${formats.push(cell[1]) - 1}"><v>${cell[0]}</v></c>`;
  }
  const rowXml = (cells: Cell[], index: number) =>
    cells.length
      ? `<row r="${index + 1}">${cells.map((cell, column) => cellXml(cell, column, index + 1)).join('')}</row>`
      : '';
  const parts: Record<string, string> = {};
  sheets.forEach(({ rows }, index) => {
    parts[`xl/sheet${index}.xml`] = `<worksheet><sheetData>${rows.map(rowXml).join('')}</sheetData></worksheet>`;
  });
  const tabs = sheets.map(
    ({ name = 'Sheet', state = 'visible' }, index) => `<sheet name="${name}" state="${state}" r:id="r${index}"/>`,
  );
  const custom = formats.map((code, index) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + index}" formatCode="${escaped(code)}"/>` : '',
  );
  const styles = formats.map((code, index) => `<xf numFmtId="${typeof code === 'string' ? 164 + index : code}"/>`);
  Object.assign(parts, {
    '_rels/.rels': links([['officeDocument', 'xl/workbook.xml']]),
    'xl/_rels/workbook.xml.rels': links([
      ...sheets.map((_, index) => ['worksheet', `sheet${index}.xml`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', '/xl/strings.xml'],
    ]),
    'xl/workbook.xml': `<workbook xmlns:r="${TYPES}"><workbookPr date1904="${date1904 ? 1 : 0}"/><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet><numFmts>${custom.join('')}</numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings.map((text) => `<si><t>${escaped(text)}</t></si>`).join('')}</sst>`,
  });
  edit?.(parts);
  return zip(parts, level);
}

export const xlsx = (rows: Cell[][], book: Omit<Book, 'sheets'> = {}) => workbook({ sheets: [{ rows }], ...book });
