import type { Readable } from 'node:stream';
import { borrow } from './blocks';
import { rowFitter, usualWidth } from './cells';
import { readCsv } from './csv';
import { formatOf } from './format';
import { columnFor, columnOf, findHeader, noHeader, type SheetOptions } from './header';
import { peek, resume } from './peek';
import { type Batches, headOf, type SheetRow } from './rows';

export { SHEET_LIMITS } from './limits';
export { readAccount, readPhone } from './numbers';
export type { SheetOptions, SheetRow };

export interface Sheet {
  /** The header's names. Columns without a name are left out, here and in the rows. */
  columns: string[];
  phoneColumn: number;
  accountColumn: number | undefined;
  /** Whatever the padding, case or width of its letters. Refuses a name that two columns share. */
  columnOf(name: string): number | undefined;
  /** Can be read once. Throws a Refusal for a fault further down the file, or the source's own error. */
  pages: AsyncIterable<SheetRow[]>;
  /** Lets go of the source and of temporary files. Reading `pages` to the end, or breaking off, does so too. */
  close(): Promise<void>;
}

const PAGE_ROWS = 2000;
const PAGE_CHARACTERS = 2_000_000;

async function* pagesOf(batches: Batches, fit: (row: SheetRow) => SheetRow): Batches {
  let page: SheetRow[] = [];
  let characters = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      page.push(fit(row));
      for (const cell of row.cells) characters += cell.length;
      if (page.length < PAGE_ROWS && characters < PAGE_CHARACTERS) continue;
      yield page;
      page = [];
      characters = 0;
    }
  }
  if (page.length) yield page;
}

/** Reads a CSV or xlsx list as far as its header. The source is never destroyed: what is left unread is the caller's. */
export async function openSheet(source: Readable, options: SheetOptions = {}): Promise<Sheet> {
  const { blocks, release } = borrow(source);
  const held: (() => unknown)[] = [release];
  let closed = false;
  async function close(): Promise<void> {
    closed = true;
    await Promise.all(held.splice(0).map((letGo) => letGo()));
  }

  try {
    const start = await peek(blocks, () => true);
    const format = formatOf(start[0]);
    let batches: Batches;
    if (format === 'csv') batches = readCsv(resume(start, blocks), options);
    else {
      const workbook = await (await import('./xlsx/workbook')).openWorkbook(resume(start, blocks), options);
      held.push(workbook.close);
      batches = workbook.batches;
    }

    const head = await headOf(batches);
    const header = findHeader(head, options);
    const phoneColumn = header && columnFor('phoneColumn', header.columns, options);
    if (!header || phoneColumn === undefined) throw noHeader(head, options);
    const { columns } = header;
    const accountColumn = columnFor('accountColumn', columns, options);
    const numbers = [phoneColumn, accountColumn];
    const wanted = options.wanted?.map((name) => columnOf(columns, name));
    const first = head.filter(({ row }) => row > header.row);
    const fit = rowFitter(header, {
      needed: (column) => !wanted || wanted.includes(column) || numbers.includes(column),
      numbers,
      width: format === 'csv' ? usualWidth(header, first) : undefined,
    });

    async function* pages(): Batches {
      try {
        for await (const page of pagesOf(resume([first], batches), fit)) {
          if (closed) throw new Error('The sheet was closed before its last page');
          yield page;
        }
      } finally {
        await close();
      }
    }
    return { columns, phoneColumn, accountColumn, columnOf: (name) => columnOf(columns, name), pages: pages(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
