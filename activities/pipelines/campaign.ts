import { awaitsApproval, type Campaign } from '../../core/domain/campaign';
import { durationMs } from '../../core/domain/duration';
import type { CampaignStep } from '../../core/domain/pipelines/definition';
import type { JobInput } from '../../core/domain/pipelines/job';
import type { FeedReport } from '../../core/domain/pipelines/run';
import { figure, SHEET_LIMITS } from '../../core/domain/sheets/limits';
import { paramOf } from '../../core/domain/template';
import { findCampaign } from '../../core/services/campaigns/record';
import { startCampaign } from '../../core/services/campaigns/steer';
import { FEEDER, loadFeed, type Table } from '../../core/services/pipelines/feed';
import { openTable, reading } from '../../core/store/pipelines/source-sql';
import { isStillHeld, readRunInput, readSteps, setStepCampaign } from '../../core/store/pipelines/steps';
import { callHttp, type HttpReply } from './http';
import type { StepEnd, StepWork } from './step-work';

const LOOK_EVERY_MS = 500;

type Loaded = Awaited<ReturnType<typeof loadFeed>>;

/** The first page that has rows gives the columns. */
async function openHttpTable(work: StepWork, url: string, input: JobInput): Promise<Table> {
  const begunAt = Date.now();
  async function* replies(): AsyncGenerator<NonNullable<HttpReply['rows']>, undefined> {
    for (let page = 1, cursor: string | undefined; ; page++) {
      const reply = await callHttp(work, { url, input, cursor, key: `${begunAt}.${page}` });
      if (reply.code !== 0) throw new Error(`Code ${reply.code}: ${reply.message ?? ''}`);
      if (!reply.rows) throw new Error('The answer has no rows');
      if (reply.rows.length > 0) yield reply.rows;
      if (!reply.cursor) return;
      if (reply.cursor === cursor) throw new Error('The answer repeats its cursor');
      cursor = reply.cursor;
    }
  }
  const rest = replies();
  const { value: first = [] } = await rest.next();
  const columns = [...new Set(first.flatMap(Object.keys))];
  if (columns.length > SHEET_LIMITS.columns) throw new Error(`The rows have over ${SHEET_LIMITS.columns} columns`);
  async function* pages(): AsyncGenerator<string[][]> {
    for (let rows: typeof first | undefined = first; rows; rows = (await rest.next()).value) {
      while (rows.length > 0)
        yield rows.splice(0, 2000).map((row) => columns.map((column) => paramOf(row, column) ?? ''));
    }
  }
  return { columns, pages: pages() };
}

async function load(work: StepWork, step: CampaignStep): Promise<Loaded> {
  const { core, run } = work;
  const input = await readRunInput(core.db, run.id);
  const feed = (table: Table): Promise<Loaded> => loadFeed(core, run, work.step.name, step, table);
  const { query, http = '' } = step;
  return work.withRetries(async () =>
    query
      ? work.onSource((connection) =>
          reading(connection, input, async () => feed(await openTable(connection, query, input))),
        )
      : feed(await openHttpTable(work, http, input)),
  );
}

/** Why a person must look first, if one must. */
function doubtOf(
  { run }: StepWork,
  step: CampaignStep,
  { rows }: FeedReport,
  draft: Campaign | undefined,
): string | undefined {
  const { min = 0, max = Infinity } = step.rows;
  if (rows < min) return `${figure(rows)} rows are fewer than ${figure(min)}`;
  if (!draft) return undefined;
  if (rows > max) return `${figure(rows)} rows are more than ${figure(max)}`;
  if (run.freshAt === null) return 'the run is part of a backfill';
  if (Date.now() - run.freshAt > durationMs(step.staleAfter)) return `the run is over ${step.staleAfter} old`;
  return undefined;
}

function summaryOf({ rows, fresh, rejected, unchanged, changed, canceled, forgotten }: FeedReport): string {
  const counts = {
    new: fresh - rejected,
    rejected,
    'sent before': unchanged,
    'changed and held back': changed,
    'canceled before and held back': canceled,
    'held back, since the earlier run is too old to compare with': forgotten,
  };
  const parts = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${figure(count)} ${what}` : []));
  return rows === 0 ? 'No rows' : parts.join(', ');
}

/** The step ends when its campaign has started; the campaign's own workflow then sends it. */
export async function feedCampaign(work: StepWork, step: CampaignStep): Promise<StepEnd> {
  const { core, held } = work;
  // After a crash, the rows that were read stand.
  const { campaign: id, report } = held.report ? { ...held, report: held.report } : await load(work, step);
  await setStepCampaign(core.db, held, id, report);

  for (let said = false; ; await work.pause(LOOK_EVERY_MS)) {
    const draft = id === null ? undefined : await findCampaign(core, id);
    if (draft && draft.status !== 'draft') {
      if (draft.startedAt === null) return { status: 'failed', message: 'Its campaign was canceled' };
      break;
    }
    const approver = (await readSteps(core.db, held.run))[held.position]?.approvedBy ?? draft?.approvedBy;
    const bySize = draft && awaitsApproval(draft, core.rules) ? 'its category asks for it at this size' : undefined;
    const doubt = (approver ? undefined : doubtOf(work, step, report, draft)) ?? bySize;
    if (doubt) {
      if (!said) await work.say('waiting', `Waits for approval: ${doubt}`);
      said = true;
    } else if (await isStillHeld(core.db, held)) {
      if (draft) await startCampaign(core, FEEDER, draft.id);
      break;
    }
  }
  return { status: 'succeeded', message: summaryOf(report) };
}
