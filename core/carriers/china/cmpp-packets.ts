// The packets of CMPP 2.0 and 3.0.
import { content, framingOf, hex, Layout, PacketType, responseTo, str, u32, u8, uint } from './layout';

export const CMPP_FRAMING = framingOf(12);
export const CMPP_VERSIONS = { cmpp2: 0x20, cmpp3: 0x30 };
export type CmppVersion = keyof typeof CMPP_VERSIONS;
export const DIGEST_NULS = 9;

export const CONNECT = new PacketType(CMPP_FRAMING, 0x01, {
  account: str(6),
  digest: hex(16),
  version: u8,
  timestamp: u32,
});
export const TERMINATE = new PacketType(CMPP_FRAMING, 0x02, {});
export const ACTIVE_TEST = new PacketType(CMPP_FRAMING, 0x08, {});
export const ACTIVE_TEST_RESP = new PacketType(CMPP_FRAMING, responseTo(0x08), { reserved: u8 });

/** 3.0 widens results and numbers, gives each number a type, and ends with a LinkID. */
const WIDTHS = {
  cmpp2: { result: 1, number: 21, numberType: 0, end: 8 },
  cmpp3: { result: 4, number: 32, numberType: 1, end: 20 },
};

const byVersion = <Made>(make: (widths: (typeof WIDTHS)[CmppVersion]) => Made): Record<CmppVersion, Made> => ({
  cmpp2: make(WIDTHS.cmpp2),
  cmpp3: make(WIDTHS.cmpp3),
});

export const CMPP = byVersion(({ result, number, numberType, end }) => ({
  connectResp: new PacketType(CMPP_FRAMING, responseTo(0x01), { status: uint(result), digest: hex(16), version: u8 }),
  submit: new PacketType(CMPP_FRAMING, 0x04, {
    id: hex(8),
    parts: u8,
    part: u8,
    wantsReport: u8,
    priority: u8,
    serviceId: str(10),
    feeUserType: u8,
    feeNumber: str(number),
    feeNumberType: hex(numberType),
    pid: u8,
    udhi: u8,
    coding: u8,
    corpId: str(6),
    feeType: str(2),
    feeCode: str(6),
    expiry: str(17),
    sendAt: str(17),
    from: str(21),
    recipients: u8,
    to: str(number),
    toType: hex(numberType),
    content: content(1),
    linkId: str(end),
  }),
  submitResp: new PacketType(CMPP_FRAMING, responseTo(0x04), { id: hex(8), result: uint(result) }),
  deliver: new PacketType(CMPP_FRAMING, 0x05, {
    id: hex(8),
    to: str(21),
    serviceId: str(10),
    pid: u8,
    udhi: u8,
    coding: u8,
    from: str(number),
    fromType: hex(numberType),
    isReport: u8,
    content: content(1),
    linkId: str(end),
  }),
  deliverResp: new PacketType(CMPP_FRAMING, responseTo(0x05), { id: hex(8), result: uint(result) }),
  /** The content of a DELIVER that is a report. Gateways of 3.0 send either version's. */
  report: new Layout({
    id: hex(8),
    stat: str(7),
    submitTime: str(10),
    doneTime: str(10),
    recipient: str(number),
    smscSequence: u32,
  }),
}));
