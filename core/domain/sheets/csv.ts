import { Parser, type ParseResult } from 'papaparse';
import { atMost, BLOCK_BYTES, type Blocks } from './blocks';
import { decode, SAVE_AS_UTF8 } from './decode';
import { headerLikeness, type SheetOptions } from './header';
import { figure, refuse, SHEET_LIMITS } from './limits';
import { looksLikePhone } from './numbers';
import { peek, resume } from './peek';
import { type Batches, type SheetRow, tidy } from './rows';

const DELIMITERS = [',', '\t', ';', '|', '，'];
const SEP_LINE = /^"?sep=([^"\n])"?[,;\t]*\n/i;
/** How exporters make Excel keep leading zeros. The sheet shows what is between the quotes. */
const TEXT_FORMULA = /^="([^"]*)"$/;
const UNREADABLE = /[\0\ufffd\p{Cs}]/u;
const STRAY_QUOTE = 'has a stray quotation mark inside a quoted cell; write it twice ("") or remove it';
const SWALLOWED =
  'has a quoted cell that seems to hold the next rows, which are not sent either; remove the stray quotation marks';

/** Papa Parse's core, which its own streamers call in this way. With `more`, the unfinished last row is left. */
const parse = (text: string, delimiter: string, more: boolean, preview = 0): ParseResult<string[]> =>
  new Parser({ delimiter, newline: '\n', preview }).parse(text, 0, more) as ParseResult<string[]>;

/** One file can mix the three line endings. */
async function* withLineFeeds(texts: AsyncIterable<string>): AsyncGenerator<string, void> {
  let afterReturn = false;
  for await (const text of texts) {
    if (!text) continue;
    yield text.slice(afterReturn && text.startsWith('\n') ? 1 : 0).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
  }
}

/** The delimiter that brings out the header. Counting alone is misled by titles and by decimal commas. */
function delimiterOf(start: string, options: SheetOptions): string {
  const scores = DELIMITERS.map((delimiter) => {
    const { data } = parse(start.replace(/^\n+/, ''), delimiter, false, SHEET_LIMITS.headRows);
    const rows = data.map((cells) => cells.slice(0, SHEET_LIMITS.columns));
    const split = rows.filter((cells) => cells.length > 1).length;
    const header = Math.max(0, ...rows.map((cells) => headerLikeness(cells, options)));
    // Where there is a header, only its own line tells: a lone column's cells may hold anything.
    return header ? SHEET_LIMITS.headRows + header : split > rows.length / 3 ? split : 0;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

/** Two stray quotation marks make valid CSV, with the rows between them inside one cell. */
function holdsRows(cells: string[], delimiter: string): boolean {
  return cells.some(
    (cell, column) =>
      cell.includes('\n') &&
      cell
        .split('\n', 3)
        .slice(1)
        .map((line) => line.split(delimiter, cells.length + 1))
        .some(
          (parts) =>
            parts.length > 1 && [column + 1, cells.length].includes(parts.length) && parts.some(looksLikePhone),
        ),
  );
}

const unclosedQuote = (row: number): Error =>
  refuse(
    `has a quotation mark in row ${row} that opens a cell and is not closed at its end, so the rows after it cannot ` +
      'be told apart; close or remove it, or upload the file again if it was cut short',
  );

export async function* readCsv(blocks: Blocks, options: SheetOptions): Batches {
  const texts = withLineFeeds(decode(atMost(SHEET_LIMITS.csvBytes, blocks, 'split it into several campaigns')));
  let characters = 0;
  const start = (await peek(texts, (text) => (characters += text.length) >= BLOCK_BYTES / 4)).join('');
  // Excel does not show the sep= line, so it is not counted as a row.
  const [sepLine = '', delimiter = delimiterOf(start, options)] = SEP_LINE.exec(start) ?? [];
  let row = 0;
  let pending = '';

  function take(more: boolean): SheetRow[] {
    const { data, errors, meta } = parse(pending, delimiter, more);
    const unreadable = UNREADABLE.test(pending);
    const hasQuotes = pending.includes('"');
    const misquoted = new Map(errors.map((error) => [error.row, error.code]));
    const rows: SheetRow[] = [];
    data.forEach((cells, index) => {
      row++;
      if (unreadable && cells.some((cell) => UNREADABLE.test(cell)))
        throw refuse(
          `has bytes in row ${row} that are not text in its encoding: it is damaged, mixes encodings, or is not a ` +
            `spreadsheet; correct that row and ${SAVE_AS_UTF8}`,
        );
      const quoting = misquoted.get(index);
      if (quoting === 'MissingQuotes' || (quoting && cells.some((cell) => cell.includes('\n'))))
        throw unclosedQuote(row);
      if (!tidy(row, cells)) return;
      cells.forEach((cell, column) => {
        if (cell.startsWith('=')) cells[column] = cell.replace(TEXT_FORMULA, '$1').trim();
      });
      if (quoting) rows.push({ row, cells, fault: STRAY_QUOTE });
      else rows.push(hasQuotes && holdsRows(cells, delimiter) ? { row, cells, fault: SWALLOWED } : { row, cells });
    });
    pending = pending.slice(meta.cursor);
    if (more && pending.length > 2 * SHEET_LIMITS.rowCharacters)
      throw refuse(
        `has more than ${figure(SHEET_LIMITS.rowCharacters)} characters in row ${row + 1}; look there for a ` +
          'quotation mark that is not closed, or shorten the row',
      );
    return rows;
  }

  for await (const text of resume([start.slice(sepLine.length)], texts)) {
    pending += text;
    yield take(true);
  }
  yield take(false);
}
