// Reads and writes PDUs by the library's tables. Its own parser throws on PDUs that carriers do send, and decodes
// bodies before we can see their bytes. With its encoder it also takes 19 µs a message, more than all of this layer.
import type { Framing } from '../framing';
import { type Command, type Field, LAYOUTS, LAYOUTS_BY_ID, TLVS, tlvTag } from './library';

/** The fields that we use, by their names in the specification. Any may be missing from a PDU that was read. */
export interface Fields {
  system_id?: string;
  password?: string;
  service_type?: string;
  source_addr_ton?: number;
  source_addr_npi?: number;
  source_addr?: string;
  dest_addr_ton?: number;
  dest_addr_npi?: number;
  destination_addr?: string;
  esm_class?: number;
  priority_flag?: number;
  validity_period?: string;
  registered_delivery?: number;
  data_coding?: number;
  short_message?: Buffer;
  message_id?: string;
  // Optional parameters.
  message_payload?: Buffer;
  receipted_message_id?: string;
  message_state?: number;
  network_error_code?: Buffer;
  sar_msg_ref_num?: number;
  sar_total_segments?: number;
  sar_segment_seqnum?: number;
}

export interface Pdu {
  /** Undefined for a command that SMPP does not have. */
  command: Command | undefined;
  isResponse: boolean;
  status: number;
  sequence: number;
  fields: Fields;
}

type Value = string | number | Buffer;
type Values = Record<string, Value | undefined>;

const HEADER = { id: 4, status: 8, sequence: 12, bytes: 16 };
const RESPONSE_BIT = 0x80000000;
const TLV_HEADER_BYTES = 4;

/** The cap leaves room for a message_payload of 64 KB. */
export const SMPP_FRAMING: Framing = { headerBytes: HEADER.bytes, maxBytes: 72 * 1024 };

export const bodyOf = (frame: Buffer): Buffer => frame.subarray(HEADER.bytes);

/** Takes any frame of at least a header. A body that is cut short gives the fields that it has. */
export function readPdu(frame: Buffer): Pdu {
  const id = frame.readUInt32BE(HEADER.id);
  const layout = LAYOUTS_BY_ID.get(id);
  return {
    command: layout?.command,
    isResponse: id >= RESPONSE_BIT,
    status: frame.readUInt32BE(HEADER.status),
    sequence: frame.readUInt32BE(HEADER.sequence),
    fields: layout ? readFields(frame, layout.fields) : {},
  };
}

function readFields(frame: Buffer, fields: Field[]): Values {
  const values: Values = {};
  let at = HEADER.bytes;
  for (const { name, type } of fields) {
    const first = frame[at];
    if (first === undefined) return values;
    if (type === 'int8') {
      values[name] = first;
      at++;
    } else if (type === 'cstring') {
      const end = stringEnd(frame, at, frame.length);
      values[name] = first === 0 ? '' : frame.toString('latin1', at, end);
      at = end + 1;
    } else {
      values[name] = frame.subarray(at + 1, at + 1 + first);
      at += 1 + first;
    }
  }
  while (at + TLV_HEADER_BYTES <= frame.length) {
    const tlv = TLVS.get(frame.readUInt16BE(at));
    const start = at + TLV_HEADER_BYTES;
    at = start + frame.readUInt16BE(at + 2);
    if (tlv && at > start && at <= frame.length) values[tlv.name] = readTlv(frame.subarray(start, at), tlv);
  }
  return values;
}

/** The length given counts, not the type's: carriers leave out the NUL, and send one-byte values in four. */
function readTlv(value: Buffer, { type }: Field): Value {
  if (type === 'buffer') return value;
  if (type === 'cstring') return value.toString('latin1', 0, stringEnd(value, 0, value.length));
  return value.reduce((number, byte) => number * 256 + byte, 0);
}

function stringEnd(bytes: Buffer, start: number, limit: number): number {
  let end = start;
  while (end < limit && bytes[end] !== 0) end++;
  return end;
}

const MAX_SHORT_MESSAGE_BYTES = 254;
const scratch = Buffer.alloc(2048);

/** Mandatory fields left out are zero or empty. The sequence number is 0 until it is stamped. */
export function writePdu(command: Command, fields: Fields, tlvs?: Partial<Record<keyof Fields, number>>): Buffer {
  const layout = LAYOUTS[command];
  let at = HEADER.bytes;
  for (const { name } of layout.fields) {
    const value = (fields as Values)[name];
    if (value === undefined) {
      scratch[at++] = 0;
    } else if (typeof value === 'number') {
      scratch[at++] = value;
    } else if (typeof value === 'string') {
      // A NUL inside would shift every field after it.
      for (let index = 0; index < value.length; index++) scratch[at++] = value.charCodeAt(index) & 0xff || 0x20;
      scratch[at++] = 0;
    } else {
      if (value.length > MAX_SHORT_MESSAGE_BYTES) throw new RangeError(`${name} is too long`);
      scratch[at++] = value.length;
      scratch.set(value, at);
      at += value.length;
    }
  }
  if (tlvs) for (const [name, value] of Object.entries(tlvs)) at = writeTlv(tlvTag(name), value, at);
  if (at > scratch.length) throw new RangeError(`The fields of this ${command} are too long`);
  const frame = Buffer.allocUnsafe(at);
  scratch.copy(frame, 0, 0, at);
  return writeHeader(frame, layout.id, 0, 0);
}

function writeTlv(tag: number, value: number, at: number): number {
  const length = TLVS.get(tag)?.type === 'int16' ? 2 : 1;
  scratch.writeUInt16BE(tag, at);
  scratch.writeUInt16BE(length, at + 2);
  return scratch.writeUIntBE(value, at + TLV_HEADER_BYTES, length);
}

function writeHeader(frame: Buffer, id: number, status: number, sequence: number): Buffer {
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(id, HEADER.id);
  frame.writeUInt32BE(status, HEADER.status);
  frame.writeUInt32BE(sequence, HEADER.sequence);
  return frame;
}

/** The response to a request. The body of each that we send is one string, or nothing. */
export function writeResponse(request: Buffer, status: number, text?: string): Buffer {
  const frame = Buffer.allocUnsafe(HEADER.bytes + (text === undefined ? 0 : text.length + 1));
  if (text) frame.write(text, HEADER.bytes, 'latin1');
  if (text !== undefined) frame[frame.length - 1] = 0;
  const id = request.readUInt32BE(HEADER.id) + RESPONSE_BIT;
  return writeHeader(frame, id, status, request.readUInt32BE(HEADER.sequence));
}

/** The answer to a request that we do not serve. */
export function writeNack(request: Buffer, status: number): Buffer {
  const sequence = request.readUInt32BE(HEADER.sequence);
  return writeHeader(Buffer.allocUnsafe(HEADER.bytes), LAYOUTS.generic_nack.id, status, sequence);
}

export function stamp(request: Buffer, sequence: number): number {
  request.writeUInt32BE(sequence, HEADER.sequence);
  return sequence;
}
