// Follows a campaign, with a progress bar on standard error.
import { setTimeout as sleep } from 'node:timers/promises';
import type { CampaignView } from '../../api/campaign-view';
import type { ApiClient } from '../client';
import { EXIT } from '../exit';
import type { ClientOptions } from '../options';
import { bar, figure, print } from '../output';
import { describeWait, duration, headline } from './describe';

const POLL_MS = 250;
const RATE_OVER_MS = 5000;
/** How long it stays for further receipts, once everything has left. */
const QUIET_MS = 10_000;
/** Between lines, where there is no terminal to redraw one. */
const LOG_EVERY_MS = 10_000;
const BAR_CELLS = 20;
const INTERRUPTED = 130;

export const campaignPath = (id: string): string => `/v1/campaigns/${encodeURIComponent(id)}`;

const hasEnded = ({ status }: CampaignView): boolean => status === 'completed' || status === 'canceled';

/** Those that have gone to a carrier, or never will. After the last release, a scheduled one awaits a resend. */
function handled({ recipients, waitingFor, byStatus: { scheduled, queued } }: CampaignView): number {
  return recipients - queued - (waitingFor === 'outcomes' ? 0 : scheduled);
}

function progressLine(campaign: CampaignView, perSecond: number): string {
  const { recipients, status, byStatus } = campaign;
  const done = handled(campaign);
  const share = recipients > 0 ? done / recipients : 0;
  const rate = perSecond < 10 ? perSecond.toFixed(1) : figure(perSecond);
  const isMoving = status === 'running' && perSecond > 0 && done < recipients;
  const state = isMoving
    ? `${rate}/s  ${duration((recipients - done) / perSecond)} left`
    : (describeWait(campaign) ?? status);
  const outcomes = `${figure(byStatus.delivered)} delivered${byStatus.failed > 0 ? `, ${figure(byStatus.failed)} failed` : ''}`;
  return `${bar(share, BAR_CELLS)} ${Math.floor(share * 100)}%  ${figure(done)}/${figure(recipients)}  ${state}  ${outcomes}`;
}

/** Until it ends; or, unless `toTheEnd`, until all that is left is hours away. An API that is away is waited for. */
async function watch(client: ApiClient, first: CampaignView, toTheEnd: boolean): Promise<CampaignView> {
  const { stderr } = process;
  const leave = (): void => {
    console.error(`\nThe campaign goes on. To stop it: postrider campaign pause ${first.id}`);
    process.exit(INTERRUPTED);
  };
  process.once('SIGINT', leave);

  const samples: { at: number; done: number }[] = [];
  let campaign = first;
  let changed = { at: performance.now(), counts: '' };
  let loggedAt = performance.now();
  for (;;) {
    const at = performance.now();
    const done = handled(campaign);
    samples.push({ at, done });
    const [oldest = { at, done }] = at - (samples[0]?.at ?? at) > RATE_OVER_MS ? samples.splice(0, 1) : samples;
    const line = progressLine(campaign, ((done - oldest.done) * 1000) / (at - oldest.at));
    if (stderr.isTTY) stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    else if (at - loggedAt > LOG_EVERY_MS) {
      loggedAt = at;
      console.error(line);
    }

    const counts = JSON.stringify(campaign.byStatus);
    if (counts !== changed.counts) changed = { at, counts };
    const isQuiet = campaign.waitingFor === 'outcomes' && done === campaign.recipients && at - changed.at > QUIET_MS;
    const isFarOff = isQuiet || campaign.nextAt !== undefined || campaign.status === 'draft';
    if (hasEnded(campaign) || (isFarOff && !toTheEnd)) break;

    await sleep(POLL_MS);
    campaign = (await client.poll<CampaignView>(campaignPath(first.id))) ?? campaign;
  }
  process.off('SIGINT', leave);
  if (stderr.isTTY) stderr.write('\n');
  return campaign;
}

export interface Following {
  wait?: boolean;
  detach?: boolean;
}

export async function follow(
  client: ApiClient,
  started: CampaignView,
  options: ClientOptions & Following,
): Promise<void> {
  const campaign = options.detach ? started : await watch(client, started, options.wait ?? false);
  print(options, campaign, headline);
  if (options.wait && campaign.byStatus.delivered < campaign.recipients) process.exitCode = EXIT.notDelivered;
}
