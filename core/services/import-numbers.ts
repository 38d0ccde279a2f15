// Block lists and carriers' answers, from files.
import type { Readable } from 'node:stream';
import { findAnswerColumn, readAnswer, type Answer } from '../domain/carrier-answer';
import { Refusal } from '../domain/refusal';
import { openSheet, type Sheet } from '../domain/sheets';
import { listed } from '../domain/sheets/limits';
import { audit } from '../store/audit';
import { blockNumbers, liftBars, recordAnswers } from '../store/number-records';
import { countWaitingFor } from './bulk';
import type { Core } from './core';
import { inPages, Rejections, rowsOf, type Imported } from './imports';

export async function importBlockList(
  core: Core,
  actor: string,
  file: Readable,
  { phoneColumn, note, dryRun }: { phoneColumn?: string; note?: string; dryRun?: boolean },
): Promise<Imported & { blocked: number; waiting?: number }> {
  const rejections = new Rejections();
  const numbers = new Set<string>();
  for await (const { to } of rowsOf(await openSheet(file, { phoneColumn, wanted: [] }), rejections)) numbers.add(to);
  if (dryRun) {
    return { accepted: numbers.size, blocked: 0, waiting: await countWaitingFor(core, numbers), ...rejections };
  }
  const blocked = await inPages(core, numbers, async (tx, page) => {
    const fresh = await blockNumbers(tx, page, note ?? null);
    if (fresh.length > 0)
      audit(tx, { actor, action: 'numbers.block', subject: 'import', after: { numbers: fresh, note } });
    return fresh.length;
  });
  return { accepted: numbers.size, blocked, ...rejections };
}

function answerColumnOf(sheet: Sheet, given: string | undefined): number {
  const column = given ? sheet.columnOf(given) : findAnswerColumn(sheet.columns);
  if (column === undefined)
    throw Refusal.of('statusColumn', `must be one of the file's columns: ${listed(sheet.columns)}`);
  return column;
}

/** Each number's answer. One that the file answers in two ways has none. */
async function readAnswers(sheet: Sheet, column: number, rejections: Rejections): Promise<Map<string, Answer>> {
  const answers = new Map<string, Answer>();
  const firstRows = new Map<string, number>();
  for await (const { row, to, cells } of rowsOf(sheet, rejections)) {
    const read = readAnswer(cells[column] ?? '');
    const first = firstRows.get(to);
    if ('reason' in read) rejections.add(row, read.reason);
    else if (first === undefined) {
      firstRows.set(to, row);
      answers.set(to, read.answer);
    } else if (answers.get(to) !== read.answer) {
      const cure = 'keep one row for the number';
      if (answers.delete(to)) rejections.add(first, `row ${row} gives this number another status; ${cure}`);
      rejections.add(row, `the rows of this number, from row ${first} on, disagree on its status; ${cure}`);
    }
  }
  rejections.rejected.sort((a, b) => a.row - b.row);
  return answers;
}

/** Notes what a carrier says of each number. In service lifts a bar, and no answer sets one. */
export async function importAnswers(
  core: Core,
  actor: string,
  file: Readable,
  { phoneColumn, statusColumn }: { phoneColumn?: string; statusColumn?: string },
): Promise<Imported & { lifted: number }> {
  const rejections = new Rejections();
  const sheet = await openSheet(file, { phoneColumn, wanted: statusColumn ? [statusColumn] : [] });
  let answers: Map<string, Answer>;
  try {
    answers = await readAnswers(sheet, answerColumnOf(sheet, statusColumn), rejections);
  } finally {
    await sheet.close();
  }
  const lifted = await inPages(core, answers.keys(), async (tx, page) => {
    recordAnswers(
      tx,
      page,
      page.map((number) => answers.get(number) as Answer),
    );
    const freed = await liftBars(
      tx,
      page.filter((number) => answers.get(number) === 'in_service'),
    );
    audit(tx, { actor, action: 'numbers.answers', subject: 'import', after: { answers: page.length, lifted: freed } });
    return freed.length;
  });
  return { accepted: answers.size, lifted, ...rejections };
}
