// Messages as the lines of a proof of notice: one for each part of each attempt, or one for a message never sent.
import { isWaiting } from '../core/domain/message';
import { timeOfId } from '../core/domain/message-id';
import type { Zone } from '../core/domain/zone';
import type { WholeMessage } from '../core/store/messages';

export const PROOF_COLUMNS = [
  'messageId',
  'to',
  'account',
  'reference',
  'category',
  'createdAt',
  'status',
  'reason',
  'text',
  'attempt',
  'part',
  'channel',
  'submittedAt',
  'carrierId',
  'carrierCode',
  'receiptAt',
  'receiptState',
  'rawReceipt',
] as const;
type Line = Partial<Record<(typeof PROOF_COLUMNS)[number], string | number | null>>;

export function proofLines({ message, content }: WholeMessage, zone: Zone): Line[] {
  const { id, category, status, reason, progress } = message;
  const whole = { ...content, messageId: id, category, createdAt: zone.format(timeOfId(id)), status, reason };
  const lines = progress.attempts.flatMap(({ channel, parts }, attempt) =>
    parts.flatMap((part, index): Line[] => {
      if (isWaiting(part)) return [];
      const { receipt } = part;
      return [
        {
          ...whole,
          attempt: attempt + 1,
          part: index + 1,
          channel,
          submittedAt: zone.format(part.at),
          carrierId: part.id,
          carrierCode: part.code,
          receiptAt: receipt && zone.format(receipt.at),
          receiptState: receipt?.state,
          rawReceipt: receipt?.raw,
        },
      ];
    }),
  );
  return lines.length > 0 ? lines : [whole];
}
