import { finished, PassThrough, type Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { refuse, size } from './limits';

/** A few milliseconds of parsing. Even, so that no UTF-16 unit is cut. */
export const BLOCK_BYTES = 32 * 1024;

export type Blocks = AsyncGenerator<Buffer, void>;

/** Blocks of one size however the bytes arrive, so that a file always reads the same. Other work runs between them. */
export async function* blocksOf(chunks: AsyncIterable<Buffer>): Blocks {
  let block = Buffer.allocUnsafe(BLOCK_BYTES);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length;) {
      const copied = chunk.copy(block, filled, offset);
      offset += copied;
      filled += copied;
      if (filled < BLOCK_BYTES) continue;
      yield block;
      block = Buffer.allocUnsafe(BLOCK_BYTES);
      filled = 0;
      await setImmediate();
    }
  }
  if (filled) yield block.subarray(0, filled);
}

export async function* atMost(limit: number, blocks: Blocks, cure: string): Blocks {
  let bytes = 0;
  for await (const block of blocks) {
    if ((bytes += block.length) > limit) throw refuse(`is larger than ${size(limit)}; ${cure}`);
    yield block;
  }
}

/** Reads a source without ever destroying it: that would close an upload's socket before the refusal is sent. */
export function borrow(source: Readable): { blocks: Blocks; release: () => void } {
  const tap = new PassThrough();
  // The iterator reports the error, even if it starts later.
  tap.on('error', () => {});
  finished(source, { writable: false }, (error) => error && tap.destroy(error));
  source.pipe(tap);
  return {
    blocks: blocksOf(tap),
    release() {
      source.unpipe(tap);
      tap.destroy();
    },
  };
}
