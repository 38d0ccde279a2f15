// The recipients that a message filter fits, but that are not messages yet.
import { unreleased, unreleasedStatus, type Campaign } from '../../domain/campaign';
import type { Status } from '../../domain/message';
import { statusesOf, type MessageFilter } from '../../domain/message-filter';
import { timeOfId } from '../../domain/message-id';
import { readSummary } from '../../store/campaign-lists';
import { noteCampaign, readOpenCampaigns, writeCampaign } from '../../store/campaigns';
import { findLikelySpans, findWaitingRows, withdrawRows } from '../../store/campaign-search';
import { readNumberFacts } from '../../store/numbers';
import type { Core } from '../core';
import { overtaken } from './lists';
import { takeCampaign } from './record';

export interface UnreleasedRecipient extends Pick<Campaign, 'client' | 'category'> {
  campaign: string;
  row: number;
  status: Status;
  to: string;
  account: string | undefined;
  text: string;
}

/** The rows of one read. */
const SPAN_ROWS = 2000;

function fits(campaign: Campaign, filter: MessageFilter): boolean {
  const { to, account, client = campaign.client, category = campaign.category, from = 0, until = Infinity } = filter;
  // A customer who has paid must leave a draft too, but a broad cancel should not empty one.
  if (campaign.status === 'draft' && !(to ?? account ?? filter.campaign)) return false;
  const inPeriod = (campaign.startedAt ?? timeOfId(campaign.id)) < until && from <= Date.now();
  return inPeriod && client === campaign.client && category === campaign.category;
}

/** Where the filter's rows can be, after some row. */
async function spansOf(
  core: Core,
  { list }: Campaign,
  { to, account }: MessageFilter,
  after: number,
): Promise<[number, number][]> {
  const keys = to ?? (account && [account]);
  if (keys) return (await findLikelySpans(core.slowDb, list, keys)).filter(([, upTo]) => upTo > after);
  const lastRow = (await readSummary(core.db, list))?.lastRow ?? 0;
  const spans: [number, number][] = [];
  for (let row = after; row < lastRow; row += SPAN_ROWS) spans.push([row, row + SPAN_ROWS]);
  return spans;
}

async function* findIn(core: Core, campaign: Campaign, filter: MessageFilter): AsyncGenerator<UnreleasedRecipient[]> {
  const { id, client, category } = campaign;
  const statuses = statusesOf(filter);
  const status = unreleasedStatus(campaign);
  const hasReason = (reason: string): boolean => filter.reason?.some((wanted) => wanted === reason) ?? true;
  const waiting =
    unreleased(campaign) > 0 &&
    statuses.includes(status) &&
    hasReason(status === 'canceled' ? 'campaign_canceled' : '');
  const withdrawn = campaign.withdrawn > 0 && statuses.includes('canceled') && hasReason('requested');
  if (!waiting && !withdrawn) return;

  for (const span of await spansOf(core, campaign, filter, withdrawn ? 0 : campaign.cursor)) {
    let rows = await findWaitingRows(core.slowDb, campaign, span, { ...filter, waiting, withdrawn });
    if (filter.carrier) {
      const ported = await readNumberFacts(
        core.db,
        rows.map(({ to }) => to),
      );
      rows = rows.filter(({ to }) => (ported.get(to)?.carrier ?? core.rules.carrierOf(to)) === filter.carrier);
    }
    if (rows.length === 0) continue;
    yield rows.map(({ isWithdrawn, account, ...row }) => ({
      campaign: id,
      ...row,
      account: account ?? undefined,
      client,
      category,
      status: isWithdrawn ? 'canceled' : status,
    }));
  }
}

async function campaignsFor(core: Core, filter: MessageFilter): Promise<Campaign[]> {
  if (filter.id ?? filter.reference ?? filter.channel) return [];
  return (await readOpenCampaigns(core.db, filter.campaign)).filter((campaign) => fits(campaign, filter));
}

/** In the campaigns that have not ended, or in the one that the filter names. */
export async function* findUnreleased(core: Core, filter: MessageFilter): AsyncGenerator<UnreleasedRecipient[]> {
  for (const campaign of await campaignsFor(core, filter)) yield* findIn(core, campaign, filter);
}

/** Cancels them, and returns how many. One that is released meanwhile is a message, so cancel the messages afterwards. */
export async function withdrawUnreleased(core: Core, filter: MessageFilter): Promise<number> {
  let count = 0;
  for (const seen of await campaignsFor(core, filter)) {
    for await (const found of findIn(core, seen, filter)) {
      count += await core.db.transaction(async (tx) => {
        const campaign = await takeCampaign(tx, seen.id);
        if (campaign.list !== seen.list) throw overtaken();
        const rows = found.map(({ row }) => row).filter((row) => row > campaign.cursor);
        const withdrawn = await withdrawRows(tx, campaign.list, rows);
        writeCampaign(tx, { ...campaign, withdrawn: campaign.withdrawn + withdrawn });
        // With no row left, a workflow that sleeps until the start time can end.
        if (campaign.status !== 'draft' && unreleased(campaign) === withdrawn) noteCampaign(tx, campaign.id);
        return withdrawn;
      });
    }
  }
  return count;
}
