// What the imports of numbers share.
//
// A file is read to its end before anything is stored, so one that is refused changes nothing. It is then stored in
// short transactions, which the wire never waits long for; importing it again after a crash does the rest.
import { readPhone, type Sheet } from '../domain/sheets';
import { figure, refuse } from '../domain/sheets/limits';
import type { Transaction } from '../store/database';
import type { Core } from './core';

const MAX_ROWS = 1_000_000;
const MAX_LISTED = 1000;
const PAGE = 1000;

export class Rejections {
  /** The first of them. */
  readonly rejected: { row: number; reason: string }[] = [];
  rejectedCount = 0;

  add(row: number, reason: string): void {
    if (this.rejectedCount++ < MAX_LISTED) this.rejected.push({ row, reason });
  }
}

export type Imported = Omit<Rejections, 'add'> & { accepted: number };

export async function* rowsOf(
  sheet: Sheet,
  rejections: Rejections,
): AsyncGenerator<{ row: number; to: string; cells: string[] }> {
  let count = 0;
  for await (const page of sheet.pages) {
    if ((count += page.length) > MAX_ROWS) throw refuse(`has more than ${figure(MAX_ROWS)} rows; import it in parts`);
    for (const { row, cells, fault } of page) {
      const phone = fault ? { reason: fault } : readPhone(cells[sheet.phoneColumn] ?? '');
      if ('to' in phone) yield { row, to: phone.to, cells };
      else rejections.add(row, phone.reason);
    }
  }
}

/** Sums what `store` returns for each page. */
export async function inPages(
  core: Core,
  numbers: Iterable<string>,
  store: (tx: Transaction, page: string[]) => Promise<number>,
): Promise<number> {
  const sorted = [...numbers].sort();
  let sum = 0;
  for (let from = 0; from < sorted.length; from += PAGE) {
    sum += await core.db.transaction((tx) => store(tx, sorted.slice(from, from + PAGE)));
  }
  return sum;
}
