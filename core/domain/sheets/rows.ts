import { SHEET_LIMITS, tooManyColumns, tooManyRows, tooMuchText } from './limits';
import { peek } from './peek';

export interface SheetRow {
  /** As a spreadsheet shows it: a quoted line break does not count, and an empty row does. */
  row: number;
  /** Trimmed text, as the sheet shows it; one for each of the sheet's columns. */
  cells: string[];
  /** Why this row cannot be trusted. */
  fault?: string;
}

/** What a format's reader gives: the filled rows, with their cells where the file has them, a few milliseconds' work at a time. */
export type Batches = AsyncGenerator<SheetRow[], void>;

/** Trims a row's cells in place and holds it to the limits. False if it is empty. */
export function tidy(row: number, cells: string[]): boolean {
  if (row > SHEET_LIMITS.rows) throw tooManyRows();
  let characters = 0;
  for (let index = 0; index < cells.length; index++) {
    const cell = (cells[index] = trim(cells[index] ?? ''));
    if (cell && index >= SHEET_LIMITS.columns) throw tooManyColumns(row);
    characters += cell.length;
    if (cell.length > SHEET_LIMITS.cellCharacters || characters > SHEET_LIMITS.rowCharacters)
      throw tooMuchText(`row ${row}`);
  }
  if (cells.length > SHEET_LIMITS.columns) cells.length = SHEET_LIMITS.columns;
  return characters > 0;
}

const BLANK = /[\s\u200b\u200e\u200f\u202a-\u202e\u2060]/;

/** Text pasted from a web page or a chat brings invisible marks along. */
function trim(cell: string): string {
  const blankAt = (index: number): boolean => {
    const code = cell.charCodeAt(index);
    return (code <= 0x20 || code >= 0xa0) && BLANK.test(cell.charAt(index));
  };
  let start = 0;
  let end = cell.length;
  while (start < end && blankAt(start)) start++;
  while (start < end && blankAt(end - 1)) end--;
  return cell.slice(start, end);
}

/** At least the rows in which the header is looked for. */
export async function headOf(batches: Batches): Promise<SheetRow[]> {
  let rows = 0;
  return (await peek(batches, (batch) => (rows += batch.length) >= SHEET_LIMITS.headRows)).flat();
}
