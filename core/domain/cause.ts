import { z } from 'zod';
import { nameSchema } from './names';

/** Why a carrier could not deliver. A code that is in no table has no cause. */
export const CAUSES = ['handset_off', 'suspended', 'vacant', 'blacklisted', 'carrier', 'platform'] as const;
export type Cause = (typeof CAUSES)[number];

/** The causes that lie with the number. */
export const HANDSET_CAUSES: readonly Cause[] = ['handset_off', 'suspended', 'vacant'];

/** A table of receipt codes. */
export const receiptCodesSchema = z.strictObject({
  codes: z
    .record(z.string().regex(/^[\x21-\x7e]{1,32}$/), z.enum(CAUSES))
    .describe('By state word ("MK:0001"), error code ("001") or both ("UNDELIV/001")'),
  protocols: z.array(nameSchema).optional().describe('The protocols whose channels use it'),
  channels: z.array(nameSchema).optional().describe('The channels that use it. With neither list, all do'),
});
export type ReceiptCodes = z.output<typeof receiptCodesSchema>;

/** Carriers write one code as MK:0001, mk:0001 and MK00001. */
const codeKey = (code: string): string =>
  code
    .toUpperCase()
    .replace(/(?<!\d)0+(?=\d)/g, '')
    .replaceAll(':', '');

export type CauseOf = (receipt: { stat?: string; error?: string }) => Cause | undefined;

/** Reads one channel's receipts. A table that names the channel beats one for its protocol, which beats one for all. */
export function causeReader(tables: ReceiptCodes[], channel: string, protocol: string): CauseOf {
  const layers = [
    tables.filter(({ channels }) => channels?.includes(channel)),
    tables.filter(({ protocols }) => protocols?.includes(protocol)),
    tables.filter(({ channels, protocols }) => !channels && !protocols),
  ].map(
    (layer) =>
      new Map(layer.flatMap(({ codes }) => Object.entries(codes).map(([code, cause]) => [codeKey(code), cause]))),
  );
  return ({ stat = '', error = '' }) => {
    const keys = [`${stat}/${error}`, error, stat].map(codeKey);
    return layers.flatMap((layer) => keys.map((key) => layer.get(key))).find(Boolean);
  };
}
