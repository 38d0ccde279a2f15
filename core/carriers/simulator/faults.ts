import { z } from 'zod';

// Values may come as text, since the command line gives them as name=value.
const amount = (min: number, max: number): z.ZodOptional<z.ZodCoercedNumber<number>> =>
  z.coerce.number<number>().min(min).max(max).optional();
const share = amount(0, 1);
const milliseconds = amount(0, 86_400_000);
const endings = z.array(z.string().regex(/^\+?\d{1,15}$/, 'must be digits'));

/** The ways in which the simulator can misbehave. A share is from 0 to 1, and is drawn for each submit. */
export const faultsSchema = z.strictObject({
  errors: share.describe('Share of submits answered with a vague error, and not delivered'),
  errorThenDelivery: share.describe('Share of submits answered with a vague error, and delivered all the same'),
  lostResponses: share.describe('Share of submits that are taken but never answered'),
  throttles: share.describe('Share of submits refused as too fast, whatever the rate'),
  rateLimit: amount(1, 1_000_000).describe('Submits taken in one second; the rest are refused as too fast'),
  failedDeliveries: share.describe('Share of submits whose handset cannot be reached'),
  deadNumbers: z
    .union([
      endings,
      z
        .string()
        .transform((list) => list.split(','))
        .pipe(endings),
    ])
    .optional()
    .describe('Numbers, or their endings, that are reported vacant; separate them with commas'),
  lostReceipts: share.describe('Share of receipts that are never sent'),
  earlyReceipts: share.describe('Share of receipts sent before the response to their submit'),
  lateReceipts: share.describe('Share of receipts held back for lateReceiptMs'),
  lateReceiptMs: milliseconds.describe('How late a late receipt is; 5000 unless given'),
  repeatedReceipts: share.describe('Share of receipts sent twice'),
  latencyMs: milliseconds.describe('Wait before each response to a submit'),
  receiptDelayMs: milliseconds.describe('Wait between a response and its receipt'),
  droppedLinks: share.describe('Share of submits that are taken, whereupon the link is closed with no response'),
  silentLinks: share.describe('Share of submits that are taken, whereupon the link stays open but goes silent'),
  idleCloseMs: milliseconds.describe('Closes a link that has been quiet for this long, in either direction'),
  idSpelling: z
    .enum(['same', 'hex_to_dec', 'dec_to_hex'])
    .optional()
    .describe(
      'hex_to_dec gives hex ids in responses and decimal ones in receipts; dec_to_hex is the reverse. SMPP only',
    ),
});

export type Faults = z.output<typeof faultsSchema>;
