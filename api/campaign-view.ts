import { z } from 'zod';
import {
  awaitsApproval,
  CAMPAIGN_STATUSES,
  CAMPAIGN_WAITS,
  nextStep,
  openingOf,
  progressOf,
  type Campaign,
  type CountedCampaign,
} from '../core/domain/campaign';
import { instantSchema } from '../core/domain/instant';
import { STATUSES } from '../core/domain/message';
import { timeOfId } from '../core/domain/message-id';
import { expectedSeconds, type ListSummary } from '../core/domain/recipients';
import type { Route } from '../core/domain/routing';
import type { Rules } from '../core/domain/rules';
import { campaignWorkflowId } from '../core/services/campaigns/record';
import { byStatusSchema } from './message-view';
import { previewSchema } from './routes/templates';

export const campaignSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  status: z.enum(CAMPAIGN_STATUSES),
  category: z.string(),
  text: z.string(),
  template: z.string().optional(),
  follows: z.uuid().optional().describe('The campaign of which this is a follow-up'),
  sendAt: instantSchema.optional(),
  ratePerSecond: z.number().optional(),
  recipients: z.int().describe('Accepted rows'),
  released: z.int().describe('Rows that have become messages'),
  skipped: z
    .int()
    .describe(
      "Rows that repeat an earlier message: within the category's window, or one that arrived or was retried after this follow-up was drafted. They count as canceled",
    ),
  byStatus: byStatusSchema.describe('Every accepted row, released or not'),
  waitingFor: z.enum([...CAMPAIGN_WAITS, 'approval']).optional(),
  nextAt: instantSchema.optional().describe('When it goes on, if it waits for its start time or its hours'),
  revision: z.int().describe('Rises with each change to its text, category or list'),
  createdBy: z.string(),
  approvedBy: z.string().optional(),
  createdAt: instantSchema,
  testedAt: instantSchema.optional(),
  startedAt: instantSchema.optional(),
  endedAt: instantSchema.optional(),
  workflowId: z.string(),
});
export type CampaignView = z.output<typeof campaignSchema>;

export function campaignView(campaign: CountedCampaign, rules: Rules, routes: Route[]): CampaignView {
  const { id, name, category, text, skipped, revision } = campaign;
  const { wait, ...progress } = progressOf(campaign, nextStep(campaign, rules, routes, Date.now()));
  return {
    id,
    name,
    category,
    text,
    template: campaign.template ?? undefined,
    follows: campaign.follows ?? undefined,
    sendAt: rules.zone.formatIfSet(campaign.sendAt),
    ratePerSecond: campaign.ratePerSecond ?? undefined,
    ...progress,
    skipped,
    waitingFor: awaitsApproval(campaign, rules) ? 'approval' : wait?.for,
    nextAt: wait?.for === 'send_time' || wait?.for === 'hours' ? rules.zone.formatIfSet(wait.until) : undefined,
    revision,
    createdBy: campaign.client,
    approvedBy: campaign.approvedBy ?? undefined,
    createdAt: rules.zone.format(timeOfId(id)),
    testedAt: rules.zone.formatIfSet(campaign.testedAt),
    startedAt: rules.zone.formatIfSet(campaign.startedAt),
    endedAt: rules.zone.formatIfSet(campaign.endedAt),
    workflowId: campaignWorkflowId(id),
  };
}

export const unreleasedSchema = z.object({
  campaign: z.uuid(),
  row: z.int(),
  status: z.enum(STATUSES),
  to: z.string(),
  account: z.string().optional(),
  text: z.string(),
  client: z.string(),
  category: z.string(),
});

const remarks = z.array(z.object({ row: z.int(), reason: z.string() }));

export const listSchema = z.object({
  accepted: z.int(),
  rejectedCount: z.int(),
  repeatedCount: z.int(),
  rejected: remarks.describe('The first 1,000'),
  repeated: remarks.describe('The first 100'),
  columns: z.array(z.string()),
  phoneColumn: z.string(),
  accountColumn: z.string().optional(),
  samples: z.array(previewSchema.extend({ row: z.int(), to: z.string() })).describe('The first texts, and the longest'),
  parts: z.int(),
  expectedSeconds: z
    .int()
    .optional()
    .describe("Of sending, at the channels' rates and its pace. Left out with no channel"),
  opensAt: instantSchema.optional().describe('When it could begin, if not now'),
});
export type ListView = z.output<typeof listSchema>;

export function listView(campaign: Campaign, summary: ListSummary, rules: Rules): ListView {
  const { lastRow, pages, reaches, columns, phoneColumn, accountColumn, ...counts } = summary;
  const now = Date.now();
  const opening = campaign.status === 'draft' ? openingOf(campaign, rules, now) : now;
  return {
    ...counts,
    columns: columns.filter(Boolean),
    phoneColumn: columns[phoneColumn] || 'to',
    accountColumn: accountColumn === undefined ? undefined : columns[accountColumn] || 'account',
    expectedSeconds: expectedSeconds(campaign, summary, rules),
    opensAt: opening > now && Number.isFinite(opening) ? rules.zone.format(opening) : undefined,
  };
}
