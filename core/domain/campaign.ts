// A campaign's record, and what it should do next.
import { z } from 'zod';
import { DAY_MS, MINUTE_MS } from './duration';
import { instantSchema } from './instant';
import { isFinal, STATUSES, type Status } from './message';
import { textSchema, type Carrier } from './names';
import { serves, type Route } from './routing';
import type { Rules } from './rules';
import { requireOneWording, templateReferenceSchema, wordingSchema } from './template';

export const CAMPAIGN_STATUSES = ['draft', 'scheduled', 'running', 'paused', 'completed', 'canceled'] as const;
export type CampaignStatus = (typeof CAMPAIGN_STATUSES)[number];

export type Steering = 'pause' | 'resume' | 'cancel';

export const scheduleSchema = z.strictObject({
  sendAt: instantSchema.nullish().describe('Once started, it waits for this'),
  ratePerSecond: z.number().min(0.01).max(1_000_000).nullish().describe('Its pace, in messages'),
});
export type Schedule = z.output<typeof scheduleSchema>;

export const campaignFields = {
  name: textSchema(200),
  category: z.string().max(64),
  text: wordingSchema.nullish().describe("`${column}` takes a row's value"),
  template: templateReferenceSchema.nullish(),
  ...scheduleSchema.shape,
};
export const newCampaignSchema = z.strictObject(campaignFields).superRefine(requireOneWording);
export type NewCampaign = z.output<typeof newCampaignSchema>;

/** Instants are epoch milliseconds. The table `campaigns` explains the fields. */
export interface Campaign {
  id: string;
  name: string;
  client: string;
  category: string;
  text: string;
  template: string | null;
  follows: string | null;
  sendAt: number | null;
  ratePerSecond: number | null;
  status: CampaignStatus;
  list: number | null;
  revision: number;
  authors: string[];
  approvedBy: string | null;
  testedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  accepted: number;
  cursor: number;
  released: number;
  skipped: number;
  withdrawn: number;
  pacedUntil: number | null;
}

/** Some of a campaign's messages that are alike. */
export interface Count {
  status: Status;
  carrier: Carrier | null;
  /** No carrier has seen them yet. */
  untried: boolean;
  messages: number;
}

export type CountedCampaign = Campaign & { counts: Count[] };

export const hasEnded = ({ status }: Pick<Campaign, 'status'>): boolean =>
  status === 'completed' || status === 'canceled';

export const unreleased = ({ accepted, released, skipped, withdrawn }: Campaign): number =>
  accepted - released - skipped - withdrawn;

/** The status of the rows that are not yet messages. */
export const unreleasedStatus = ({ status }: Pick<Campaign, 'status'>): Status =>
  status === 'canceled' ? 'canceled' : status === 'running' ? 'queued' : 'scheduled';

/** Covers every accepted row. */
function countByStatus(campaign: CountedCampaign): Record<Status, number> {
  const byStatus = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  for (const { status, messages } of campaign.counts) byStatus[status] += messages;
  byStatus[unreleasedStatus(campaign)] += unreleased(campaign);
  byStatus.canceled += campaign.skipped + campaign.withdrawn;
  return byStatus;
}

export const awaitsApproval = (campaign: Campaign, rules: Rules): boolean =>
  campaign.status === 'draft' &&
  !campaign.approvedBy &&
  campaign.accepted > (rules.categoryOf(campaign).approvalAbove ?? Infinity);

/** When it may next release a page, as far as its start time and its category's hours go. */
export const openingOf = (campaign: Campaign, rules: Rules, now: number): number =>
  rules.categoryOf(campaign).calendar.nextOpening(Math.max(now, campaign.sendAt ?? 0));

/** Of a campaign that has started, and is not paused. */
export const liveStatus = (campaign: Campaign, rules: Rules, now: number): CampaignStatus =>
  campaign.cursor > 0 || openingOf(campaign, rules, now) <= now ? 'running' : 'scheduled';

export const CAMPAIGN_WAITS = [
  'start',
  'resume',
  'send_time',
  'hours',
  'category',
  'hold',
  'channel',
  'room',
  'pace',
  'outcomes',
] as const;

export interface CampaignWait {
  for: (typeof CAMPAIGN_WAITS)[number];
  /** When to look again. Without it, only a person can end the wait. */
  until?: number;
}

export type Step =
  { do: 'release'; rows: number } | { do: 'run' | 'complete' | 'nothing' } | ({ do: 'wait' } & CampaignWait);

/** All that Temporal learns of a campaign. */
export interface CampaignProgress {
  status: CampaignStatus;
  recipients: number;
  released: number;
  byStatus: Record<Status, number>;
  wait?: CampaignWait;
}

const PAGE_ROWS = 1000;
const MAX_WAITING = 20_000;
const ROOM_CHECK_MS = 50;
const BLOCKED_CHECK_MS = 500;
/** A paced campaign releases this much of its time in one page. */
const PACE_STEP_MS = 100;

/** How many of its messages may wait for the wire: enough to fill the channels' queues, and for two seconds more. */
function waitingLimit(campaign: Campaign, rules: Rules, routes: Route[]): number {
  // Other urgent messages queue behind an urgent campaign's, so that one keeps only a moment's worth.
  const urgent = rules.categoryOf(campaign).priority === 'high';
  let limit = 0;
  for (const { name, blockedAt } of routes) {
    const rate = rules.settings.channels.get(name)?.ratePerSecond ?? 0;
    limit += urgent ? Math.min(rate / 4, blockedAt) : blockedAt + rate * 2;
  }
  return Math.ceil(Math.min(limit, MAX_WAITING, (campaign.ratePerSecond ?? Infinity) * 2));
}

/** Where its pace stands after a page. Time in which it released nothing is not made up for. */
export const pacedAfter = ({ ratePerSecond, pacedUntil }: Campaign, rows: number, now: number): number =>
  ratePerSecond ? Math.max(pacedUntil ?? now, now - PACE_STEP_MS) + (rows * 1000) / ratePerSecond : now;

function releaseStep(campaign: CountedCampaign, rules: Rules, allRoutes: Route[], now: number): Step {
  const routes = allRoutes.filter(({ state }) => state === 'up' || state === 'probing');
  const blocked = (reason: CampaignWait['for']): Step => ({ do: 'wait', for: reason, until: now + BLOCKED_CHECK_MS });
  if (!rules.categories.has(campaign.category)) return blocked('category');
  if (rules.isHeld({ ...campaign, campaign: campaign.id })) return blocked('hold');
  if (routes.length === 0) return blocked('channel');
  const { ratePerSecond, pacedUntil } = campaign;
  if (ratePerSecond && pacedUntil && pacedUntil > now) return { do: 'wait', for: 'pace', until: pacedUntil };

  // Those whose carrier has no channel are not counted, or they would hold up everyone else's.
  const waiting = campaign.counts
    .filter((count) => count.untried && !isFinal(count) && routes.some((route) => serves(route, count.carrier)))
    .reduce((sum, { messages }) => sum + messages, 0);
  const limit = waitingLimit(campaign, rules, routes);
  const rows = Math.ceil(Math.min(PAGE_ROWS, limit / 2, ((ratePerSecond ?? Infinity) * PACE_STEP_MS) / 1000));
  return waiting + rows <= limit ? { do: 'release', rows } : { do: 'wait', for: 'room', until: now + ROOM_CHECK_MS };
}

export function nextStep(campaign: CountedCampaign, rules: Rules, routes: Route[], now: number): Step {
  const { status, sendAt, pacedUntil, counts } = campaign;
  if (hasEnded(campaign)) return { do: 'nothing' };
  if (status === 'draft' || status === 'paused') return { do: 'wait', for: status === 'draft' ? 'start' : 'resume' };
  if (unreleased(campaign) === 0) {
    if (counts.every(isFinal)) return { do: 'complete' };
    // Resends can take days, so it looks less often the longer it has waited.
    const restMs = Math.min(Math.max((now - (pacedUntil ?? now)) / 10, 200), MINUTE_MS);
    return { do: 'wait', for: 'outcomes', until: now + restMs };
  }
  const opening = openingOf(campaign, rules, now);
  if (opening > now) {
    const until = Number.isFinite(opening) ? opening : now + DAY_MS;
    return { do: 'wait', for: opening === sendAt ? 'send_time' : 'hours', until };
  }
  return status === 'scheduled' ? { do: 'run' } : releaseStep(campaign, rules, routes, now);
}

export function progressOf(campaign: CountedCampaign, step: Step): CampaignProgress {
  const { status, accepted, released } = campaign;
  const wait = step.do === 'wait' ? { for: step.for, until: step.until } : undefined;
  return { status, recipients: accepted, released, byStatus: countByStatus(campaign), wait };
}
