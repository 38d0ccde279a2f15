// The packets of SGIP 1.2.
import { randomInt } from 'node:crypto';
import { timestampOf } from './fields';
import { content, framingOf, hex, PacketType, responseTo, SEQUENCE_AT, str, u8 } from './layout';

export const SGIP_FRAMING = framingOf(20);
export const LOGIN_TYPES = { toGateway: 1, fromGateway: 2 };

export const BIND = new PacketType(SGIP_FRAMING, 0x01, {
  type: u8,
  account: str(16),
  password: str(16),
  reserve: str(8),
});
export const UNBIND = new PacketType(SGIP_FRAMING, 0x02, {});

export const SUBMIT = new PacketType(SGIP_FRAMING, 0x03, {
  from: str(21),
  feeNumber: str(21),
  recipients: u8,
  to: str(21),
  corpId: str(5),
  serviceId: str(10),
  feeType: u8,
  feeCode: str(6),
  givenValue: str(6),
  agentFlag: u8,
  cause: u8,
  priority: u8,
  expiry: str(16),
  sendAt: str(16),
  reportFlag: u8,
  pid: u8,
  udhi: u8,
  coding: u8,
  type: u8,
  content: content(4),
  reserve: str(8),
});

export const DELIVER = new PacketType(SGIP_FRAMING, 0x04, {
  from: str(21),
  to: str(21),
  pid: u8,
  udhi: u8,
  coding: u8,
  content: content(4),
  reserve: str(8),
});

export const REPORT = new PacketType(SGIP_FRAMING, 0x05, {
  id: hex(12),
  type: u8,
  recipient: str(21),
  state: u8,
  error: u8,
  reserve: str(8),
});

export const USER_REPORT = new PacketType(SGIP_FRAMING, 0x11, {
  to: str(21),
  from: str(21),
  condition: u8,
  reserve: str(8),
});

/** The shape of every response but Unbind's. */
export const RESPONSE = new PacketType(SGIP_FRAMING, responseTo(BIND.command), { result: u8, reserve: str(8) });

const TIME_AT = SEQUENCE_AT + 4;
const COUNTER_AT = SEQUENCE_AT + 8;
const COUNT_BITS = 20;
const EPOCHS = 2 ** (32 - COUNT_BITS);

/** One count for every link and channel of this process. It takes over a million requests to come round. */
let count = randomInt(2 ** COUNT_BITS);

/**
 * Gives a request its sequence number: the node, the second, and a counter. The counter's top bits are the epoch under
 * which the channel is held, which the database hands out, so that no other gateway or restart makes the same number.
 */
export function numbered(request: Buffer, node: number, epoch = 0): Buffer {
  count = (count + 1) % 2 ** COUNT_BITS;
  request.writeUInt32BE(node, SEQUENCE_AT);
  request.writeUInt32BE(timestampOf(Date.now()), TIME_AT);
  request.writeUInt32BE((epoch % EPOCHS) * 2 ** COUNT_BITS + count, COUNTER_AT);
  return request;
}

export const counterOf = (frame: Buffer): number => frame.readUInt32BE(COUNTER_AT);

/** A Submit's sequence number is its message id too. */
export const idOf = (frame: Buffer): string => frame.toString('hex', SEQUENCE_AT, SGIP_FRAMING.headerBytes);
