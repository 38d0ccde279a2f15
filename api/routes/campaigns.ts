import { z } from 'zod';
import { CAMPAIGN_STATUSES, newCampaignSchema, scheduleSchema, type CountedCampaign } from '../../core/domain/campaign';
import { nameSchema } from '../../core/domain/names';
import { Refusal } from '../../core/domain/refusal';
import { approveDraft, createCampaign, deleteDraft, editDraft } from '../../core/services/campaigns/drafts';
import { followUp, followUpSchema } from '../../core/services/campaigns/follow-up';
import { findCampaign } from '../../core/services/campaigns/record';
import { scheduleCampaign, startCampaign, steerCampaign } from '../../core/services/campaigns/steer';
import { sendTest, testSchema } from '../../core/services/campaigns/test-send';
import type { Core } from '../../core/services/core';
import { routesOf } from '../../core/services/dispatch';
import { readCampaigns } from '../../core/store/campaigns';
import { readChannelStates } from '../../core/store/channel-states';
import { campaignSchema, campaignView, type CampaignView } from '../campaign-view';
import { CURSOR_ERROR, limitSchema, pageOf, pageSchema } from '../paging';
import { route } from '../route';
import { acceptedSchema } from './messages';

async function viewer(core: Core): Promise<(campaign: CountedCampaign) => CampaignView> {
  const routes = routesOf(core.rules, await readChannelStates(core.db));
  return (campaign) => campaignView(campaign, core.rules, routes);
}

async function viewOf(core: Core, id: string): Promise<CampaignView> {
  const [view, campaign] = await Promise.all([viewer(core), findCampaign(core, id)]);
  return view(campaign);
}

const revisionSchema = z.strictObject({
  revision: z.coerce.number().int().optional().describe('Refuses if the draft has changed since this one'),
});

const STEERINGS = [
  ['pause', "Stop a campaign's wire, resends included"],
  ['resume', 'Let a paused campaign go on'],
  ['cancel', 'Stop a campaign for good. What the carrier already has may still be delivered'],
] as const;

export const campaignRoutes = [
  route({
    method: 'POST',
    path: '/v1/campaigns',
    summary: 'Make a draft campaign',
    body: newCampaignSchema,
    status: 201,
    reply: campaignSchema,
    handle: async ({ core, client, body }) => viewOf(core, (await createCampaign(core, client, body)).id),
  }),

  route({
    method: 'GET',
    path: '/v1/campaigns',
    summary: 'List campaigns, newest first',
    query: z.strictObject({
      status: z.enum(CAMPAIGN_STATUSES).optional(),
      client: nameSchema.optional(),
      limit: limitSchema,
      cursor: z.uuid(CURSOR_ERROR).optional(),
    }),
    reply: pageSchema(campaignSchema),
    async handle({ core, query: { status, client, limit, cursor } }) {
      const found = await readCampaigns(core.db, { status, client, before: cursor, limit: limit + 1 });
      return pageOf(found.map(await viewer(core)), limit);
    },
  }),

  route({
    method: 'GET',
    path: '/v1/campaigns/{id}',
    summary: 'Read a campaign and its progress',
    reply: campaignSchema,
    handle: ({ core, params: { id = '' } }) => viewOf(core, id),
  }),

  route({
    method: 'PUT',
    path: '/v1/campaigns/{id}',
    summary: 'Change a draft. Its list is checked against a new text',
    body: newCampaignSchema,
    reply: campaignSchema,
    handle: ({ core, client, params: { id = '' }, body }) =>
      editDraft(core, client, id, body).then(() => viewOf(core, id)),
  }),

  route({
    method: 'DELETE',
    path: '/v1/campaigns/{id}',
    summary: 'Delete a campaign that has not started, with its list',
    handle: ({ core, client, params: { id = '' } }) => deleteDraft(core, client, id),
  }),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/test',
    summary: "Send one row's text to a few numbers of your own",
    body: testSchema,
    status: 202,
    reply: z.object({ items: z.array(acceptedSchema) }),
    async handle({ core, client, params: { id = '' }, body }) {
      const items = (await sendTest(core, client, id, body)).map((answer) => {
        if (answer instanceof Refusal) throw answer;
        return { id: answer.id, status: answer.status };
      });
      return { items };
    },
  }),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/approve',
    summary: "Approve someone else's draft. A change to its text or list voids that",
    query: revisionSchema,
    reply: campaignSchema,
    handle: ({ core, client, params: { id = '' }, query }) =>
      approveDraft(core, client, id, query.revision).then(() => viewOf(core, id)),
  }),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/schedule',
    summary: 'Change the start time or the pace. What is left out is kept, and null removes it',
    body: scheduleSchema,
    reply: campaignSchema,
    handle: ({ core, client, params: { id = '' }, body }) =>
      scheduleCampaign(core, client, id, body).then(() => viewOf(core, id)),
  }),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/start',
    summary: 'Start a campaign, now or at its `sendAt`. Starting twice sends once',
    query: revisionSchema,
    reply: campaignSchema,
    handle: ({ core, client, params: { id = '' }, query }) =>
      startCampaign(core, client, id, query.revision).then(() => viewOf(core, id)),
  }),

  ...STEERINGS.map(([action, summary]) =>
    route({
      method: 'POST',
      path: `/v1/campaigns/{id}/${action}`,
      summary,
      reply: campaignSchema,
      handle: ({ core, client, params: { id = '' } }) =>
        steerCampaign(core, client, id, action).then(() => viewOf(core, id)),
    }),
  ),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/follow-up',
    summary: 'Make a draft from the rows of a campaign that has ended, by their outcomes',
    body: followUpSchema,
    status: 201,
    reply: campaignSchema,
    handle: async ({ core, client, params: { id = '' }, body }) => viewOf(core, await followUp(core, client, id, body)),
  }),
];
