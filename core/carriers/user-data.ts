// The user data header of GSM 03.40, section 9.2.3.24. Every protocol joins long messages with it.
import { storableText } from '../domain/text';
import type { Encoding, Inbound, Submit } from '../domain/wire';

export type Concat = NonNullable<Submit['concat']>;

export interface UserData {
  data: Buffer;
  concat?: Concat;
}

/** The elements that join parts, by the size of their reference. */
const CONCAT_8 = 0x00;
const CONCAT_16 = 0x08;

export function withHeader({ data, concat }: UserData): Buffer {
  if (!concat) return data;
  const header = [5, CONCAT_8, 3, concat.reference, concat.total, concat.number];
  const bytes = Buffer.allocUnsafe(header.length + data.length);
  bytes.set(header);
  bytes.set(data, header.length);
  return bytes;
}

/** Undefined for figures that no set of parts could complete. Such a part stands alone, as on a handset. */
export function concatOf(reference = 0, total = 0, number = 0): Concat | undefined {
  const possible = total > 1 && total <= 0xff && number >= 1 && number <= total && reference <= 0xffff;
  return possible ? { reference, total, number } : undefined;
}

/** For bytes that are flagged as having a header. If it cannot be one, they are all kept as text. */
export function withoutHeader(bytes: Buffer): UserData {
  const end = (bytes[0] ?? 0) + 1;
  if (end > bytes.length) return { data: bytes };
  let concat: Concat | undefined;
  for (let at = 1; at + 2 <= end;) {
    const id = bytes[at];
    const value = bytes.subarray(at + 2, Math.min(end, at + 2 + bytes.readUInt8(at + 1)));
    if (id === CONCAT_8 && value.length === 3) concat = concatOf(value[0], value[1], value[2]);
    if (id === CONCAT_16 && value.length === 4) concat = concatOf(value.readUInt16BE(0), value[2], value[3]);
    at += 2 + value.length;
  }
  return { data: bytes.subarray(end), concat };
}

export function inboundOf(
  addresses: Pick<Inbound, 'from' | 'to'>,
  coding: number,
  encoding: Encoding,
  { data, concat }: UserData,
): Inbound {
  return { ...addresses, coding, encoding, data, text: storableText(data, encoding), concat };
}
