import {
  nextStep,
  pacedAfter,
  progressOf,
  type Campaign,
  type CampaignProgress,
  type CountedCampaign,
  type Step,
} from '../../domain/campaign';
import { Refusal } from '../../domain/refusal';
import type { Route } from '../../domain/routing';
import { linkMessages, readAccepted } from '../../store/campaign-lists';
import { removeCampaignNote, writeCampaign } from '../../store/campaigns';
import { readChannelStates } from '../../store/channel-states';
import type { MessageChanges } from '../../store/message-changes';
import { findHolder, referenceKey } from '../../store/message-keys';
import { acceptFrom } from '../accept';
import type { Core } from '../core';
import { routesOf } from '../dispatch';
import { findCampaign, takeCampaign } from './record';
import { takeOverRows } from './second-try';

/** How many rows one release passes at most, so that a long run of rejected ones cannot outlast its transaction. */
const REACH_ROWS = 50_000;

/** The messages and the cursor are one commit, under the campaign's lock, so each row is released exactly once. */
async function releasePage(changes: MessageChanges, campaign: Campaign, limit: number): Promise<Partial<Campaign>> {
  const { tx, now } = changes;
  const { id, list, cursor, client, category, follows } = campaign;
  const page = await readAccepted(tx, list, [cursor, cursor + REACH_ROWS], limit);
  const spared = await takeOverRows(changes, campaign, page);
  const rows = page.filter(({ row }) => !spared.has(row));
  // A follow-up is meant to reach the same rows again.
  const inputs = rows.map(({ to, account, text, reference }) => ({
    to,
    account,
    text,
    category,
    reference: follows ? null : reference,
  }));
  const answers = await acceptFrom(changes, { campaign: id, again: follows !== null }, client, inputs);
  const messages = [];
  for (const [place, answer] of answers.entries()) {
    if (!(answer instanceof Refusal)) {
      messages.push(answer);
      continue;
    }
    // A row whose reference another text holds is skipped, as a repeat is.
    const holder =
      answer.code === 'reference_conflict' &&
      (await findHolder(tx, referenceKey(rows[place]?.reference ?? ''), client));
    if (!holder) throw answer;
    messages.push({ id: holder, campaign: null });
  }
  linkMessages(
    tx,
    list,
    [...rows.map(({ row }) => row), ...spared.keys()],
    [...messages.map((message) => message.id), ...spared.values()],
  );
  const added = messages.filter((message) => message.campaign === id).length;
  return {
    cursor: page[limit - 1]?.row ?? cursor + REACH_ROWS,
    released: campaign.released + added,
    skipped: campaign.skipped + page.length - added,
    pacedUntil: pacedAfter(campaign, rows.length, now),
  };
}

async function look(core: Core, id: string): Promise<{ seen: CountedCampaign; routes: Route[]; planned: Step }> {
  const [seen, states] = await Promise.all([findCampaign(core, id), readChannelStates(core.db)]);
  const routes = routesOf(core.rules, states);
  return { seen, routes, planned: nextStep(seen, core.rules, routes, Date.now()) };
}

export async function readProgress(core: Core, id: string): Promise<CampaignProgress> {
  const { seen, planned } = await look(core, id);
  return progressOf(seen, planned);
}

/** Takes the campaign's next step, and tells how it stood before that. With no `wait`, another step may be due at once. */
export async function advanceCampaign(core: Core, id: string): Promise<CampaignProgress> {
  const { seen, routes, planned } = await look(core, id);
  if (planned.do !== 'wait' && planned.do !== 'nothing') {
    await core.changeMessages(async (changes) => {
      const { tx, rules, now } = changes;
      const campaign = await takeCampaign(tx, id);
      // Another worker has released a page, so the counts are stale.
      if (campaign.cursor !== seen.cursor) return;
      const step = nextStep({ ...campaign, counts: seen.counts }, rules, routes, now);
      if (step.do === 'release')
        writeCampaign(tx, { ...campaign, ...(await releasePage(changes, campaign, step.rows)) });
      if (step.do === 'run') writeCampaign(tx, { ...campaign, status: 'running' });
      if (step.do === 'complete') {
        writeCampaign(tx, { ...campaign, status: 'completed', endedAt: now });
        await removeCampaignNote(tx, id);
      }
    });
  }
  return progressOf(seen, planned);
}
