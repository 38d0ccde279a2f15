import { isAscii } from 'node:buffer';
import { getDecoder } from 'iconv-lite';
import type { Blocks } from './blocks';
import { refuse } from './limits';
import { peek, resume } from './rows';

const ENCODINGS = ['utf-8', 'utf-8-sig', 'gb18030', 'utf-16', 'utf-16-le', 'utf-16-be'];

export const SAVE_AS_UTF8 = 'save it as "CSV UTF-8" or as xlsx';

async function encodingOf(sample: Buffer): Promise<string> {
  const { detect } = await import('jschardet');
  const { encoding } = detect(sample, { detectEncodings: ENCODINGS });
  if (!encoding) throw refuse(`is not a spreadsheet, or not text in UTF-8, GBK or UTF-16; ${SAVE_AS_UTF8}`);
  return encoding.replace(/-sig$/i, '');
}

/** A file's text, with U+FFFD for what cannot be decoded. The encoding is chosen where the first byte needs one. */
export async function* decode(blocks: Blocks): AsyncGenerator<string, void> {
  for await (const block of blocks) {
    if (isAscii(block) && !block.includes(0)) {
      yield block.toString('latin1');
      continue;
    }
    const sample = [block, ...(await peek(blocks, () => true))];
    const decoder = getDecoder(await encodingOf(Buffer.concat(sample)));
    for await (const bytes of resume(sample, blocks)) yield decoder.write(bytes);
    yield decoder.end() ?? '';
  }
}
