// Array parameters in PostgreSQL's binary form. pg writes arrays as escaped text, which took over half of a gateway's
// processor time, and which the server then has to parse.

interface ElementType {
  oid: number;
  /** Left out for text, whose length varies. */
  bytes?: number;
  /** Returns the bytes written. */
  write(into: Buffer, at: number, value: never): number;
}

const fixed = (oid: number, bytes: number, write: (into: Buffer, at: number, value: never) => void): ElementType => ({
  oid,
  bytes,
  write: (into, at, value) => (write(into, at, value), bytes),
});

/** Most values are a short name, which is copied in less time than a call of Buffer's `write` takes. */
const SHORT_TEXT = 32;

function writeText(into: Buffer, at: number, text: string): number {
  if (text.length > SHORT_TEXT) return into.write(text, at);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f) return into.write(text, at);
    into[at + index] = code;
  }
  return text.length;
}

const HEX_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(code).toLowerCase()),
);
/** Where each byte of an id begins. */
const ID_PLACES = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];

function writeId(into: Buffer, at: number, id: string): void {
  for (let index = 0; index < 16; index++) {
    const place = ID_PLACES[index] as number;
    const byte = ((HEX_VALUES[id.charCodeAt(place)] ?? -1) << 4) | (HEX_VALUES[id.charCodeAt(place + 1)] ?? -1);
    if (byte < 0 || id.length !== 36) throw new TypeError('An id is malformed');
    into[at + index] = byte;
  }
}

const TYPES: Record<string, ElementType | undefined> = {
  text: { oid: 25, write: writeText },
  json: { oid: 114, write: writeText },
  bool: fixed(16, 1, (into, at, value: boolean) => (into[at] = Number(value))),
  int2: fixed(21, 2, (into, at, value: number) => into.writeInt16BE(value, at)),
  int: fixed(23, 4, (into, at, value: number) => into.writeInt32BE(value, at)),
  float8: fixed(701, 8, (into, at, value: number) => into.writeDoubleBE(value, at)),
  uuid: fixed(2950, 16, writeId),
};

const HEADER_BYTES = 20;

function encode(type: ElementType, values: unknown[]): Buffer {
  let room = HEADER_BYTES + values.length * (4 + (type.bytes ?? 0));
  if (!type.bytes) for (const text of values as (string | null)[]) room += 3 * (text?.length ?? 0);
  const bytes = Buffer.allocUnsafe(room);
  // One dimension, which may hold nulls and counts from 1.
  [1, 1, type.oid, values.length, 1].forEach((field, index) => bytes.writeInt32BE(field, index * 4));
  const view = new DataView(bytes.buffer, bytes.byteOffset, room);
  let at = HEADER_BYTES;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    const length = value === null || value === undefined ? -1 : type.write(bytes, at + 4, value as never);
    view.setInt32(at, length);
    at += 4 + Math.max(length, 0);
  }
  return bytes.subarray(0, at);
}

/** Encodes a statement's values. An array's type is read from its cast, as in `$1::uuid[]`; others are left to pg. */
export function valueEncoder(sql: string): (values: unknown[]) => unknown[] {
  const types: (ElementType | undefined)[] = [];
  for (const [, place, type = ''] of sql.matchAll(/\$(\d+)::(\w+)\[\]/g)) types[Number(place) - 1] ??= TYPES[type];
  return (values) =>
    values.map((value, index) => {
      const type = types[index];
      return type && Array.isArray(value) ? encode(type, value) : value;
    });
}
