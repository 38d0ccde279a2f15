/** A whole number below the bound. */
export type Draw = (below: number) => number;

const pick = <Item>(draw: Draw, items: Item[]) => items[draw(items.length)];

const BYTES = [0, 1, 2, 3, 5, 8, 0x20, 0x40, 0x7f, 0x80, 0xd8, 0xfe, 0xff];
const WORDS = [
  ...'"\'<>&$*?+-/\\,;:.|(){}[]#%@\r\n\t\0 09ｅ１＄（ß⑴İ\u200b\u0301\ufeff\u2028😀',
  ...['${', '&#0;', '&#xD800;', '<![CDATA[', ']]>', '<!--', '<!DOCTYPE a>', '<a>', '</a>', '_x0000_', ' xmlns="a"'],
  ...['-1', '1e999', '0.5', '4294967296', '9'.repeat(30), 'NaN', '__proto__', 'constructor', 'XFD1048576', '24:00'],
].map((word) => Buffer.from(word));

/** Damages a valid input in one to four places. It grows up to `maxBytes`, which shows up slow patterns. */
export function mutate(draw: Draw, samples: Buffer[], maxBytes: number) {
  let bytes = pick(draw, samples);
  for (let left = 1 + draw(1 + draw(4)); left > 0; left--) {
    const at = draw(bytes.length + 1);
    const put = (piece: Buffer, over: number) =>
      Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(at + over)]);
    const slice = (from: Buffer, start = draw(from.length + 1)) => from.subarray(start, start + 1 + draw(40));
    const repeated = (piece: Buffer) =>
      piece.length > 0 ? Buffer.alloc(piece.length * draw((draw(20) ? 200 : maxBytes) / piece.length), piece) : piece;
    // A whole number, attribute or element's text.
    const value = /^[^"<]{0,40}(?=["<])|^\d*/.exec(bytes.toString('latin1', at, at + 41))![0].length;
    bytes = pick(draw, [
      () => put(Buffer.of(draw(256)), 1),
      () => put(Buffer.of(pick(draw, BYTES)), 1),
      () => put(Buffer.of(bytes[at] + pick(draw, [-1, 1])), 1),
      () => put(Buffer.of(), 1 + draw(8)),
      () => bytes.subarray(0, at),
      () => put(pick(draw, WORDS), draw(2)),
      () => put(pick(draw, WORDS), value),
      () => put(slice(pick(draw, samples)), draw(2) * draw(20)),
      () => put(repeated(draw(2) ? slice(bytes, at) : pick(draw, WORDS)), 0),
    ])();
  }
  return Buffer.from(bytes.subarray(0, maxBytes));
}
