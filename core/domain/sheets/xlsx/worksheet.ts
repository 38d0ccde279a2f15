import type { Blocks } from '../blocks';
import { UNCALCULATED } from '../cells';
import { SHEET_LIMITS, tooManyColumns } from '../limits';
import { type Batches, type SheetRow, tidy } from '../rows';
import { damaged, unpacksTooFar } from './archive';
import type { SharedStrings } from './shared-strings';
import type { Styles } from './styles';
import { type Attributes, isTrue, TextGatherer, walk } from './xml';

/** Whoever filtered a list may or may not mean the rows that they cannot see, and a text cannot be called back. */
const HIDDEN = 'is hidden or filtered out in the sheet; show the row to send to it, or delete it';

/** 0 for A7, 27 for AB7. */
function columnIn(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) >= 65; index++)
    column = column * 26 + (reference.charCodeAt(index) & 31);
  return column - 1;
}

export async function* readWorksheet(xml: Blocks, strings: SharedStrings, styles: Styles): Batches {
  const gatherer = new TextGatherer();
  const rows: SheetRow[] = [];
  let inData = false;
  let characters = 0;
  let row = 0;
  let hidden = false;
  let cells: string[] = [];
  let column = -1;
  let cell: Attributes = {};
  let formula = false;
  let valued = false;

  function shown(value: string): string {
    const { t: type, s: style = 0 } = cell;
    if (!value) return formula && !(valued && type === 'str') ? UNCALCULATED : '';
    if (type === 's') return strings.at(Number(value));
    if (type === undefined || type === 'n') return value.trim() && styles.show(Number(value), Number(style));
    if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE';
    return type === 'd' ? styles.showDate(value, Number(style)) : value;
  }

  function open(name: string, attributes: Attributes): void {
    if (!inData) inData = name === 'sheetData';
    else if (name === 'c') {
      const next = attributes.r ? columnIn(attributes.r) : column + 1;
      if (next < 0) throw damaged();
      column = next;
      cell = attributes;
      formula = valued = false;
    } else if (name === 'row') {
      const next = attributes.r ? Number(attributes.r) : row + 1;
      if (!Number.isInteger(next) || next <= row) throw damaged();
      row = next;
      hidden = isTrue(attributes.hidden);
      cells = [];
      column = -1;
    } else {
      formula ||= name === 'f';
      valued ||= name === 'v';
      gatherer.open(name);
    }
  }

  function close(name: string): void {
    if (!inData) return;
    if (name === 'c') {
      const text = shown(gatherer.take());
      if (!text) return;
      if (column >= SHEET_LIMITS.columns) throw tooManyColumns(row);
      while (cells.length < column) cells.push('');
      cells[column] = text;
    } else if (name === 'row') {
      // Short references to one long text would otherwise make a small file into endless work.
      for (const text of cells) characters += text.length;
      if (characters > SHEET_LIMITS.unpackedBytes) throw unpacksTooFar();
      if (tidy(row, cells)) rows.push(hidden ? { row, cells, fault: HIDDEN } : { row, cells });
    } else if (name === 'sheetData') inData = false;
    else gatherer.close(name);
  }

  const steps = walk(xml, { open, close, text: (text) => gatherer.text(text) });
  try {
    while (!(await steps.next()).done) yield rows.splice(0);
  } finally {
    await steps.return();
  }
}
