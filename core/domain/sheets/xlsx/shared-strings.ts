import { readSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { Blocks } from '../blocks';
import { figure, refuse } from '../limits';
import { damaged } from './archive';
import { TextGatherer, walk } from './xml';

const MAX_STRINGS = 32_000_000;
const GROUP_STRINGS = 16;
const CACHED_GROUPS = 4096;
const MAX_CACHED_GROUP_BYTES = 4096;
/** No string holds it: XML cannot, and `TextGatherer` replaces its escape. */
const SEPARATOR = '\0';

/**
 * The table in which a workbook keeps its cells' texts. A million names and addresses would fill the heap, so they go
 * to a file, in small groups: cells mostly ask for them in order, or for the same few.
 */
export class SharedStrings {
  private readonly offsets = [0];
  private readonly cache = new Array<{ group: number; strings: string[] } | undefined>(CACHED_GROUPS);

  constructor(private readonly file: FileHandle) {}

  async load(xml: Blocks): Promise<void> {
    const gatherer = new TextGatherer();
    let count = 0;
    let group: string[] = [];
    const unwritten: string[] = [];
    const endGroup = (): void => {
      const text = group.join(SEPARATOR);
      unwritten.push(text);
      this.offsets.push((this.offsets.at(-1) ?? 0) + Buffer.byteLength(text));
      group = [];
    };
    const steps = walk(xml, {
      open: (name) => gatherer.open(name),
      text: (text) => gatherer.text(text),
      close(name) {
        gatherer.close(name);
        if (name !== 'si') return;
        if (++count > MAX_STRINGS) throw refuse(`has more than ${figure(MAX_STRINGS)} texts; save the list as CSV`);
        if (group.push(gatherer.take()) === GROUP_STRINGS) endGroup();
      },
    });
    for (let done = false; !done;) {
      done = (await steps.next()).done ?? false;
      if (done && group.length) endGroup();
      await this.file.appendFile(Buffer.concat(unwritten.splice(0).map((text) => Buffer.from(text))));
    }
  }

  at(index: number): string {
    const group = Math.floor(index / GROUP_STRINGS);
    const cached = this.cache[group % CACHED_GROUPS];
    const text = (cached?.group === group ? cached.strings : this.read(group))[index % GROUP_STRINGS];
    if (text === undefined) throw damaged();
    return text;
  }

  private read(group: number): string[] {
    const start = this.offsets[group];
    const end = this.offsets[group + 1];
    if (start === undefined || end === undefined) throw damaged();
    const bytes = Buffer.allocUnsafe(end - start);
    // Just written, so in the system's cache: this takes microseconds, far less than a trip through the thread pool.
    readSync(this.file.fd, bytes, 0, bytes.length, start);
    const strings = bytes.toString().split(SEPARATOR);
    if (bytes.length <= MAX_CACHED_GROUP_BYTES) this.cache[group % CACHED_GROUPS] = { group, strings };
    return strings;
  }
}
