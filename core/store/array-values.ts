// Array parameters in PostgreSQL's binary form. pg writes arrays as escaped text, which took over half of a gateway's
// processor time, and which the server then has to parse.

interface ElementType {
  oid: number;
  /** At least as many bytes as the value takes. */
  room(value: never): number;
  /** Returns the bytes written. */
  write(into: Buffer, at: number, value: never): number;
}

const fixed = (oid: number, bytes: number, write: (into: Buffer, at: number, value: number) => void): ElementType => ({
  oid,
  room: () => bytes,
  write: (into, at, value: number) => (write(into, at, value), bytes),
});

const textual = (oid: number): ElementType => ({
  oid,
  room: (value: string) => value.length * 3,
  write: (into, at, value: string) => into.write(value, at),
});

const TYPES: Record<string, ElementType | undefined> = {
  text: textual(25),
  json: textual(114),
  bool: fixed(16, 1, (into, at, value) => into.writeUInt8(Number(value), at)),
  int2: fixed(21, 2, (into, at, value) => into.writeInt16BE(value, at)),
  int: fixed(23, 4, (into, at, value) => into.writeInt32BE(value, at)),
  float8: fixed(701, 8, (into, at, value) => into.writeDoubleBE(value, at)),
  // The server refuses any length but 16, so a malformed id is still an error.
  uuid: {
    oid: 2950,
    room: () => 32,
    write: (into, at, value: string) => into.write(value.replaceAll('-', ''), at, 32, 'hex'),
  },
};

const HEADER_BYTES = 20;

function encode(type: ElementType, values: unknown[]): Buffer {
  let room = HEADER_BYTES;
  for (const value of values) room += 4 + (value === null || value === undefined ? 0 : type.room(value as never));
  const bytes = Buffer.allocUnsafe(room);
  // One dimension, which may hold nulls and counts from 1.
  [1, 1, type.oid, values.length, 1].forEach((field, index) => bytes.writeInt32BE(field, index * 4));
  let at = HEADER_BYTES;
  for (const value of values) {
    const length = value === null || value === undefined ? -1 : type.write(bytes, at + 4, value as never);
    bytes.writeInt32BE(length, at);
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
