// A failed message can be retried, or its row can have a second try in a follow-up. Whichever comes first under the
// message's lock rules out the other.
import type { Campaign } from '../../domain/campaign';
import { isSecondTry, needsNoSecondTry } from '../../domain/reach';
import { readFailedTo, readLinks, readSummary, type WaitingRow } from '../../store/campaign-lists';
import { readCampaign } from '../../store/campaigns';
import type { MessageChanges } from '../../store/message-changes';

/**
 * Takes the rows that a campaign is about to release over from their earlier messages. Returns those that must not be
 * released, each with the message that stands for it.
 */
export async function takeOverRows(
  changes: MessageChanges,
  followUp: Campaign,
  rows: WaitingRow[],
): Promise<Map<number, string>> {
  const { tx } = changes;
  const spared = new Map<number, string>();
  const taken: string[] = [];
  // A row that a follow-up never released has its message in the campaign before that.
  for (let later = followUp, left = rows; later.follows && left.length > 0;) {
    const [summary, earlier] = await Promise.all([readSummary(tx, later.list), readCampaign(tx, later.follows)]);
    const reaches = summary?.reaches;
    if (!reaches || !earlier || !isSecondTry(later, reaches, earlier)) break;
    const links = await readLinks(
      tx,
      earlier.list,
      left.map(({ row }) => row),
    );
    await changes.lock(links.values());
    for (const [row, id] of links) {
      const message = changes.get(id);
      if (message && needsNoSecondTry(message, earlier, later, reaches)) spared.set(row, id);
      else taken.push(id);
    }
    // The new words can have made one row of several that each had a message.
    if (summary.repeatedCount > 0) {
      const going = left.filter(({ row }) => !spared.has(row));
      taken.push(...(await readFailedTo(tx, earlier.id, going)));
    }
    [later, left] = [earlier, left.filter(({ row }) => !links.has(row))];
  }
  for (const { status, progress } of await changes.lock(taken))
    if (status !== 'delivered') progress.followedBy = followUp.id;
  return spared;
}
