// Gives a draft its recipients. Whatever their source, they fill a new list, and one last commit makes it the draft's.
import type { Readable } from 'node:stream';
import type { Campaign } from '../../domain/campaign';
import {
  ListChecker,
  type ListSource,
  type ListSummary,
  type Recipient,
  type ReleasedRecipient,
} from '../../domain/recipients';
import { Refusal } from '../../domain/refusal';
import { openSheet, type SheetOptions, type SheetRow } from '../../domain/sheets';
import { Wording } from '../../domain/template';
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
        withdrawn: 0,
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

export async function openList(core: Core, { list }: Campaign): Promise<StoredList> {
  const summary = await readSummary(core.db, list);
  if (list === null || !summary) throw new Refusal('not_found', 'The campaign has no list yet');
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

/** Some rows of a stored list, to be checked afresh against another text. They keep their numbers. */
export function sourceOf(list: StoredList, wanted: (recipient: ReleasedRecipient) => boolean = () => true): ListSource {
  async function* pages(): AsyncGenerator<SheetRow[]> {
    const withdrawn = new Set<string>();
    const faultOf = ({ state, to, account, reason }: Recipient): string | undefined => {
      if (!to) return reason ?? '';
      if (state === 'withdrawn') withdrawn.add(`${to}/${account}`);
      // A row that only repeated a canceled one must not take its place.
      const isCanceled = state !== 'accepted' && withdrawn.has(`${to}/${account}`);
      return isCanceled ? 'an operator has canceled it' : undefined;
    };
    for await (const page of list.rows('accepted', 'repeated', 'rejected', 'withdrawn')) {
      yield page.filter(wanted).map((given) => ({ row: given.row, cells: given.cells, fault: faultOf(given) }));
    }
  }
  return { ...list.summary, pages: pages() };
}
