import { readSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { Blocks } from '../blocks';
import { figure, refuse } from '../limits';
import { damaged } from './archive';
import { TextGatherer, walk } from './xml';

const MAX_STRINGS = 32_000_000;
const GROUP_STRINGS = 16;
const CACHED_GROUPS = 4096;
/** A longer string is stored apart, and its group holds only this mark and its place, so that every group is small. */
const MAX_GROUPED_CHARACTERS = 128;
const APART = '\x01';
/** No string holds it: XML cannot, and `TextGatherer` replaces its escape. */
const SEPARATOR = '\0';

/**
 * The table in which a workbook keeps its cells' texts. A million names and addresses would fill the heap, so they go
 * to a file, in small groups: cells mostly ask for them in order, or for the same few.
 */
export class SharedStrings {
  /** Where each group starts and ends. */
  private readonly places: number[] = [];
  private readonly cache = new Array<{ group: number; strings: string[] } | undefined>(CACHED_GROUPS);
  private readonly unwritten: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly file: FileHandle) {}

  async load(xml: Blocks): Promise<void> {
    const gatherer = new TextGatherer();
    const group: string[] = [];
    const endGroup = (): number => this.places.push(...this.put(group.splice(0).join(SEPARATOR)));
    let count = 0;
    const steps = walk(xml, {
      open: (name) => gatherer.open(name),
      text: (text) => gatherer.text(text),
      close: (name) => {
        gatherer.close(name);
        if (name !== 'si') return;
        if (++count > MAX_STRINGS) throw refuse(`has more than ${figure(MAX_STRINGS)} texts; save the list as CSV`);
        const text = gatherer.take();
        const apart = text.length > MAX_GROUPED_CHARACTERS || text.startsWith(APART);
        if (group.push(apart ? APART + this.put(text).join() : text) === GROUP_STRINGS) endGroup();
      },
    });
    while (!(await steps.next()).done) await this.flush();
    if (group.length) endGroup();
    await this.flush();
  }

  at(index: number): string {
    const group = Math.floor(index / GROUP_STRINGS);
    let cached = this.cache[group % CACHED_GROUPS];
    if (cached?.group !== group) {
      const strings = this.get(this.places[2 * group], this.places[2 * group + 1]).split(SEPARATOR);
      this.cache[group % CACHED_GROUPS] = cached = { group, strings };
    }
    const text = cached.strings[index % GROUP_STRINGS];
    if (text === undefined) throw damaged();
    return text.startsWith(APART) ? this.get(...text.slice(1).split(',').map(Number)) : text;
  }

  private put(text: string): [start: number, end: number] {
    const bytes = Buffer.from(text);
    this.unwritten.push(bytes);
    return [this.bytes, (this.bytes += bytes.length)];
  }

  private flush(): Promise<void> {
    return this.file.appendFile(Buffer.concat(this.unwritten.splice(0)));
  }

  private get(start?: number, end?: number): string {
    if (start === undefined || end === undefined) throw damaged();
    const bytes = Buffer.allocUnsafe(end - start);
    // Just written, so in the system's cache: this takes microseconds, far less than a trip through the thread pool.
    readSync(this.file.fd, bytes, 0, bytes.length, start);
    return bytes.toString();
  }
}
