import { Refusal } from '../refusal';

const MIB = 1024 * 1024;

export const SHEET_LIMITS = {
  csvBytes: 2048 * MIB,
  xlsxBytes: 256 * MIB,
  unpackedBytes: 2048 * MIB,
  /** Of each part of a workbook that is held in memory: its list of sheets, and its styles. */
  indexBytes: 32 * MIB,
  sheets: 100,
  /** As a spreadsheet counts them, so with the empty ones. */
  rows: 10_000_000,
  columns: 500,
  /** Excel's own limit. */
  cellCharacters: 32_767,
  rowCharacters: 262_144,
  /** How many filled rows are searched for the header. */
  headRows: 100,
} as const;

export const refuse = (message: string): Refusal => Refusal.of('file', message);

export const figure = (count: number): string => count.toLocaleString('en');

export const size = (bytes: number): string => `${figure(bytes / MIB)} MiB`;

/** Someone's text, short enough for a message. */
export const quoted = (text: string): string => `"${text.replace(/^(.{40}).+$/su, '$1…').replace(/\p{Cc}/gu, ' ')}"`;

export const listed = (names: string[]): string =>
  names.slice(0, 30).map(quoted).join(', ') + (names.length > 30 ? ` and ${names.length - 30} more` : '');

export const tooManyRows = (): Refusal =>
  refuse(`has more than ${figure(SHEET_LIMITS.rows)} rows; split it into several campaigns`);

export const tooManyColumns = (row: number): Refusal =>
  refuse(`has more than ${SHEET_LIMITS.columns} columns in row ${row}; delete those that the text does not use`);

export const tooMuchText = (place: string): Refusal =>
  refuse(
    `has too much text in ${place}: a cell may hold ${figure(SHEET_LIMITS.cellCharacters)} characters, and a row ` +
      `${figure(SHEET_LIMITS.rowCharacters)}; shorten it`,
  );
