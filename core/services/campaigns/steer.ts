// Starting and stopping. The API and the workflow's signals both end here, and none of it needs Temporal.
import {
  awaitsApproval,
  hasEnded,
  liveStatus,
  type Campaign,
  type Schedule,
  type Steering,
} from '../../domain/campaign';
import { requireCategory } from '../../domain/client';
import { cancel } from '../../domain/message';
import { Refusal } from '../../domain/refusal';
import { dropUploads } from '../../store/campaign-lists';
import { findTwinFollowUp, noteCampaign, readOpenMessageIds, readUnswept, writeCampaign } from '../../store/campaigns';
import { beginSettingsChange } from '../../store/settings';
import { spendQuota } from '../allowances';
import type { Core } from '../core';
import { checkWording, scheduleOf } from './drafts';
import { overtaken } from './lists';
import { authoredBy, changeCampaign, requireRecipients, takeCampaign, wrongState } from './record';

const SWEEP = { found: 50_000, marked: 1000 };

/** Starting one that has started changes nothing. `revision` is the one that the actor has looked at. */
export async function startCampaign(core: Core, actor: string, id: string, revision?: number): Promise<void> {
  await core.cache.refresh();
  await core.db.transaction(async (tx) => {
    const campaign = await takeCampaign(tx, id);
    if (campaign.status === 'canceled') throw wrongState(campaign, 'make a follow-up to send the rest');
    if (campaign.status !== 'draft') return;
    if (revision !== undefined && revision !== campaign.revision) throw overtaken();
    const { rules } = core;
    requireRecipients(campaign);
    requireCategory(rules, actor, campaign.category);
    checkWording(rules, campaign);
    if (awaitsApproval(campaign, rules)) {
      const above = `more than ${rules.categoryOf(campaign).approvalAbove} recipients`;
      throw new Refusal(
        'approval_required',
        `With ${above}, a campaign in this category needs a second person's approval`,
      );
    }
    const twin = await findTwinFollowUp(tx, campaign);
    if (twin) {
      const cure = 'make the next follow-up from that one, or change the text';
      throw new Refusal('wrong_state', `Follow-up ${twin} has gone to this campaign's rows in the same words: ${cure}`);
    }
    await spendQuota(tx, rules, campaign.client, campaign.accepted - campaign.withdrawn);
    const now = Date.now();
    changeCampaign(tx, { actor, action: 'start' }, campaign, {
      status: liveStatus(campaign, rules, now),
      startedAt: now,
    });
    dropUploads(tx, id, campaign.list);
    noteCampaign(tx, id);
  });
}

/** Sets the start time and the pace, of a draft or of one that has started. */
export async function scheduleCampaign(core: Core, actor: string, id: string, schedule: Schedule): Promise<void> {
  const given = scheduleOf(schedule);
  await core.db.transaction(async (tx) => {
    const campaign = await takeCampaign(tx, id);
    if (hasEnded(campaign)) throw wrongState(campaign, 'it has nothing left to send');
    const now = Date.now();
    const { sendAt } = schedule.sendAt === undefined ? campaign : given;
    const { ratePerSecond } = schedule.ratePerSecond === undefined ? campaign : given;
    if (campaign.cursor > 0 && (sendAt ?? 0) > now)
      throw wrongState(campaign, 'it has begun to send, so pause it instead');
    const isLive = campaign.status === 'scheduled' || campaign.status === 'running';
    const status = isLive ? liveStatus({ ...campaign, sendAt }, core.rules, now) : campaign.status;
    const pacedUntil = ratePerSecond === campaign.ratePerSecond ? campaign.pacedUntil : now;
    const after = { sendAt, ratePerSecond, status, ...authoredBy(campaign, actor) };
    changeCampaign(tx, { actor, action: 'schedule' }, { ...campaign, pacedUntil }, after);
    if (isLive) noteCampaign(tx, id);
  });
}

/** Undefined if the campaign is already as it is asked to be. */
function steered(core: Core, campaign: Campaign, action: Steering): Partial<Campaign> | undefined {
  const { status } = campaign;
  if (action === 'cancel') {
    if (status === 'completed') throw wrongState(campaign, 'every message has ended');
    return status === 'canceled' ? undefined : { status: 'canceled' };
  }
  if (status === 'draft' || hasEnded(campaign)) throw wrongState(campaign, `there is nothing to ${action}`);
  if ((status === 'paused') === (action === 'pause')) return undefined;
  return { status: action === 'pause' ? 'paused' : liveStatus(campaign, core.rules, Date.now()) };
}

/** Every claim reads the settings' version, so the wire obeys from this commit on. */
export async function steerCampaign(core: Core, actor: string, id: string, action: Steering): Promise<void> {
  await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    const campaign = await takeCampaign(tx, id);
    const after = steered(core, campaign, action);
    if (!after) return;
    changeCampaign(tx, { actor, action }, campaign, after);
    if (campaign.status === 'draft') dropUploads(tx, id, campaign.list);
    else noteCampaign(tx, id);
  });
  await core.cache.refresh();
}

/** Marks the messages of canceled campaigns. Each stays stopped until none is left, so a crash here lets none go. */
export async function sweepCanceled(core: Core): Promise<boolean> {
  const campaigns = await readUnswept(core.db);
  for (const id of campaigns) {
    const open = await readOpenMessageIds(core.slowDb, id, SWEEP.found);
    const isSwept = open.length < SWEEP.found;
    while (open.length > 0) {
      const page = open.splice(0, SWEEP.marked);
      await core.changeMessages(async (changes) => {
        for (const message of await changes.lock(page)) cancel(message, 'campaign_canceled');
      });
    }
    if (!isSwept) continue;
    await core.db.transaction(async (tx) => {
      beginSettingsChange(tx);
      const campaign = await takeCampaign(tx, id);
      writeCampaign(tx, { ...campaign, endedAt: campaign.endedAt ?? Date.now() });
    });
  }
  return campaigns.length > 0;
}
