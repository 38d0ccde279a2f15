// Reading and changing a campaign's row.
import type { Campaign, CountedCampaign } from '../../domain/campaign';
import { isId } from '../../domain/message-id';
import { Refusal } from '../../domain/refusal';
import { audit } from '../../store/audit';
import { lockCampaign, readCampaign, writeCampaign } from '../../store/campaigns';
import type { Transaction } from '../../store/database';
import type { Core } from '../core';

export { campaignWorkflowId } from '../../../workflows/contract';

const noSuchCampaign = (): Refusal => new Refusal('not_found', 'There is no campaign with this id');

/** With `owner`, another's campaign is as one that does not exist. */
export async function findCampaign(core: Core, id: string, owner?: string): Promise<CountedCampaign> {
  const campaign = isId(id) && (await readCampaign(core.db, id));
  if (!campaign || (owner ?? campaign.client) !== campaign.client) throw noSuchCampaign();
  return campaign;
}

export async function takeCampaign(tx: Transaction, id: string): Promise<Campaign> {
  const campaign = isId(id) && (await lockCampaign(tx, id));
  if (!campaign) throw noSuchCampaign();
  return campaign;
}

export const wrongState = ({ status }: Campaign, rule: string): Refusal =>
  new Refusal('wrong_state', `The campaign is ${status === 'draft' ? 'a draft' : status}: ${rule}`);

export function requireDraft(campaign: Campaign): void {
  if (campaign.status !== 'draft') throw wrongState(campaign, 'this can be done only to a draft');
}

export function requireRecipients(campaign: Campaign): void {
  if (campaign.accepted === 0) throw new Refusal('wrong_state', 'The campaign has no recipients: upload a list first');
}

export interface Act {
  actor: string;
  action: string;
}

/** Writes some changes to a locked campaign, and audits those fields. */
export function changeCampaign(
  tx: Transaction,
  { actor, action }: Act,
  campaign: Campaign,
  after: Partial<Campaign>,
): void {
  const before = Object.fromEntries(Object.keys(after).map((field) => [field, campaign[field as keyof Campaign]]));
  writeCampaign(tx, { ...campaign, ...after });
  audit(tx, { actor, action: `campaigns.${action}`, subject: campaign.id, before, after });
}

/** Whoever shapes a draft cannot be the second person who approves it. */
export const authoredBy = ({ status, authors }: Campaign, actor: string): Partial<Campaign> =>
  status === 'draft' && !authors.includes(actor) ? { authors: [...authors, actor] } : {};

/** What follows from a new text or list: whatever was tested or approved is no longer what would be sent. */
export const revised = (campaign: Campaign, actor: string): Partial<Campaign> => ({
  revision: campaign.revision + 1,
  ...authoredBy(campaign, actor),
  approvedBy: null,
  testedAt: null,
});
