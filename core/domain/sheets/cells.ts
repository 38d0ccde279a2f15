import type { Header } from './header';
import { quoted, SHEET_LIMITS } from './limits';
import { isShortened, shortened } from './numbers';
import type { SheetRow } from './rows';

/** Stands for a formula that was saved without its result. */
export const UNCALCULATED = '#UNCALCULATED!';

const ERROR_VALUE = /^#(?:N\/A|NAME\?|GETTING_DATA|[A-Z/0]{3,12}!|#{3,})$/;
/** What is left of text that an earlier program decoded wrongly. */
// eslint-disable-next-line no-control-regex
const GARBLED = /[\0-\x08\x0e-\x1f\x7f-\x9f\ufffd\p{Cs}]|锟斤拷/u;

const WIDE_DIGITS = /[０-９]+/g;
const FIGURE = /^[\d０-９.,:/+\-．，：／＋－]+$/;

/** Digits typed with a Chinese keyboard. Punctuation changes only in a bare figure: in a sentence, "，" is meant. */
function narrowed(cell: string): string {
  if (!/[０-９．]/.test(cell)) return cell;
  return FIGURE.test(cell) ? cell.normalize('NFKC') : cell.replace(WIDE_DIGITS, (digits) => digits.normalize('NFKC'));
}

function damageOf(cell: string): string | undefined {
  if (cell === UNCALCULATED) return 'its formula has no saved result; open the file in Excel or WPS and save it';
  if (cell.startsWith('#') && ERROR_VALUE.test(cell)) return `it shows the error ${cell}; correct the cell`;
  return GARBLED.test(cell) ? 'it holds garbled characters; type the cell again' : undefined;
}

/** How many cells a sound row of a CSV file has at most: some exporters end every row but the header with a delimiter. */
export function usualWidth(header: Header, rows: SheetRow[]): number {
  const sample = rows.slice(0, SHEET_LIMITS.headRows);
  const widths = sample.map(({ cells }) => (cells.slice(header.width).some(Boolean) ? 0 : cells.length));
  return Math.max(header.width, widths.sort((a, b) => b - a)[Math.floor(widths.length / 2)] ?? 0);
}

interface Use {
  /** The columns whose damage spoils a row. Elsewhere a damaged cell reads as empty. */
  needed: (column: number) => boolean;
  /** The columns that `readPhone` and `readAccount` judge. */
  numbers: (number | undefined)[];
  /** For CSV, where a cell too many means that the others may have moved. */
  width: number | undefined;
}

/** Makes a row of the file into one cell for each named column, and says what is wrong with it. */
export function rowFitter(header: Header, { needed, numbers, width }: Use): (row: SheetRow) => SheetRow {
  const isShifted = (cells: string[]): boolean =>
    width !== undefined &&
    cells.length > header.width &&
    (cells.length > width || cells.slice(header.width).some(Boolean));

  return ({ row, cells: written, fault }) => {
    if (isShifted(written))
      fault ??= `has ${written.length} cells for ${header.width} columns; put quotation marks around a cell that holds a comma or other delimiter`;
    const cells = header.places.map((place, column) => {
      const cell = narrowed(written[place] ?? '');
      const damage = damageOf(cell) ?? (isShortened(cell) && !numbers.includes(column) ? shortened(cell) : undefined);
      if (damage && needed(column)) fault ??= `column ${quoted(header.columns[column] ?? '')}: ${damage}`;
      return damage ? '' : cell;
    });
    return fault ? { row, cells, fault } : { row, cells };
  };
}
