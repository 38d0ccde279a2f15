import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { STATUSES } from '../../core/domain/message';
import { dimensionFields, DIMENSIONS, listSchema, periodFields, requireOrder } from '../../core/domain/message-filter';
import { Refusal } from '../../core/domain/refusal';
import type { Core } from '../../core/services/core';
import { readSums, UNITS, type StatsQuery } from '../../core/store/statistics';
import { readTotals } from '../../core/store/tallies';
import { CSV, sendCsv } from '../csv';
import { byStatusSchema } from '../message-view';
import { route } from '../route';

const MAX_ROWS = 100_000;

const filterSchema = z.strictObject({ ...dimensionFields, ...periodFields });
const breakdownSchema = filterSchema.extend({
  per: z.enum(UNITS).optional().describe("In the platform's time zone, by when each message first fell due"),
  by: listSchema(z.enum(DIMENSIONS)).optional(),
});

const groupSchema = z.string().nullish();
const rowSchema = z.object({
  start: instantSchema.optional().describe('Of its hour, day or month'),
  category: groupSchema,
  channel: groupSchema,
  carrier: groupSchema,
  client: groupSchema,
  campaign: groupSchema,
  messages: z.int(),
  byStatus: byStatusSchema,
  parts: z.int().describe('Of all attempts'),
  resends: z.int(),
  causes: z.record(z.string(), z.int()).describe('Of the failed'),
  deliveryRate: z.number().nullable().describe('Delivered, as a share of delivered and failed'),
  meanDeliveryMs: z.int().nullable().describe('From first falling due to the receipt'),
});
type Row = z.output<typeof rowSchema>;

async function readRows({ slowDb, zone }: Core, query: StatsQuery): Promise<Row[]> {
  requireOrder(query);
  const rows = await readSums(slowDb, zone, query, MAX_ROWS + 1);
  if (rows.length > MAX_ROWS) {
    throw Refusal.of('query', `gives over ${MAX_ROWS} rows: shorten the period, or group by less`);
  }
  return rows.map(({ start, deliveryMs, ...sums }) => {
    const { delivered, failed } = sums.byStatus;
    return {
      start: zone.formatIfSet(start),
      ...sums,
      deliveryRate: delivered + failed > 0 ? delivered / (delivered + failed) : null,
      meanDeliveryMs: delivered > 0 ? Math.round(deliveryMs / delivered) : null,
    };
  });
}

export const statsRoutes = [
  route({
    method: 'GET',
    path: '/v1/stats',
    summary: 'Count messages by status',
    query: filterSchema,
    reply: z.object({ byStatus: byStatusSchema }),
    async handle({ core, query }) {
      const [filtered] = Object.keys(query).length > 0 ? await readRows(core, query) : [];
      return { byStatus: (filtered ?? (await readTotals(core.db))).byStatus };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/stats/breakdown',
    summary: 'Volume, delivery rate, resends, causes and time to delivery, by period and by group',
    query: breakdownSchema,
    reply: z.object({ items: z.array(rowSchema) }),
    handle: async ({ core, query }) => ({ items: await readRows(core, query) }),
  }),

  route({
    method: 'GET',
    path: '/v1/stats/export',
    summary: 'Download a breakdown as CSV',
    query: breakdownSchema,
    produces: CSV,
    async handle({ core, query, response }) {
      const rows = await readRows(core, query);
      const causes = [...new Set(rows.flatMap((row) => Object.keys(row.causes)))].sort();
      const columns = [
        ...(query.per ? ['start'] : []),
        ...new Set(query.by),
        ...['messages', ...STATUSES, 'parts', 'resends', 'deliveryRate', 'meanDeliveryMs'],
        ...causes.map((cause) => `cause_${cause}`),
      ];
      const flatten = (row: Row): Record<string, unknown> => ({
        ...row,
        ...row.byStatus,
        ...Object.fromEntries(causes.map((cause) => [`cause_${cause}`, row.causes[cause] ?? 0])),
      });
      await sendCsv(response, 'statistics.csv', columns, rows.map(flatten));
    },
  }),
];
