// What is done to a campaign before it starts.
import type { Campaign, NewCampaign, Schedule } from '../../domain/campaign';
import { requireCategory } from '../../domain/client';
import { DAY_MS } from '../../domain/duration';
import { newId } from '../../domain/message-id';
import { MAX_DAYS_AHEAD, unknownCategory } from '../../domain/new-message';
import { Refusal } from '../../domain/refusal';
import type { Rules } from '../../domain/rules';
import type { Template } from '../../domain/template';
import { audit } from '../../store/audit';
import { dropUploads } from '../../store/campaign-lists';
import { deleteCampaign, writeCampaign } from '../../store/campaigns';
import type { Transaction } from '../../store/database';
import type { Core } from '../core';
import { loadList, openList, overtaken, wholeOf } from './lists';
import {
  authoredBy,
  changeCampaign,
  findCampaign,
  requireDraft,
  requireRecipients,
  revised,
  takeCampaign,
  wrongState,
} from './record';
import { requireSecondPerson } from './second-person';

/** The template that a campaign names, if it names one. Refuses words that the category may not send. */
export function checkWording(
  rules: Rules,
  { category, template: reference }: Pick<NewCampaign, 'category' | 'template'>,
): Template | undefined {
  const known = rules.categories.get(category);
  if (!known) throw unknownCategory();
  const template = rules.templates.forSending(reference, known.requireTemplate);
  if (template instanceof Refusal) throw template;
  return template;
}

export function scheduleOf({ sendAt, ratePerSecond }: Schedule): Pick<Campaign, 'sendAt' | 'ratePerSecond'> {
  const at = sendAt ? Date.parse(sendAt) : null;
  if (at && at > Date.now() + MAX_DAYS_AHEAD * DAY_MS)
    throw Refusal.of('sendAt', `must be within ${MAX_DAYS_AHEAD} days`);
  // A mistyped month or year would send the whole list at once.
  if (at !== null && at < Date.now() - DAY_MS)
    throw Refusal.of('sendAt', 'is over a day in the past; leave it out to send now');
  return { sendAt: at, ratePerSecond: ratePerSecond ?? null };
}

/** A campaign keeps the words that its template has now. */
async function fieldsOf(core: Core, actor: string, input: NewCampaign): Promise<Pick<Campaign, keyof NewCampaign>> {
  await core.cache.refresh();
  requireCategory(core.rules, actor, input.category);
  const template = checkWording(core.rules, input);
  return {
    name: input.name,
    category: input.category,
    text: template?.wording.text ?? input.text ?? '',
    template: template ? `${template.name}@${template.version}` : null,
    ...scheduleOf(input),
  };
}

/** `authors` are those besides the actor who have chosen its rows. */
export async function createCampaign(
  core: Core,
  actor: string,
  input: NewCampaign,
  { follows = null, authors = [] }: Partial<Pick<Campaign, 'follows' | 'authors'>> = {},
): Promise<Campaign> {
  const fields = { ...(await fieldsOf(core, actor, input)), follows };
  const campaign: Campaign = {
    ...fields,
    authors: [...new Set([actor, ...authors])],
    ...{ id: newId(), client: actor, status: 'draft', list: null, revision: 1, approvedBy: null },
    ...{ testedAt: null, startedAt: null, endedAt: null, pacedUntil: null },
    ...{ accepted: 0, cursor: 0, released: 0, skipped: 0, withdrawn: 0 },
  };
  await core.db.transaction((tx) => {
    writeCampaign(tx, campaign);
    audit(tx, { actor, action: 'campaigns.create', subject: campaign.id, after: fields });
    return tx.finish();
  });
  return campaign;
}

/** A new text is checked against the rows of the list, and either all of that takes effect or none. */
export async function editDraft(core: Core, actor: string, id: string, input: NewCampaign): Promise<void> {
  const act = { actor, action: 'edit' };
  const draft = await findCampaign(core, id);
  requireDraft(draft);
  const edits = await fieldsOf(core, actor, input);
  if (draft.list !== null && edits.text !== draft.text) {
    return loadList(core, act, draft, await wholeOf(await openList(core, draft), draft), { edits });
  }
  await core.db.transaction(async (tx) => {
    const campaign = await takeCampaign(tx, id);
    requireDraft(campaign);
    if (campaign.revision !== draft.revision) throw overtaken();
    const same = edits.text === campaign.text && edits.category === campaign.category;
    changeCampaign(tx, act, campaign, { ...edits, ...(same ? authoredBy : revised)(campaign, actor) });
  });
}

export async function deleteDraft(core: Core, actor: string, id: string): Promise<void> {
  await core.db.transaction(async (tx) => {
    const campaign = await takeCampaign(tx, id);
    if (campaign.startedAt !== null) throw wrongState(campaign, 'one that has started stays on record');
    dropUploads(tx, id, null);
    deleteCampaign(tx, id);
    audit(tx, { actor, action: 'campaigns.delete', subject: id, before: { name: campaign.name } });
  });
}

/** Of a locked campaign. `revision` is the one that the approver has looked at. */
export async function approve(
  tx: Transaction,
  actor: string,
  campaign: Campaign,
  revision = campaign.revision,
): Promise<void> {
  requireDraft(campaign);
  requireRecipients(campaign);
  await requireSecondPerson(tx, campaign, actor);
  if (revision !== campaign.revision) throw overtaken();
  changeCampaign(tx, { actor, action: 'approve' }, campaign, { approvedBy: actor, revision });
}

export function approveDraft(core: Core, actor: string, id: string, revision?: number): Promise<void> {
  return core.db.transaction(async (tx) => approve(tx, actor, await takeCampaign(tx, id), revision));
}
