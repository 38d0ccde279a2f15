import { z } from 'zod';
import { durationSchema } from './duration';
import { CARRIERS, type Priority } from './names';
import { signatureSchema } from './signature';

const host = z.string().regex(/^[\w.:-]{1,253}$/, 'must be a host name or an IP address');
const port = z.int().min(1).max(65_535);

/** Protocol fields are ASCII that a NUL ends: anything else would shift the fields that follow. */
const ascii = (max: number, min = 0): z.ZodString =>
  z
    .string()
    .min(min)
    .max(max)
    .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII');

const password = (max: number): z.ZodOptional<z.ZodString> =>
  ascii(max).optional().describe('Kept when left out, and never returned');

const common = {
  host,
  port,
  backup: z.strictObject({ host, port }).optional().describe('Tried when the primary address does not answer'),
  tls: z
    .union([z.boolean(), z.strictObject({ ca: z.string().max(65_536).optional(), serverName: host.optional() })])
    .default(false)
    .describe('Certificates are always checked; `ca` adds a private authority, in PEM'),
  password: password(64),
  ratePerSecond: z.number().min(0.01).max(1_000_000).default(50).describe('Parts a second, over all links'),
  window: z.int().min(1).max(4096).default(16).describe('Unanswered submits on one link'),
  maxLinks: z.int().min(1).max(32).default(1),
  responseTimeout: durationSchema.default('30s'),
  keepAlive: durationSchema.default('30s').describe('How long a link may be quiet before it is tested'),
  receiptPerMessage: z.boolean().default(false).describe('The carrier reports once for a long message'),
  addsSignature: signatureSchema.optional().describe('A signature that the carrier puts before every text itself'),
  resultCodes: z
    .record(
      z.string().regex(/^(0x[0-9a-f]{1,8}|\d{1,10})$/i),
      z.enum(['accepted', 'throttled', 'refused', 'settings', 'unknown']),
    )
    .default({})
    .describe('Overrides what a submit result means'),
  carriers: z.array(z.enum(CARRIERS)).min(1).optional().describe('Any carrier when left out'),
  blockedAt: z
    .int()
    .min(1)
    .max(1_000_000)
    .optional()
    .describe('Waiting attempts at which the channel is blocked; by default 10 s of its rate, from 20 to 2,000'),
  standby: z.boolean().default(false),
  paused: z.boolean().optional().describe('Sends nothing, and still hears receipts. Kept when left out'),
  draining: z.boolean().optional().describe('Finishes its queue and takes no more. Kept when left out'),
};

const bind = z.enum(['transceiver', 'pair']).default('transceiver').describe('`pair` is a transmitter plus a receiver');

const smpp = z.strictObject({
  protocol: z.literal('smpp'),
  ...common,
  account: ascii(64, 1),
  sender: ascii(20, 1),
  bind,
  alphabet: z
    .enum(['gsm', 'ascii', 'ucs2'])
    .default('gsm')
    .describe('What Latin text is sent in; text that does not fit it goes as UCS-2'),
  longMessages: z
    .enum(['udh', 'sar'])
    .default('udh')
    .describe('How parts are joined: by a user data header, or by the sar_* parameters'),
  idSpelling: z
    .enum(['auto', 'same', 'hex_to_dec', 'dec_to_hex'])
    .default('auto')
    .describe('How the id in a receipt is spelt, given the id in the response'),
  systemType: ascii(12).default(''),
  serviceType: ascii(5).default(''),
});

const digits = (min: number, max: number): z.ZodString =>
  z.string().regex(new RegExp(`^\\d{${min},${max}}$`), `must be ${min === max ? min : `${min} to ${max}`} digits`);

type Priorities = Record<Priority, number>;

function priorities(max: number, { low, medium, high }: Priorities): z.ZodType<Priorities> {
  const level = z.int().min(0).max(max);
  return z
    .strictObject({ low: level.default(low), medium: level.default(medium), high: level.default(high) })
    .prefault({})
    .describe("The protocol's figure for each priority");
}

const chinese = {
  ...common,
  sender: digits(1, 21).describe('The access number, with any extension digits'),
  alphabet: z.enum(['ucs2', 'gbk']).default('ucs2').describe('`gbk` is used for the single messages that fit it'),
  serviceId: ascii(10).default('').describe('The service code'),
  sendValidity: z.boolean().default(true).describe("Off, the carrier's own validity applies"),
};

/** What CMPP and SMGP have, and SGIP has not. */
const digested = {
  padAccount: z.boolean().default(false).describe('Fills a short account with NULs for the login digest'),
  countryCode: z.boolean().default(false).describe('Puts 86 before Chinese numbers'),
  feeNumber: digits(0, 21).default('').describe('The number that pays'),
  feeCode: digits(0, 6).default('000000').describe('The price in fen'),
};

const cmpp = z.strictObject({
  protocol: z.enum(['cmpp2', 'cmpp3']),
  ...chinese,
  ...digested,
  port: port.default(7890),
  account: ascii(6, 1),
  corpId: ascii(6).optional().describe('Msg_src, the enterprise code; the account when left out'),
  priorities: priorities(9, { low: 1, medium: 5, high: 9 }),
  feeUserType: z.int().min(0).max(3).default(2).describe('Who pays; 2 is the sender'),
  feeType: digits(2, 2).default('01').describe('01 is free'),
});

const listenSchema = z.strictObject({
  host: z.union([z.ipv4(), z.ipv6()], 'must be an IP address').describe("An address of the gateway's host"),
  port: port.default(8801),
  allow: z
    .array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'must be an IP address or a CIDR range'))
    .min(1)
    .max(100)
    .optional()
    .describe('Where the carrier may connect from; the addresses of `host` and `backup` when left out'),
  account: ascii(16, 1).optional().describe("The carrier's login, if it is not the channel's own"),
});
export type ListenSettings = z.output<typeof listenSchema>;

const sgip = z.strictObject({
  protocol: z.literal('sgip'),
  ...chinese,
  port: port.default(8801),
  account: ascii(16, 1),
  password: password(16),
  listen: listenSchema
    .optional()
    .describe(
      'Where the carrier connects with reports and inbound messages. Without it none come, and nothing is resent',
    ),
  listenPassword: password(16).describe(
    "The carrier's password, if it is not the channel's own. Kept when left out, and never returned",
  ),
  nodeId: z.int().min(0).max(0xffffffff).optional().describe('The node number, 3AAAAQQQQQ'),
  corpId: digits(1, 5).optional().describe("The enterprise code; the node number's last five digits when left out"),
  priorities: priorities(9, { low: 0, medium: 5, high: 9 }),
  feeNumber: digits(0, 21).default('0'.repeat(21)).describe('ChargeNumber; 21 zeros make the sender pay'),
  feeType: z.int().min(0).max(4).default(1).describe('1 is free'),
  feeCode: digits(0, 5).default('0').describe('FeeValue, the price in fen'),
  agentFlag: z.int().min(0).max(1).default(0),
  mtFlag: z.int().min(0).max(3).default(2).describe('MorelatetoMTFlag; 2 is a message that answers none'),
});

const smgp = z.strictObject({
  protocol: z.literal('smgp'),
  ...chinese,
  ...digested,
  port: port.default(8890),
  account: ascii(8, 1),
  password: password(15),
  bind,
  corpId: ascii(8).optional().describe('MsgSrc, sent only when given'),
  productId: ascii(21).optional().describe('MServiceID, sent only when given'),
  priorities: priorities(3, { low: 0, medium: 1, high: 3 }),
  feeType: digits(2, 2).default('00').describe('00 is free'),
  fixedFee: digits(0, 6).default('000000'),
});

export const PROTOCOLS = ['smpp', 'cmpp2', 'cmpp3', 'sgip', 'smgp'] as const;
export type ProtocolName = (typeof PROTOCOLS)[number];

export const channelSchema = z.discriminatedUnion('protocol', [smpp, cmpp, sgip, smgp], {
  error: ({ code }) => (code === 'invalid_union' ? `must be one of: ${PROTOCOLS.join(', ')}` : undefined),
});
export type ChannelSettings = z.output<typeof channelSchema>;
