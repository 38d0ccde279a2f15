// Gives a draft its recipients. Whatever their source, they fill a new list, and one last commit makes it the draft's.
import type { Readable } from 'node:stream';
import type { Campaign } from '../../domain/campaign';
import {
  ListChecker,
  type ListRow,
  type ListSource,
  type ListSummary,
  type Recipient,
  type ReleasedRecipient,
} from '../../domain/recipients';
import { firstIdAt } from '../../domain/message-id';
import { Refusal } from '../../domain/refusal';
import { SeenRows } from '../../domain/seen-rows';
import { openSheet, type SheetOptions } from '../../domain/sheets';
import { Wording } from '../../domain/template';
import { findArchivedMonth } from '../../store/archives/records';
import {
  addRows,
  createList,
  deletePages,
  dropList,
  finishList,
  readRows,
  readSummary,
} from '../../store/campaign-lists';
import type { Core } from '../core';
import { changeCampaign, findCampaign, requireDraft, revised, takeCampaign, type Act } from './record';

const READ_ROWS = 1000;

export const overtaken = (): Refusal =>
  new Refusal('wrong_state', 'The campaign was changed, started or given another list meanwhile; look at it again');

interface Loading {
  /** Changes to the draft that take effect with the list. */
  edits?: Partial<Campaign>;
  /** The number of JSON pages that the list is made of. */
  pages?: number;
}

export async function loadList(
  core: Core,
  act: Act,
  draft: Campaign,
  source: ListSource,
  { edits, pages }: Loading = {},
): Promise<void> {
  const checker = new ListChecker(source, edits?.text ?? draft.text, core.rules);
  const list = await createList(core.db, draft.id);
  try {
    // One page is written while the next is read.
    let writing = Promise.resolve(true);
    for await (const page of source.pages) {
      const rows = page.map((row) => checker.check(row));
      if (!(await writing)) throw overtaken();
      writing = addRows(core.slowDb, list, rows);
      writing.catch(() => undefined);
    }
    await writing;

    const summary = { ...checker.summary(), pages };
    await core.db.transaction(async (tx) => {
      const campaign = await takeCampaign(tx, draft.id);
      requireDraft(campaign);
      const unchanged = edits
        ? campaign.revision === draft.revision && campaign.withdrawn === draft.withdrawn
        : campaign.text === draft.text;
      if (!unchanged || !(await finishList(tx, draft.id, list, summary))) throw overtaken();
      if (!edits) deletePages(tx, draft.id);
      changeCampaign(tx, act, campaign, {
        ...edits,
        list,
        accepted: summary.accepted,
        withdrawn: checker.withdrawn,
        ...revised(campaign, act.actor),
      });
    });
  } catch (error) {
    // If this fails too, the list is found abandoned later.
    await dropList(core.db, list).catch(() => undefined);
    throw error;
  }
}

export async function uploadFile(
  core: Core,
  actor: string,
  id: string,
  file: Readable,
  options: SheetOptions,
): Promise<void> {
  const draft = await findCampaign(core, id);
  requireDraft(draft);
  const sheet = await openSheet(file, { ...options, wanted: new Wording(draft.text).variables });
  try {
    await loadList(core, { actor, action: 'upload' }, draft, sheet);
  } finally {
    await sheet.close();
  }
}

export interface StoredList {
  summary: ListSummary;
  /** In order, a page at a time. */
  rows(...states: Recipient['state'][]): AsyncGenerator<ReleasedRecipient[]>;
}

/** It stays when the rows are archived. */
export async function findSummary(core: Core, { list }: Campaign): Promise<ListSummary> {
  const summary = await readSummary(core.db, list);
  if (!summary) throw new Refusal('not_found', 'The campaign has no list yet');
  return summary;
}

export async function openList(core: Core, campaign: Campaign): Promise<StoredList> {
  const [list, { endedAt }] = [campaign.list ?? 0, campaign];
  const month = endedAt && (await findArchivedMonth(core.db, firstIdAt(endedAt)));
  if (month) throw new Refusal('wrong_state', `The campaign's rows are in the archive of ${month}: restore that first`);
  const summary = await findSummary(core, campaign);
  return {
    summary,
    async *rows(...states) {
      for (let after = 0; after < summary.lastRow; after += READ_ROWS) {
        const rows = await readRows(core.db, list, [after, after + READ_ROWS], states);
        if (rows.length > 0) yield rows;
      }
      // A list that was replaced meanwhile may have lost rows.
      if (!(await readSummary(core.db, list))) throw overtaken();
    },
  };
}

/** Every row of a draft's list, to be checked afresh against another text. They keep their numbers. */
export async function wholeOf(list: StoredList, draft: Campaign): Promise<ListSource> {
  // A row that was rejected, or that only repeated a canceled one, must not take that one's place.
  const canceled = new SeenRows();
  const customerOf = ({ to, account }: Recipient): string => `${to}/${account ?? ''}`;
  if (draft.withdrawn > 0) {
    for await (const page of list.rows('withdrawn'))
      for (const one of page) canceled.firstWith(customerOf(one), one.row);
  }
  async function* pages(): AsyncGenerator<ListRow[]> {
    for await (const page of list.rows('accepted', 'repeated', 'rejected', 'withdrawn')) {
      yield page.map((given) => ({
        row: given.row,
        cells: given.cells,
        fault: given.to ? undefined : (given.reason ?? ''),
        canceled: given.state !== 'accepted' && canceled.has(customerOf(given)),
      }));
    }
  }
  return { ...list.summary, pages: pages() };
}
