import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import { maskText } from '../core/domain/masking';
import { maskedResponses } from './masking';

export const CSV = 'text/csv';
/** The media types of an upload. */
export const SHEETS = [CSV, 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'];

/** Text that a spreadsheet would take for a number, and then strip of its zeros or round. */
const MANGLED = /^\s*(0\d+|\d{12,}|[\d.]+e[+-]?\d+)\s*$/i;

/**
 * Streams rows as a download, at the client's pace, and stops reading them when the client goes. `columns` are both
 * the headings and the rows' fields. Text that a spreadsheet would run or mangle gets an apostrophe in front.
 */
export async function sendCsv<Row extends object>(
  response: ServerResponse,
  fileName: string,
  columns: readonly (keyof Row & string)[],
  rows: AsyncIterable<Row> | Iterable<Row>,
): Promise<void> {
  const guard = (text: string): string => (MANGLED.test(text) ? `'${text}` : text);
  const csv = stringify({
    columns: [...columns],
    header: true,
    // Without it Excel reads UTF-8 in the computer's own code page.
    bom: true,
    record_delimiter: 'windows',
    escape_formulas: true,
    // Some locales split on these, which would start a new cell in the middle of a text.
    quoted_match: /[;\t\r\n]/,
    cast: { string: maskedResponses.has(response) ? (text) => guard(maskText(text)) : guard, boolean: String },
  });
  response.setHeader('content-type', `${CSV}; charset=utf-8`);
  response.setHeader('content-disposition', `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`);
  await pipeline(rows, csv, response);
}
