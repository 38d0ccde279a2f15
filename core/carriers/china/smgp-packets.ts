// The packets of SMGP 3.0.
import type { Role } from '../protocol';
import { content, EMPTY, framingOf, hex, Layout, PacketType, responseTo, str, u32, u8 } from './layout';

export const SMGP_FRAMING = framingOf(12);
export const SMGP_VERSION = 0x30;
export const DIGEST_NULS = 7;
/** By LoginMode. */
export const ROLES: Role[] = ['send', 'receive', 'both'];

export const LOGIN = new PacketType(SMGP_FRAMING, 0x01, {
  account: str(8),
  digest: hex(16),
  mode: u8,
  timestamp: u32,
  version: u8,
});
export const LOGIN_RESP = new PacketType(SMGP_FRAMING, responseTo(0x01), { status: u32, digest: hex(16), version: u8 });

export const SUBMIT = new PacketType(SMGP_FRAMING, 0x02, {
  type: u8,
  wantsReport: u8,
  priority: u8,
  serviceId: str(10),
  feeType: str(2),
  feeCode: str(6),
  fixedFee: str(6),
  coding: u8,
  expiry: str(17),
  sendAt: str(17),
  from: str(21),
  feeNumber: str(21),
  recipients: u8,
  to: str(21),
  content: content(1),
  reserve: str(8),
});
export const SUBMIT_RESP = new PacketType(SMGP_FRAMING, responseTo(0x02), { id: hex(10), result: u32 });

export const DELIVER = new PacketType(SMGP_FRAMING, 0x03, {
  id: hex(10),
  isReport: u8,
  coding: u8,
  receivedAt: str(14),
  from: str(21),
  to: str(21),
  content: content(1),
  reserve: str(8),
});
export const DELIVER_RESP = new PacketType(SMGP_FRAMING, responseTo(0x03), { id: hex(10), result: u32 });

export const ACTIVE_TEST = new PacketType(SMGP_FRAMING, 0x04, {});
export const EXIT = new PacketType(SMGP_FRAMING, 0x06, {});

/** A report looks like text, but its id is raw bytes. The labels and values that follow are text. */
export const REPORT_HEAD = new Layout({ label: str(3), id: hex(10) });
/** Where those values lie, for a gateway whose labels are not recognised. */
export const REPORT_TAIL = new Layout({ before: hex(68), stat: str(7), errLabel: hex(5), err: str(3) });

/** The tags of the optional parameters. */
export const TAGS = { udhi: 0x02, parts: 0x09, part: 0x0a, corpId: 0x10, productId: 0x12 };
const OPTION_HEADER_BYTES = 4;

export function writeOption(tag: number, value: ArrayLike<number>): Buffer {
  const option = Buffer.allocUnsafe(OPTION_HEADER_BYTES + value.length);
  option.writeUInt16BE(tag);
  option.writeUInt16BE(value.length, 2);
  option.set(value, OPTION_HEADER_BYTES);
  return option;
}

/** The value of a numeric parameter, wherever it is among the others. */
export function readOption(options: Buffer = EMPTY, tag: number): number | undefined {
  for (let at = 0; at + OPTION_HEADER_BYTES <= options.length;) {
    const end = at + OPTION_HEADER_BYTES + options.readUInt16BE(at + 2);
    if (options.readUInt16BE(at) === tag) return options.subarray(at + OPTION_HEADER_BYTES, end).at(-1);
    at = end;
  }
  return undefined;
}
