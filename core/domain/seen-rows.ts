import { hash } from 'node:crypto';

/** Two words of a digest, and a row's number, which is never 0. */
const SLOT_WORDS = 3;
const MAX_LOAD = 0.75;

const digestOf = (content: string): string => hash('sha1', content, 'binary');

const wordAt = (digest: string, at: number): number =>
  digest.charCodeAt(at) |
  (digest.charCodeAt(at + 1) << 8) |
  (digest.charCodeAt(at + 2) << 16) |
  (digest.charCodeAt(at + 3) << 24);

/** Where a digest is in the table, or belongs. */
function slotOf(table: Int32Array, low: number, high: number): number {
  const mask = table.length / SLOT_WORDS - 1;
  for (let slot = low & mask; ; slot = (slot + 1) & mask) {
    const at = slot * SLOT_WORDS;
    if (table[at + 2] === 0 || (table[at] === low && table[at + 1] === high)) return at;
  }
}

/**
 * Finds repeated rows by 64 bits of their digests. Five million rows take 100 MB here, several times less than in a Map,
 * and one such list in a million would have two different rows taken for the same.
 */
export class SeenRows {
  #table = new Int32Array(1024 * SLOT_WORDS);
  #count = 0;

  /** The first row that had this content, which is `row` itself if none had. */
  firstWith(content: string, row: number): number {
    const digest = digestOf(content);
    const first = this.#put(wordAt(digest, 0), wordAt(digest, 4), row);
    if (first === row && ++this.#count * SLOT_WORDS > this.#table.length * MAX_LOAD) this.#grow();
    return first;
  }

  has(content: string): boolean {
    if (this.#count === 0) return false;
    const digest = digestOf(content);
    return this.#table[slotOf(this.#table, wordAt(digest, 0), wordAt(digest, 4)) + 2] !== 0;
  }

  #put(low: number, high: number, row: number): number {
    const table = this.#table;
    const at = slotOf(table, low, high);
    table[at] = low;
    table[at + 1] = high;
    return (table[at + 2] ||= row);
  }

  #grow(): void {
    const old = this.#table;
    this.#table = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT_WORDS) {
      const row = old[at + 2];
      if (row) this.#put(old[at] ?? 0, old[at + 1] ?? 0, row);
    }
  }
}
