import { Refusal } from '../refusal';
import { listed, quoted, refuse, SHEET_LIMITS } from './limits';
import { looksLikePhone } from './numbers';
import type { SheetRow } from './rows';

export interface SheetOptions {
  phoneColumn?: string;
  accountColumn?: string;
  /** Further columns that the caller needs, such as a text's variables. Whether they exist is the caller's to check. */
  wanted?: string[];
}

export interface Header {
  /** The rows after this one are recipients. 0 for a bare column of numbers. */
  row: number;
  /** The named columns. */
  columns: string[];
  /** Where each of them is in the file's rows. */
  places: number[];
  /** How many cells the header's row has, with the unnamed ones. */
  width: number;
}

const USUAL = {
  phoneColumn:
    /^(?:(?:customer|contact|recipient)?(?:(?:mobile|cell|tele)?phone|mobile|cell|tel)(?:number|num|no)?|msisdn|(?:用户|客户|户主|联系人?|接收人?|收件人|短信)?(?:手机|手機|移动电话|电话|電話)(?:号码?|號碼?)?|联系方式|(?:接收|联系)?号码)$/,
  accountColumn: /^(?:account(?:number|no|id)?|(?:用电|用水|用气|缴费)?户号|(?:用户|客户)(?:编号|号))$/,
};
type Role = keyof typeof USUAL;

const MAX_NAME_CHARACTERS = 200;

const keyOf = (name: string): string =>
  name
    .slice(0, MAX_NAME_CHARACTERS)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, '');

/** Without the marks that forms add: "*手机号（必填）", "Phone_No.". */
const bareKeyOf = (name: string): string => keyOf(name).replace(/\([^()]*\)|[*:._#-]/g, '');

const placesOf = (cells: string[], test: (cell: string) => boolean): number[] =>
  cells.flatMap((cell, index) => (cell && test(cell) ? index : []));

function named(cells: string[], name: string): number[] {
  const key = keyOf(name);
  return placesOf(cells, (cell) => keyOf(cell) === key);
}

function playing(role: Role, cells: string[], options: SheetOptions): number[] {
  const given = options[role];
  return given ? named(cells, given) : placesOf(cells, (cell) => USUAL[role].test(bareKeyOf(cell)));
}

export function columnOf(columns: string[], name: string): number | undefined {
  const [first, second] = named(columns, name);
  if (second !== undefined) throw refuse(`has more than one column named ${quoted(name)}; rename or delete the others`);
  return first;
}

export function countWanted(cells: string[], { wanted = [] }: SheetOptions): number {
  const keys = new Set(cells.map(keyOf));
  return wanted.filter((name) => keys.has(keyOf(name))).length;
}

/** 0 unless the row names the number column; then more for each wanted name, and a little for each other. */
export function headerLikeness(cells: string[], options: SheetOptions): number {
  // "联系电话 | 13900000001" above a table is a note.
  if (!playing('phoneColumn', cells, options).length || cells.some(looksLikePhone)) return 0;
  return countWanted(cells, options) * SHEET_LIMITS.columns + cells.filter(Boolean).length;
}

function headerAt({ row, cells }: SheetRow): Header {
  const columns = cells.map((cell) => cell.replace(/\p{Cf}/gu, '').replace(/\s+/g, ' '));
  return { row, columns: columns.filter(Boolean), places: placesOf(columns, Boolean), width: cells.length };
}

function bareColumn(rows: SheetRow[], options: SheetOptions): Header | undefined {
  const first = rows[0]?.cells ?? [];
  const place = first.findIndex(Boolean);
  const cellOf = ({ cells }: SheetRow): string => cells[place] ?? '';
  const alone = rows.filter((row) => looksLikePhone(cellOf(row)) && row.cells.filter(Boolean).length === 1);
  const startsWithNumber = /^[\d\s+()-]+$/.test(first[place] ?? '') || looksLikePhone(first[place] ?? '');
  if (!startsWithNumber || alone.length < rows.length / 2) return undefined;
  return { row: 0, columns: [options.phoneColumn || 'phone'], places: [place], width: place + 1 };
}

/** The likeliest header above the first recipient. */
export function findHeader(head: SheetRow[], options: SheetOptions): Header | undefined {
  const rows = head.slice(0, SHEET_LIMITS.headRows);
  let best: { row: SheetRow; likeness: number; phones: number[] } | undefined;
  for (const row of rows) {
    if (best?.phones.some((place) => looksLikePhone(row.cells[place] ?? ''))) break;
    const likeness = headerLikeness(row.cells, options);
    if (likeness > (best?.likeness ?? 0)) best = { row, likeness, phones: playing('phoneColumn', row.cells, options) };
  }
  return best ? headerAt(best.row) : bareColumn(rows, options);
}

const noSuchColumn = (role: Role, name: string, columns: string[]): Refusal =>
  Refusal.of(role, `${quoted(name)} is not a column of the file, which has ${listed(columns)}; name one of those`);

/** Why `findHeader` found none. */
export function noHeader(head: SheetRow[], options: SheetOptions): Refusal {
  const rows = head.slice(0, SHEET_LIMITS.headRows);
  if (!rows.length) return refuse('has no rows; it needs a header and a row for each recipient');
  const firstRecipient = rows.findIndex(({ cells }) => cells.some(looksLikePhone));
  const above = (firstRecipient < 0 ? rows : rows.slice(0, firstRecipient)).map((row) => headerAt(row).columns);
  if (!above.length)
    return refuse('has no header; add a first row that names each column, with "手机号" or "phone" above the numbers');
  const columns = above.reduce((widest, next) => (next.length > widest.length ? next : widest));
  if (options.phoneColumn) return noSuchColumn('phoneColumn', options.phoneColumn, columns);
  return refuse(
    `has no number column among ${listed(columns)}; head it "手机号" or "phone", or name it with phoneColumn`,
  );
}

export function columnFor(role: Role, columns: string[], options: SheetOptions): number | undefined {
  const given = options[role];
  if (given) {
    const column = columnOf(columns, given);
    if (column === undefined) throw noSuchColumn(role, given, columns);
    return column;
  }
  const found = playing(role, columns, options);
  if (found.length < 2) return found[0];
  const names = found.map((index) => columns[index] ?? '');
  const cure = new Set(names.map(keyOf)).size > 1 ? `choose one with ${role}` : 'rename or delete all but one';
  const kind = role === 'phoneColumn' ? 'number' : 'account';
  throw refuse(`has ${found.length} possible ${kind} columns, ${listed(names)}; ${cure}`);
}
