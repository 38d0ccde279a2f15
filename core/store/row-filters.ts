// Bloom filters over the numbers and accounts of a list's rows. An index on either would make an upload write all over
// the disk; these are written in order, 4 bytes a row, and a search reads them in place of the rows.
import type { Recipient } from '../domain/recipients';

/** Keeps a filter under the 2 KB at which PostgreSQL would compress it, or move it out of its table. */
const FILTER_ROWS = 450;
/** With two keys a row, about one filter in 1,700 answers yes for a key that it does not have. */
const BYTES_PER_ROW = 4;
export const PROBES = 8;

/** A key's bits are these, modulo the size of the filter. Stored filters depend on them never changing. */
export function probesOf(key: string): number[] {
  let [at, step] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < key.length; index++) {
    const code = key.charCodeAt(index);
    at = Math.imul(at ^ code, 0x01000193);
    step = Math.imul(step ^ code, 0x5bd1e995);
    step ^= step >>> 15;
  }
  const probes = [];
  for (let probe = 0; probe < PROBES; probe++) {
    at = Math.imul(at ^ (at >>> 16), 0x85ebca6b) + step;
    probes.push(at >>> 2);
  }
  return probes;
}

export interface RowFilter {
  first: number;
  last: number;
  bits: string;
}

/** `bits` is in hex, numbered as `get_bit` does. */
export function filtersOf(rows: Recipient[]): RowFilter[] {
  const filters: RowFilter[] = [];
  for (let start = 0; start < rows.length; start += FILTER_ROWS) {
    const some = rows.slice(start, start + FILTER_ROWS);
    const bits = Buffer.alloc(some.length * BYTES_PER_ROW);
    const add = (key: string | null): void => {
      for (const probe of key ? probesOf(key) : []) {
        const bit = probe % (bits.length * 8);
        bits[bit >> 3] = (bits[bit >> 3] ?? 0) | (1 << (bit & 7));
      }
    };
    for (const { to, account } of some) {
      add(to);
      add(account);
    }
    filters.push({ first: some[0]?.row ?? 0, last: some.at(-1)?.row ?? 0, bits: bits.toString('hex') });
  }
  return filters;
}
