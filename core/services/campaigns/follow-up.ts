import { z } from 'zod';
import { campaignFields, hasEnded, type Campaign } from '../../domain/campaign';
import { REACHED, REACHES, reachOf, type Reach } from '../../domain/reach';
import type { ListRow, ListSource } from '../../domain/recipients';
import { requireOneWording } from '../../domain/template';
import type { Core } from '../core';
import { createCampaign, deleteDraft } from './drafts';
import { loadList, openList, type StoredList } from './lists';
import { findCampaign, wrongState } from './record';

const GROUPS = { reached: REACHED, rest: ['failed', 'unsent'] } satisfies Record<string, Reach[]>;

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

/** The rows of a campaign that got so far. One that repeats another shared its message, and so its outcome. */
function reachedOf(list: StoredList, campaign: Campaign, reaches: Reach[]): ListSource {
  async function* pages(): AsyncGenerator<ListRow[]> {
    const wanted = new Uint8Array(list.summary.lastRow + 1);
    for await (const page of list.rows('accepted', 'repeated')) {
      for (const one of page) if (reaches.some((reach) => reach === reachOf(one, campaign))) wanted[one.row] = 1;
      yield page.filter(({ row, repeats }) => wanted[repeats ?? row]).map(({ row, cells }) => ({ row, cells }));
    }
  }
  return { ...list.summary, reaches, pages: pages() };
}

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
