import { getDecoder } from 'iconv-lite';
import { SaxesParser } from 'saxes';
import type { Blocks } from '../blocks';
import { refuse, SHEET_LIMITS, size, tooMuchText } from '../limits';
import { type Archive, damaged } from './archive';

export type Attributes = Record<string, string | undefined>;

export interface Visitor {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

const MAX_DEPTH = 64;
/** The parser holds all that lies between two tags. */
const MAX_BYTES_BETWEEN_TAGS = 1024 * 1024;

export const localName = (name: string): string => (name.includes(':') ? name.slice(name.indexOf(':') + 1) : name);

/** Walks through XML, and pauses after each block so that the caller can take what its visitor has gathered. */
export async function* walk(blocks: Blocks, visitor: Visitor): AsyncGenerator<void, void> {
  const parser = new SaxesParser({ xmlns: false, position: false });
  let depth = 0;
  let sinceTag = 0;
  parser.on('error', () => {
    throw damaged();
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw damaged();
    sinceTag = 0;
    visitor.open(localName(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    visitor.close?.(localName(name));
  });
  parser.on('text', (text) => visitor.text?.(text));
  parser.on('cdata', (text) => visitor.text?.(text));

  const decoder = getDecoder('utf-8');
  for await (const block of blocks) {
    if ((sinceTag += block.length) > MAX_BYTES_BETWEEN_TAGS) throw tooMuchText('one cell');
    parser.write(decoder.write(block));
    yield;
  }
  parser.close();
}

/** Visits the whole of a part that describes the workbook. */
export async function visit(archive: Archive, path: string, visitor: Visitor): Promise<void> {
  if ((archive.sizeOf(path) ?? 0) > SHEET_LIMITS.indexBytes)
    throw refuse(`has more than ${size(SHEET_LIMITS.indexBytes)} of styles or names; save the list as CSV`);
  const steps = walk(archive.read(path), visitor);
  while (!(await steps.next()).done);
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

/** Gathers a cell's value or a string's runs, without the pronunciation guides that East Asian Excel adds. */
export class TextGatherer {
  private gathered = '';
  private inside = false;
  private phonetic = false;

  open(name: string): void {
    if (name === 'rPh') this.phonetic = true;
    this.inside = (name === 'v' || name === 't') && !this.phonetic;
  }

  text(text: string): void {
    if (this.inside && (this.gathered += text).length > SHEET_LIMITS.rowCharacters) throw tooMuchText('one cell');
  }

  close(name: string): void {
    if (name === 'rPh') this.phonetic = false;
    this.inside = false;
  }

  take(): string {
    const text = this.gathered;
    this.gathered = '';
    if (!text.includes('_x') && !text.includes('\r')) return text;
    // ECMA-376 writes the characters that XML forbids as _xHHHH_.
    return text
      .replace(/_x([\dA-Fa-f]{4})_/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16) || 0xfffd))
      .replace(/\r\n?/g, '\n');
  }
}
