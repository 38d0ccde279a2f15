// Numbers in bulk: imports, the export for carriers, and the report.
import { z } from 'zod';
import { HANDSET_CAUSES } from '../../core/domain/cause';
import { CARRIERS, textSchema } from '../../core/domain/names';
import { monthName, MONTHS_IN_VIEW } from '../../core/domain/number-health';
import type { Core } from '../../core/services/core';
import { importAnswers, importBlockList } from '../../core/services/import-numbers';
import { startOfView } from '../../core/services/review-numbers';
import { readNumbers, sumFailures, type NumberList } from '../../core/store/number-records';
import { CSV, sendCsv, SHEETS } from '../csv';
import { viewNumber, type NumberView } from '../number-view';
import { route } from '../route';

const PAGE = 2000;

export const column = textSchema(200).optional().describe('Found by a usual name when left out');
export const imported = {
  accepted: z.int().describe('Different numbers'),
  rejected: z.array(z.object({ row: z.int(), reason: z.string() })).describe('The first 1,000'),
  rejectedCount: z.int(),
};
export const dryRun = z.stringbool().default(false).describe('Changes nothing, and counts `waiting`');
export const waiting = z.int().optional().describe('In a dry run: the messages that wait to leave for these numbers');
const byCauseSchema = z.record(z.string(), z.object({ numbers: z.int(), failures: z.int() }));

/** The rows that `toRows` makes of each number on a list. */
async function* rowsOf<Row>(core: Core, list: NumberList, toRows: (view: NumberView) => Row[]): AsyncGenerator<Row> {
  const from = startOfView(core.zone);
  for (let after: string | undefined = ''; after !== undefined;) {
    const records = await readNumbers(core.slowDb, list, from, after, PAGE);
    // Carriers expect the 11 digits, which a spreadsheet also leaves alone.
    yield* records.flatMap((record) =>
      toRows({ ...viewNumber(record, core.rules), number: record.number.replace(/^\+86/, '') }),
    );
    after = records[PAGE - 1]?.number;
  }
}

export const numberFileRoutes = [
  route({
    method: 'POST',
    path: '/v1/numbers/block-list',
    summary: 'Block every number in a CSV or xlsx file',
    query: z.strictObject({ phoneColumn: column, note: textSchema(500).optional(), dryRun }),
    consumes: SHEETS,
    reply: z.object({ ...imported, blocked: z.int().describe('Those that were not blocked before'), waiting }),
    handle: ({ core, client, request, query }) =>
      importBlockList(core, client, request, query).finally(() => request.resume()),
  }),

  route({
    method: 'GET',
    path: '/v1/numbers/barred.csv',
    summary: 'Export the barred numbers of a carrier, with an empty status column for its answer',
    query: z.strictObject({
      carrier: z
        .enum([...CARRIERS, 'unknown'])
        .optional()
        .describe('Every carrier when left out'),
      unanswered: z.stringbool().default(false).describe('Leaves out those answered since their bar'),
    }),
    produces: CSV,
    handle({ core, query, response }) {
      const rows = rowsOf(core, 'barred', ({ number, servedBy: carrier = 'unknown', barredAt, failures, answer }) => {
        if ((query.carrier ?? carrier) !== carrier || (query.unanswered && answer)) return [];
        return [{ phone: number, carrier, barredAt, lastCause: failures.at(-1)?.cause, status: '' }];
      });
      return sendCsv(
        response,
        `barred-${query.carrier ?? 'all'}.csv`,
        ['phone', 'carrier', 'barredAt', 'lastCause', 'status'],
        rows,
      );
    },
  }),

  route({
    method: 'POST',
    path: '/v1/numbers/answers',
    summary: "Import a carrier's answer from a CSV or xlsx file. In service lifts a bar",
    query: z.strictObject({ phoneColumn: column, statusColumn: column }),
    consumes: SHEETS,
    reply: z.object({ ...imported, lifted: z.int() }),
    handle: ({ core, client, request, query }) =>
      importAnswers(core, client, request, query).finally(() => request.resume()),
  }),

  route({
    method: 'GET',
    path: '/v1/numbers/report',
    summary: 'Count the failing numbers of this month and the five before, by cause',
    reply: z.object({
      byCause: byCauseSchema,
      months: z.array(z.object({ month: z.string(), byCause: byCauseSchema })),
    }),
    async handle({ core: { slowDb, zone } }) {
      const from = startOfView(zone);
      const sums = await sumFailures(slowDb, from);
      const byCause = (month: string | null): z.output<typeof byCauseSchema> =>
        Object.fromEntries(
          HANDSET_CAUSES.map((cause) => {
            const sum = sums.find((one) => one.cause === cause && (one.month && monthName(one.month)) === month);
            return [cause, { numbers: sum?.numbers ?? 0, failures: sum?.failures ?? 0 }];
          }),
        );
      const months = Array.from({ length: MONTHS_IN_VIEW }, (_, later) =>
        monthName(zone.startOf('month', from, later)),
      );
      return { byCause: byCause(null), months: months.map((month) => ({ month, byCause: byCause(month) })) };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/numbers/report.csv',
    summary: 'Export the same six months, with a row for each number, month and cause',
    produces: CSV,
    handle({ core, response }) {
      const rows = rowsOf(core, 'all', ({ number: phone, servedBy: carrier, barred, failures }) =>
        failures.map((failure) => ({ phone, carrier, barred, ...failure })),
      );
      return sendCsv(
        response,
        'failing-numbers.csv',
        ['phone', 'carrier', 'month', 'cause', 'failures', 'lastAt', 'barred'],
        rows,
      );
    },
  }),
];
