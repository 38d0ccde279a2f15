// CMPP, SGIP and SMGP packets are rows of big-endian and fixed-width fields. A table of them is walked here.
import type { Framing } from '../framing';

export interface Field<Value> {
  /** For content, the bytes of its length alone. */
  bytes: number;
  /** Content follows its length. */
  counted?: true;
  read(packet: Buffer, at: number): Value;
  write(packet: Buffer, at: number, value: Value): void;
}

export const uint = (bytes: number): Field<number> => ({
  bytes,
  read: (packet, at) => packet.readUIntBE(at, bytes),
  write: (packet, at, value) => packet.writeUIntBE(value, at, bytes),
});
export const u8 = uint(1);
export const u32 = uint(4);

/** ASCII, filled with NULs. A value that fills the field has none. */
export const str = (bytes: number): Field<string> => ({
  bytes,
  read(packet, at) {
    let end = at;
    while (end < at + bytes && packet[end] !== 0) end++;
    return end === at ? '' : packet.toString('latin1', at, end).trim();
  },
  write(packet, at, value) {
    for (let index = Math.min(bytes, value.length); index-- > 0;) packet[at + index] = value.charCodeAt(index);
  },
});

/** Ids and digests, which may hold any byte. */
export const hex = (bytes: number): Field<string> => ({
  bytes,
  read: (packet, at) => packet.toString('hex', at, at + bytes),
  write: (packet, at, value) => packet.write(value, at, bytes, 'hex'),
});

export const content = (bytes: number): Field<Buffer> => ({
  bytes,
  counted: true,
  read: (packet, at) => packet.subarray(at + bytes, at + bytes + packet.readUIntBE(at, bytes)),
  write(packet, at, value) {
    packet.set(value, packet.writeUIntBE(value.length, at, bytes));
  },
});

type Table = Record<string, Field<number> | Field<string> | Field<Buffer>>;
export type Values<T extends Table> = { [Name in keyof T]?: ReturnType<T[Name]['read']> };

export const EMPTY: Buffer = Buffer.alloc(0);

/** Fields in the order of the wire. */
export class Layout<T extends Table> {
  private readonly fields: [string, Field<unknown>][];
  private readonly counted: string[];
  /** Copying it is quicker than adding twenty properties to an empty object. */
  private readonly blank: Record<string, unknown>;
  /** With no content. */
  readonly bytes: number;

  constructor(readonly table: T) {
    this.fields = Object.entries(table);
    this.counted = this.fields.flatMap(([name, { counted }]) => (counted ? name : []));
    this.blank = Object.fromEntries([...Object.keys(table), 'rest'].map((name) => [name, undefined]));
    this.bytes = this.fields.reduce((sum, [, { bytes }]) => sum + bytes, 0);
  }

  /** Never throws. Bytes that are cut short give the fields that they hold whole; `rest` is what follows the last. */
  read(packet: Buffer, start = 0): Values<T> & { rest?: Buffer } {
    const values = { ...this.blank };
    let at = start;
    for (const [name, field] of this.fields) {
      let end = at + field.bytes;
      if (field.counted && end <= packet.length) end += packet.readUIntBE(at, field.bytes);
      if (end > packet.length) return values as Values<T>;
      values[name] = field.read(packet, at);
      at = end;
    }
    if (at < packet.length) values.rest = packet.subarray(at);
    return values as Values<T>;
  }

  /** Fields that are left out, and the first `start` bytes, are zeros. */
  write(values: Values<T>, start = 0, rest = EMPTY): Buffer {
    let length = start + this.bytes + rest.length;
    for (const name of this.counted) length += (values[name] as Buffer | undefined)?.length ?? 0;
    const packet = Buffer.allocUnsafe(length).fill(0);
    let at = start;
    for (const [name, field] of this.fields) {
      const value = values[name];
      if (value !== undefined) field.write(packet, at, value);
      at += field.bytes + (field.counted && value ? (value as Buffer).length : 0);
    }
    packet.set(rest, at);
    return packet;
  }
}

const RESPONSE_BIT = 0x80000000;
const COMMAND_AT = 4;
/** Every header ends with its sequence: one number, or SGIP's three. */
export const SEQUENCE_AT = 8;

export const commandOf = (frame: Buffer): number => frame.readUInt32BE(COMMAND_AT);
export const responseTo = (command: number): number => (command | RESPONSE_BIT) >>> 0;
export const isResponse = (frame: Buffer): boolean => commandOf(frame) >= RESPONSE_BIT;

/** One kind of packet: a command and the layout of its body. */
export class PacketType<T extends Table> {
  readonly body: Layout<T>;

  constructor(
    private readonly framing: Framing,
    readonly command: number,
    table: T,
  ) {
    this.body = new Layout(table);
  }

  read(frame: Buffer): Values<T> & { rest?: Buffer } {
    return this.body.read(frame, this.framing.headerBytes);
  }

  /** Without a sequence number. */
  write(values: Values<T> = {}, rest?: Buffer): Buffer {
    const frame = this.body.write(values, this.framing.headerBytes, rest);
    frame.writeUInt32BE(frame.length);
    frame.writeUInt32BE(this.command, COMMAND_AT);
    return frame;
  }

  /** The response to a request, whose sequence it repeats. */
  answer(request: Buffer, values?: Values<T>): Buffer {
    const frame = this.write(values);
    frame.writeUInt32BE(responseTo(commandOf(request)), COMMAND_AT);
    request.copy(frame, SEQUENCE_AT, SEQUENCE_AT, this.framing.headerBytes);
    return frame;
  }
}

const MAX_PACKET_BYTES = 4096;
export const framingOf = (headerBytes: number): Framing => ({ headerBytes, maxBytes: MAX_PACKET_BYTES });

/** For CMPP and SMGP, where each link numbers its own requests. */
export const sequenceOf = (frame: Buffer): number => frame.readUInt32BE(SEQUENCE_AT);

export function stamp(request: Buffer, sequence: number): number {
  request.writeUInt32BE(sequence, SEQUENCE_AT);
  return sequence;
}
