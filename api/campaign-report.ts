// A campaign's rows as the lines of its downloads.
import { unreleasedStatus, type Campaign } from '../core/domain/campaign';
import { deliveredAt, outcomeOf, submittedAt } from '../core/domain/message';
import { timeOfId } from '../core/domain/message-id';
import type { Layout, ReleasedRecipient } from '../core/domain/recipients';
import type { Zone } from '../core/domain/zone';
import type { StoredList } from '../core/services/campaigns/lists';

export const REJECT_COLUMNS = ['row', 'to', 'account', 'status', 'reason'] as const;
export const REPORT_COLUMNS = [
  ...REJECT_COLUMNS,
  'text',
  'releasedAt',
  'firstSubmittedAt',
  'lastSubmittedAt',
  'deliveredAt',
  'attempts',
  'channel',
  'carrierIds',
  'receipts',
  'messageId',
] as const;
type Line = Partial<Record<(typeof REPORT_COLUMNS)[number], string | number | null>>;

function standingOf({ state, reason, messageId, message }: ReleasedRecipient, campaign: Campaign): Line {
  if (state === 'withdrawn') return { status: 'canceled', reason: 'requested' };
  if (state !== 'accepted') return { status: state, reason };
  if (!messageId)
    return { status: unreleasedStatus(campaign), reason: campaign.status === 'canceled' ? 'campaign_canceled' : null };
  if (!message) return { status: 'removed', reason: 'its message is no longer kept' };
  if (message.campaign === campaign.id) return { status: message.status, reason: message.reason };
  return { status: 'canceled', reason: `repeats an earlier message, which is ${message.status}` };
}

function lineOf(recipient: ReleasedRecipient, campaign: Campaign, layout: Layout, zone: Zone): Line {
  const { row, cells, text, messageId, message } = recipient;
  const format = (at: number | null | undefined): string | null => (at ? zone.format(at) : null);
  const attempts = message?.progress.attempts ?? [];
  const [first, last] = [attempts[0], attempts.at(-1)];
  // After a late receipt, the attempt that arrived is not the last.
  const proof = attempts.find((attempt) => outcomeOf(attempt) === 'delivered') ?? last;
  return {
    row,
    to: recipient.to ?? cells[layout.phoneColumn],
    account: recipient.account ?? cells[layout.accountColumn ?? -1],
    ...standingOf(recipient, campaign),
    text,
    releasedAt: format(messageId ? timeOfId(messageId) : null),
    firstSubmittedAt: format(first && submittedAt(first)),
    lastSubmittedAt: format(last && submittedAt(last)),
    deliveredAt: format(message && deliveredAt(message)),
    attempts: attempts.length,
    channel: proof?.channel,
    carrierIds: proof?.parts.flatMap(({ id }) => id ?? []).join(' '),
    receipts: proof?.parts.flatMap(({ receipt }) => receipt?.stat ?? receipt?.state ?? []).join(' '),
    messageId,
  };
}

export async function* linesOf(
  campaign: Campaign,
  list: StoredList,
  zone: Zone,
  which: 'all' | 'rejects',
): AsyncGenerator<Line> {
  const taken = which === 'all' ? (['accepted', 'withdrawn'] as const) : [];
  for await (const page of list.rows('rejected', 'repeated', ...taken)) {
    for (const recipient of page) yield lineOf(recipient, campaign, list.summary, zone);
  }
}
