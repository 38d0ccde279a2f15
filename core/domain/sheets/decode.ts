import { isAscii, isUtf8 } from 'node:buffer';
import { getDecoder } from 'iconv-lite';
import type { Blocks } from './blocks';
import { refuse } from './limits';
import { peek, resume } from './peek';

const READ = ['utf-8', 'utf-8-sig', 'gb18030', 'utf-16', 'utf-16-le', 'utf-16-be'];
/** Detected only to be refused: they take nearly any bytes, so a wrong guess would go unnoticed. */
const REFUSED = ['windows-1252', 'big5'];
const SAMPLE_BYTES = 8192;

// These three match bytes, read as Latin-1.
/** Nothing but ASCII and the common characters of GBK, and none inside a Latin word, where they would be accents. */
const EVERYDAY_GBK = /^(?:[^\x80-\xff]|(?<![a-z]{2})[\xa1-\xa3\xb0-\xf7][\xa1-\xfe])*$/;
/** About 3% of names in GBK are also valid UTF-8, as a word of odd letters: 郑伟 reads "֣ΰ". */
const GBK_NAME = /(?<![A-Za-z\x80-\xff])(?:[\xc2-\xdf][\xa1-\xbf]){2,}(?![A-Za-z\x80-\xff])/;
/** A cell of Chinese in UTF-8, which GBK would often take without complaint: 张三 reads "寮犱笁". */
const UTF8_CELL = /(?<=[\t\n -?])(?=[\xa1-\xff]*[\x80-\xa0])(?:[\xe4-\xe9][\x80-\xbf]{2}){2,}(?=[\t\n\r -?])/;

export const SAVE_AS_UTF8 = 'save it as "CSV UTF-8" or as xlsx';

/** The lines that tell encodings apart. UTF-16 has zero bytes, and cannot be cut into lines yet. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.subarray(0, 100).includes(0)) return bytes.subarray(0, SAMPLE_BYTES);
  const lines = bytes.toString('latin1').split(/(?<=[\r\n])/);
  let length = 0;
  const telling = lines.filter((line) => length < SAMPLE_BYTES && /[\x80-\xff]/.test(line) && (length += line.length));
  return Buffer.from(telling.join(''), 'latin1');
}

async function encodingOf(bytes: Buffer): Promise<string> {
  const sample = sampleOf(bytes);
  if (!sample.includes(0)) {
    // The plain cases need no detector, which misjudges a name or two, and stalls the process for 100 ms when it loads.
    const text = sample.toString('latin1');
    const everyday = EVERYDAY_GBK.test(text);
    if (isUtf8(sample) && !(everyday && GBK_NAME.test(text))) return 'utf-8';
    if (everyday) return 'gb18030';
  }
  const { detect } = await import('jschardet');
  const found = detect(sample, { detectEncodings: [...READ, ...REFUSED] }).encoding?.toLowerCase() ?? '';
  if (!READ.includes(found))
    throw refuse(`is not a spreadsheet, or its encoding is not UTF-8, GBK or UTF-16 throughout; ${SAVE_AS_UTF8}`);
  return found.replace(/-sig$/, '');
}

/** A file's text, with U+FFFD for what cannot be decoded. The encoding is chosen where the first byte needs one. */
export async function* decode(blocks: Blocks): AsyncGenerator<string, void> {
  for await (const block of blocks) {
    if (isAscii(block) && !block.includes(0)) {
      yield block.toString('latin1');
      continue;
    }
    const start = [block, ...(await peek(blocks, () => true))];
    const encoding = await encodingOf(Buffer.concat(start));
    const decoder = getDecoder(encoding);
    for await (const bytes of resume(start, blocks)) {
      const foreign = encoding === 'gb18030' ? bytes.toString('latin1').search(UTF8_CELL) : -1;
      // No GBK character has this byte, so the row is reported like any other that cannot be decoded.
      if (foreign >= 0) bytes[foreign] = 0xff;
      yield decoder.write(bytes);
      // The decoder drops half a unit in silence.
      if (encoding.startsWith('utf-16') && bytes.length % 2) yield '\ufffd';
    }
    yield decoder.end() ?? '';
  }
}
