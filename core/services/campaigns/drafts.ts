// What is done to a campaign before it starts.
import { z } from 'zod';
import { campaignFields, hasEnded, type Campaign, type NewCampaign, type Schedule } from '../../domain/campaign';
import { requireCategory } from '../../domain/client';
import { DAY_MS } from '../../domain/duration';
import { newId } from '../../domain/message-id';
import { MAX_DAYS_AHEAD, unknownCategory } from '../../domain/new-message';
import { phoneSchema } from '../../domain/phone';
import { REACHES, type Reach } from '../../domain/recipients';
import { Refusal } from '../../domain/refusal';
import type { Rules } from '../../domain/rules';
import { refuseWording, requireOneWording, type Template } from '../../domain/template';
import { audit } from '../../store/audit';
import { dropUploads, readAccepted, readSummary } from '../../store/campaign-lists';
import { deleteCampaign, writeCampaign } from '../../store/campaigns';
import type { Transaction } from '../../store/database';
import { acceptFrom, type Acceptance } from '../accept';
import type { Core } from '../core';
import { loadList, openList, overtaken, reachedOf, wholeOf } from './lists';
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
  const template = reference == null ? undefined : rules.templates.find(reference);
  if (template instanceof Refusal) throw template;
  const refusal = refuseWording(template, known.requireTemplate);
  if (refusal) throw refusal;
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

const SAMPLE_REACH_ROWS = 10_000;

export const testSchema = z.strictObject({
  to: z.array(phoneSchema).min(1).max(10),
  row: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe('Whose text to send; by default the first accepted row'),
  category: z.string().max(64).optional().describe("For a test outside the hours of the campaign's own"),
});

/** Sends one row's text to some numbers, as messages that are not the campaign's. */
export async function sendTest(
  core: Core,
  actor: string,
  id: string,
  test: z.output<typeof testSchema>,
): Promise<Acceptance[]> {
  await core.cache.refresh();
  return core.changeMessages(async (changes) => {
    const { tx, rules, now } = changes;
    const campaign = await takeCampaign(tx, id);
    requireRecipients(campaign);
    const { category = campaign.category } = test;
    requireCategory(rules, actor, category);
    checkWording(rules, { category, template: campaign.template });
    const row = test.row ?? (await readSummary(tx, campaign.list))?.samples[0]?.row ?? 0;
    // The first rows may have been canceled since the upload.
    const [sample] = await readAccepted(tx, campaign.list, [row - 1, test.row ?? row + SAMPLE_REACH_ROWS], 1);
    if (!sample) throw Refusal.of('row', 'must name an accepted row of the list');
    changeCampaign(tx, { actor, action: 'test' }, campaign, { testedAt: now });
    const inputs = [...new Set(test.to)].map((to) => ({ to, category, text: sample.text }));
    return acceptFrom(changes, { campaign: null, again: true }, actor, inputs);
  });
}

const GROUPS = { reached: ['delivered', 'uncertain'], rest: ['failed', 'unsent'] } satisfies Record<string, Reach[]>;

export const followUpSchema = z
  .strictObject({
    to: z
      .union([z.enum(['reached', 'rest']), z.array(z.enum(REACHES)).min(1)], {
        error: `must be "reached", "rest" or a list from: ${REACHES.join(', ')}`,
      })
      .describe('`reached` is delivered and uncertain; `rest` is failed and unsent'),
    ...campaignFields,
  })
  .partial({ name: true, category: true })
  .superRefine((input, context) => {
    if (input.text != null) requireOneWording(input, context);
  });

/** Makes a draft from some rows of a campaign that has ended. What is left out is as in that one, but for its schedule. */
export async function followUp(
  core: Core,
  actor: string,
  id: string,
  { to, ...given }: z.output<typeof followUpSchema>,
): Promise<string> {
  const first = await findCampaign(core, id);
  if (!hasEnded(first)) throw wrongState(first, 'cancel it or let it complete, so that its outcomes are known');
  const list = await openList(core, first);
  const { name = `${first.name.slice(0, 180)} (follow-up)`, category = first.category } = given;
  const words = (given.text ?? given.template) == null && { text: first.text, template: first.template };
  const origin = { follows: first.id, authors: first.authors };
  const draft = await createCampaign(core, actor, { ...given, ...words, name, category }, origin);
  const source = reachedOf(list, first, Array.isArray(to) ? to : GROUPS[to]);
  try {
    await loadList(core, { actor, action: 'upload' }, draft, source);
  } catch (error) {
    await deleteDraft(core, actor, draft.id);
    throw error;
  }
  return draft.id;
}
