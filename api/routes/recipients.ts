// A campaign's list: in as a file or as JSON, and out as CSV.
import { z } from 'zod';
import { checked } from '../../core/domain/refusal';
import { findSummary, openList, uploadFile } from '../../core/services/campaigns/lists';
import { joinPages, pageNumberSchema, pageSchema, putPage } from '../../core/services/campaigns/pages';
import { findCampaign } from '../../core/services/campaigns/record';
import type { Core } from '../../core/services/core';
import { auditAlone } from '../../core/store/audit';
import { linesOf, REJECT_COLUMNS, REPORT_COLUMNS } from '../campaign-report';
import { listSchema, listView, type ListView } from '../campaign-view';
import { CSV, sendCsv, SHEETS } from '../csv';
import { route } from '../route';

async function viewOf(core: Core, id: string): Promise<ListView> {
  const campaign = await findCampaign(core, id);
  return listView(campaign, await findSummary(core, campaign), core.rules);
}

const DOWNLOADS = [
  ['rejects', 'Download every rejected or repeated row, with its reason', REJECT_COLUMNS, 'rejects'],
  ['report', 'Download every row with its status and times, as proof of notice', REPORT_COLUMNS, 'all'],
] as const;

export const recipientRoutes = [
  route({
    method: 'PUT',
    path: '/v1/campaigns/{id}/recipients',
    summary: "Replace a draft's list with a CSV or xlsx file",
    query: z.strictObject({
      phoneColumn: z.string().max(200).optional(),
      accountColumn: z.string().max(200).optional(),
    }),
    consumes: SHEETS,
    reply: listSchema,
    async handle({ core, client, params: { id = '' }, query, request }) {
      try {
        await uploadFile(core, client, id, request, query);
      } finally {
        // Many clients read no reply until they have sent everything, so the rest of a refused file is read and dropped.
        request.resume();
      }
      return viewOf(core, id);
    },
  }),

  route({
    method: 'PUT',
    path: '/v1/campaigns/{id}/recipients/pages/{page}',
    summary: 'Keep one page of recipients, numbered from 1. Sending it again replaces it',
    body: pageSchema,
    bodyLimit: '16MB',
    handle: ({ core, client, params: { id = '', page }, body }) =>
      putPage(core, client, id, checked(pageNumberSchema, Number(page), 'page'), body.recipients),
  }),

  route({
    method: 'POST',
    path: '/v1/campaigns/{id}/recipients',
    summary: "Replace a draft's list with the pages that have been sent",
    body: z.strictObject({ pages: pageNumberSchema.describe('How many there are') }),
    reply: listSchema,
    handle: ({ core, client, params: { id = '' }, body }) =>
      joinPages(core, client, id, body.pages).then(() => viewOf(core, id)),
  }),

  route({
    method: 'GET',
    path: '/v1/campaigns/{id}/recipients',
    summary: "Read the counts and samples of a campaign's list",
    reply: listSchema,
    handle: ({ core, params: { id = '' } }) => viewOf(core, id),
  }),

  ...DOWNLOADS.map(([name, summary, columns, which]) =>
    route({
      method: 'GET',
      path: `/v1/campaigns/{id}/${name}`,
      summary,
      produces: CSV,
      async handle({ core, client, params: { id = '' }, response }) {
        const campaign = await findCampaign(core, id);
        const list = await openList(core, campaign);
        await auditAlone(core.db, { actor: client, action: `campaigns.${name}`, subject: campaign.id });
        await sendCsv(
          response,
          `campaign-${campaign.id}-${name}.csv`,
          columns,
          linesOf(campaign, list, core.zone, which),
        );
      },
    }),
  ),
];
