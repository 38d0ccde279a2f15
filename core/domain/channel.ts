import { z } from 'zod';
import { durationSchema } from './duration';
import { CARRIERS } from './names';
import { signatureSchema } from './signature';

const host = z.string().regex(/^[\w.:-]{1,253}$/, 'must be a host name or an IP address');
const port = z.int().min(1).max(65_535);

/** Protocol fields are NUL-terminated ASCII: anything else would shift the fields that follow. */
const ascii = (max: number, min = 0): z.ZodString =>
  z
    .string()
    .min(min)
    .max(max)
    .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII');

const common = {
  host,
  port,
  backup: z.strictObject({ host, port }).optional().describe('Tried when the primary address does not answer'),
  tls: z
    .union([z.boolean(), z.strictObject({ ca: z.string().max(65_536).optional(), serverName: host.optional() })])
    .default(false)
    .describe('Certificates are always checked; `ca` adds a private authority, in PEM'),
  password: ascii(64).optional().describe('Kept when left out, and never returned'),
  ratePerSecond: z.number().min(0.01).max(1_000_000).default(50).describe('Parts a second, over all links'),
  window: z.int().min(1).max(4096).default(16).describe('Unanswered submits on one link'),
  maxLinks: z.int().min(1).max(32).default(1),
  responseTimeout: durationSchema.default('30s'),
  keepAlive: durationSchema.default('30s').describe('How long a link may be quiet before it is tested'),
  receiptPerMessage: z.boolean().default(false).describe('The carrier reports once for a long message'),
  addsSignature: signatureSchema.optional().describe('A signature that the carrier puts before every text itself'),
  idSpelling: z
    .enum(['auto', 'same', 'hex_to_dec', 'dec_to_hex'])
    .default('auto')
    .describe('How the id in a receipt is spelt, given the id in the response'),
  resultCodes: z
    .record(z.string().regex(/^(0x[0-9a-f]{1,8}|\d{1,10})$/i), z.enum(['throttled', 'refused', 'settings', 'unknown']))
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

const smpp = z.strictObject({
  protocol: z.literal('smpp'),
  ...common,
  account: ascii(64, 1),
  sender: ascii(20, 1),
  bind: z.enum(['transceiver', 'pair']).default('transceiver').describe('`pair` is a transmitter plus a receiver'),
  alphabet: z
    .enum(['gsm', 'ascii', 'ucs2'])
    .default('gsm')
    .describe('What Latin text is sent in; text that does not fit it goes as UCS-2'),
  longMessages: z
    .enum(['udh', 'sar'])
    .default('udh')
    .describe('How parts are joined: by a user data header, or by the sar_* parameters'),
  systemType: ascii(12).default(''),
  serviceType: ascii(5).default(''),
});

export const channelSchema = z.discriminatedUnion('protocol', [smpp]);
export type ChannelSettings = z.output<typeof channelSchema>;
