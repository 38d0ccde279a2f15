// Campaigns and their lists in words.
import type { CampaignView, ListView } from '../../api/campaign-view';
import { counted, figure, labelled, plain } from '../output';

const SHOWN_REMARKS = 5;

const lines = (...all: (string | false | undefined)[]): string =>
  all.flatMap((line) => (typeof line === 'string' ? plain(line) : [])).join('\n');

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function describeList(list: ListView): string {
  const { accepted, repeatedCount, rejectedCount, parts, expectedSeconds, opensAt } = list;
  const remarks = [...list.rejected.slice(0, SHOWN_REMARKS), ...list.repeated.slice(0, SHOWN_REMARKS)];
  const unshown = rejectedCount + repeatedCount - remarks.length;
  const takes =
    expectedSeconds === undefined
      ? 'no channel is set up to send them'
      : `about ${duration(expectedSeconds)} of sending`;
  return lines(
    `${figure(accepted)} accepted, ${figure(repeatedCount)} repeated, ${figure(rejectedCount)} rejected`,
    ...remarks.sort((a, b) => a.row - b.row).map(({ row, reason }) => `  row ${row}: ${reason}`),
    unshown > 0 && `  and ${figure(unshown)} more; --rejects FILE saves them all`,
    `Numbers from "${list.phoneColumn}"${list.accountColumn ? `, accounts from "${list.accountColumn}"` : ''}`,
    '',
    ...list.samples.flatMap((sample) => [
      `  row ${sample.row} to ${sample.to}, ${counted(sample.characters, 'character')}, ${counted(sample.parts, 'part')}`,
      `    ${sample.text}`,
    ]),
    '',
    `${counted(parts, 'part')} in all; ${takes}${opensAt ? `, from ${opensAt}` : ''}`,
  );
}

const WAITS: Partial<Record<NonNullable<CampaignView['waitingFor']>, string>> = {
  approval: "a second person's approval",
  send_time: 'its start time',
  hours: "its category's hours",
  category: 'its category, which has been removed',
  hold: 'a hold to be lifted',
  channel: 'a channel to come up',
  outcomes: 'receipts and resends',
};

/** Leaves out the waits that are just a running campaign's way of going. */
export function describeWait({ waitingFor, nextAt }: CampaignView): string | undefined {
  const what = waitingFor && WAITS[waitingFor];
  return what && `waiting for ${what}${nextAt ? `, until ${nextAt}` : ''}`;
}

function describeCounts({ byStatus }: CampaignView): string {
  const counts = Object.entries(byStatus).filter(([, count]) => count > 0);
  return counts.map(([status, count]) => `${figure(count)} ${status}`).join(', ') || 'no recipients';
}

export function headline(campaign: CampaignView): string {
  const { id, status, skipped } = campaign;
  const wait = describeWait(campaign);
  return lines(
    `${id} ${status}: ${describeCounts(campaign)}${wait ? `; ${wait}` : ''}`,
    skipped > 0 &&
      `${figure(skipped)} of the canceled had just been sent the same text, within the category's repeat window.`,
  );
}

export function describeCampaign(campaign: CampaignView): string {
  const { name, category, text, template, createdBy, approvedBy, startedAt, endedAt, workflowId } = campaign;
  const rows = {
    Name: name,
    Category: category,
    Text: text,
    Template: template,
    'Send at': campaign.sendAt,
    Pace: campaign.ratePerSecond && `${campaign.ratePerSecond} a second`,
    Made: `${campaign.createdAt} by ${createdBy}`,
    Approved: approvedBy && `by ${approvedBy}`,
    Started: startedAt,
    Ended: endedAt,
    Workflow: workflowId,
  };
  return [headline(campaign), ...labelled(Object.entries(rows), 10)].join('\n');
}

export const describeCampaigns = ({ items }: { items: CampaignView[] }): string =>
  lines(
    ...items.map(
      ({ id, status, recipients, name }) => `${id}  ${status.padEnd(10)}${figure(recipients).padStart(10)}  ${name}`,
    ),
  ) || 'No campaigns yet.';
