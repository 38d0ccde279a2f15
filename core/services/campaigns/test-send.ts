import { z } from 'zod';
import { requireCategory } from '../../domain/client';
import { phoneSchema } from '../../domain/phone';
import { Refusal } from '../../domain/refusal';
import { readAccepted, readSummary } from '../../store/campaign-lists';
import { acceptFrom, type Acceptance } from '../accept';
import type { Core } from '../core';
import { checkWording } from './drafts';
import { changeCampaign, requireRecipients, takeCampaign } from './record';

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
