// Makes a campaign step's rows into two drafts: one of the rows that are new, and one of those that an earlier run had
// in another form, which only an operator sends.
import type { Campaign } from '../../domain/campaign';
import { UNSTORABLE } from '../../domain/names';
import type { CampaignStep } from '../../domain/pipelines/definition';
import { MAX_KEY_LENGTH, referenceOf, scopeOf, verdictOf, type EarlierRow } from '../../domain/pipelines/feed';
import type { FeedReport, Run } from '../../domain/pipelines/run';
import { ListChecker, type Layout } from '../../domain/recipients';
import { Refusal } from '../../domain/refusal';
import type { SheetRow } from '../../domain/sheets';
import { columnFor, columnOf } from '../../domain/sheets/header';
import { figure, listed, quoted, SHEET_LIMITS } from '../../domain/sheets/limits';
import { readSummary } from '../../store/campaign-lists';
import {
  addFeedRows,
  createFeed,
  hasPurgedFeed,
  readEarlierRows,
  readFedCampaigns,
  readHeldRows,
  setHeldCampaign,
  type FedCampaign,
  type FeedRow,
} from '../../store/pipelines/feeds';
import { createCampaign, deleteDraft } from '../campaigns/drafts';
import { loadList } from '../campaigns/lists';
import { findCampaign } from '../campaigns/record';
import type { Core } from '../core';

/** Owns the pipelines' campaigns, and so their references, whoever starts a run. */
export const FEEDER = 'system';
const UPLOAD = { actor: FEEDER, action: 'upload' };
const HELD_PAGE = 2000;
const NO_ROWS = { rows: 0, fresh: 0, rejected: 0, unchanged: 0, changed: 0, canceled: 0, forgotten: 0 };

export interface Table {
  columns: string[];
  pages: AsyncIterable<string[][]> | string[][][];
}

function layoutOf(
  columns: string[],
  { key, phoneColumn, accountColumn }: CampaignStep,
): Layout & { keyColumn: number } {
  const options = { phoneColumn, accountColumn };
  const [keyColumn, phone] = [columnOf(columns, key), columnFor('phoneColumn', columns, options)];
  if (keyColumn === undefined) throw Refusal.of('key', `${quoted(key)} is not among the columns ${listed(columns)}`);
  if (phone === undefined) throw Refusal.of('phoneColumn', `must say which of ${listed(columns)} has the numbers`);
  return {
    columns: [...columns, 'postrider_reference'],
    referenceColumn: columns.length,
    phoneColumn: phone,
    accountColumn: columnFor('accountColumn', columns, options),
    keyColumn,
  };
}

/** An earlier reading's drafts must not be sent beside this one's. Returns the campaigns that have started. */
async function discardDrafts(core: Core, scope: string): Promise<FedCampaign[]> {
  for (const { id, started } of await readFedCampaigns(core.db, scope)) {
    if (started) continue;
    await deleteDraft(core, FEEDER, id).catch((error: unknown) => {
      // It has been started or deleted this very moment.
      if (!(error instanceof Refusal)) throw error;
    });
  }
  return (await readFedCampaigns(core.db, scope)).filter(({ started }) => started);
}

class Reading {
  readonly counts = { ...NO_ROWS };
  readonly #checker: ListChecker;

  constructor(
    private readonly core: Core,
    private readonly feed: { id: number; scope: string; earlier: FedCampaign[] },
    private readonly layout: ReturnType<typeof layoutOf>,
    text: string,
  ) {
    this.#checker = new ListChecker(layout, text, core.rules);
  }

  /** Notes every row's key, and passes on the rows that no earlier run has sent. */
  async *freshPages(pages: Table['pages']): AsyncGenerator<SheetRow[]> {
    const { core, feed, counts } = this;
    for await (const page of pages) {
      const rows = page.map((cells) => ({ row: ++counts.rows, key: this.#keyOf(cells), cells }));
      if (counts.rows > SHEET_LIMITS.rows) throw new Error(`There are over ${figure(SHEET_LIMITS.rows)} rows`);
      const earlier = await this.#findEarlier(rows.map(({ key }) => key));
      // References alone would not do: a row can have gone under another, or have been canceled before it had one.
      const ifUnknown = (await hasPurgedFeed(core.db, feed.scope)) ? 'forgotten' : 'fresh';
      const fresh: SheetRow[] = [];
      const noted = rows.map(({ row, key, cells }): FeedRow => {
        const before = earlier.get(key);
        const verdict = before ? verdictOf(this.#checker.check({ row, cells }), before) : ifUnknown;
        counts[verdict]++;
        if (verdict === 'fresh') fresh.push({ row, cells: [...cells, referenceOf(feed.scope, key)] });
        const held = verdict === 'fresh' || verdict === 'unchanged' ? null : verdict;
        return { key, row, held, cells: held && JSON.stringify(cells) };
      });
      const twice = await addFeedRows(core.db, feed.id, noted);
      if (twice !== undefined) throw Refusal.of('key', `must tell the rows apart, and two have ${quoted(twice)}`);
      if (fresh.length > 0) yield fresh;
    }
  }

  async *heldPages(): AsyncGenerator<SheetRow[]> {
    const { id, scope } = this.feed;
    for (let after = 0, rows; (rows = await readHeldRows(this.core.db, id, after, HELD_PAGE)).length > 0;) {
      yield rows.map(({ row, key, cells }) => ({
        row,
        cells: [...(JSON.parse(cells) as string[]), referenceOf(scope, key, id)],
      }));
      after = rows.at(-1)?.row ?? Infinity;
    }
  }

  #keyOf(cells: string[]): string {
    const key = cells[this.layout.keyColumn]?.trim();
    if (key && key.length <= MAX_KEY_LENGTH && !UNSTORABLE.test(key)) return key;
    throw Refusal.of('key', `must be text of 1 to ${MAX_KEY_LENGTH} characters, and in row ${this.counts.rows} is not`);
  }

  async #findEarlier(keys: string[]): Promise<Map<string, EarlierRow>> {
    const found = new Map<string, EarlierRow>();
    for (const campaign of this.feed.earlier) {
      const left = keys.filter((key) => !found.has(key));
      for (const [key, row] of await readEarlierRows(this.core.db, campaign, left)) found.set(key, row);
    }
    return found;
  }
}

/** Starts nothing. `campaign` is null if there is nothing new to send. */
export async function loadFeed(
  core: Core,
  run: Run,
  name: string,
  step: CampaignStep,
  table: Table,
): Promise<{ campaign: string | null; report: FeedReport }> {
  const scope = scopeOf(run, name);
  const earlier = await discardDrafts(core, scope);
  if (table.columns.length === 0) return { campaign: null, report: NO_ROWS };
  const { keyColumn, ...layout } = layoutOf(table.columns, step);
  const { category, text, template } = step;
  const create = (suffix: string): Promise<Campaign> =>
    createCampaign(
      core,
      FEEDER,
      {
        name: `${run.pipeline ?? 'One-off'} ${run.dataDate}: ${name}${suffix}`,
        category,
        text,
        template,
      },
      { authors: run.askedBy ? [run.askedBy] : [] },
    );

  const draft = await create('');
  const feed = await createFeed(core.db, scope, draft.id);
  const reading = new Reading(core, { id: feed, scope, earlier }, { ...layout, keyColumn }, draft.text);
  const report: FeedReport = reading.counts;
  try {
    await loadList(core, UPLOAD, draft, { ...layout, pages: reading.freshPages(table.pages) });
  } catch (error) {
    // If this fails too, the next reading discards it.
    await deleteDraft(core, FEEDER, draft.id).catch(() => undefined);
    throw error;
  }
  const summary = await readSummary(core.db, (await findCampaign(core, draft.id)).list);
  report.rejected = summary?.rejectedCount ?? 0;
  if (report.rows > 0 && report.rejected === report.rows)
    throw new Error(`Every row is rejected. The first: ${summary?.rejected[0]?.reason}`);

  if (report.changed + report.canceled + report.forgotten > 0) {
    const held = await create(' (changes)');
    await setHeldCampaign(core.db, feed, held.id);
    await loadList(core, UPLOAD, held, { ...layout, pages: reading.heldPages() });
    report.changes = { feed, campaign: held.id };
  }
  if (summary?.accepted) return { campaign: draft.id, report };
  // One whose rows were all rejected stays, to show why.
  if (report.fresh === 0) await deleteDraft(core, FEEDER, draft.id);
  return { campaign: null, report };
}
