// Recipients as JSON. Pages are only kept, in any order and as often as they come, until one call makes a list of them.
import { z } from 'zod';
import { UNSTORABLE } from '../../domain/names';
import { Refusal } from '../../domain/refusal';
import { SHEET_LIMITS, type SheetRow } from '../../domain/sheets';
import { columnOf } from '../../domain/sheets/header';
import { paramOf, paramsSchema } from '../../domain/template';
import { audit } from '../../store/audit';
import { readPage, readPageNames, readSummary, writePage } from '../../store/campaign-lists';
import { writeCampaign } from '../../store/campaigns';
import type { Core } from '../core';
import { loadList, overtaken } from './lists';
import { authoredBy, findCampaign, requireDraft, takeCampaign } from './record';

const MAX_PAGE_ROWS = 10_000;
export const pageNumberSchema = z
  .int()
  .min(1)
  .max(SHEET_LIMITS.rows / MAX_PAGE_ROWS);

/** Rows are checked between one turn of the event loop and the next, so not a whole page at once. */
const SLICE_ROWS = 2000;

const cellSchema = z.union([z.string().max(200), z.number()], { error: 'must be a string or a number' }).nullish();
const recipientSchema = z.strictObject({ to: cellSchema, account: cellSchema, params: paramsSchema.nullish() });
export const pageSchema = z.strictObject({ recipients: z.array(recipientSchema).max(MAX_PAGE_ROWS) });
type JsonRecipient = z.output<typeof recipientSchema>;

function distinctNames(names: string[]): string[] {
  const distinct = [...new Set(names)].filter((name) => !UNSTORABLE.test(name));
  if (distinct.length <= SHEET_LIMITS.columns) return distinct;
  throw Refusal.of('recipients', `have more than ${SHEET_LIMITS.columns} different names in their params`);
}

export async function putPage(
  core: Core,
  actor: string,
  id: string,
  page: number,
  recipients: JsonRecipient[],
): Promise<void> {
  const names = distinctNames(recipients.flatMap(({ params }) => Object.keys(params ?? {})));
  await core.db.transaction(async (tx) => {
    const campaign = await takeCampaign(tx, id);
    requireDraft(campaign);
    writePage(tx, id, page, names, recipients);
    writeCampaign(tx, { ...campaign, ...authoredBy(campaign, actor) });
    audit(tx, { actor, action: 'campaigns.page', subject: campaign.id, after: { page, rows: recipients.length } });
  });
}

/** Makes pages 1 to `count` the campaign's list. Asking again changes nothing. */
export async function joinPages(core: Core, actor: string, id: string, count: number): Promise<void> {
  const draft = await findCampaign(core, id);
  const kept = await readPageNames(core.db, id);
  if (kept.length === 0 && (await readSummary(core.db, draft.list))?.pages === count) return;
  requireDraft(draft);
  for (let page = 1; page <= count; page++) {
    if (kept[page - 1]?.page !== page) throw Refusal.of('pages', `include page ${page}, which has not been sent`);
  }

  const names = distinctNames(kept.slice(0, count).flatMap((page) => page.names));
  // A blank can take `to` or `account` too, unless a param has that name.
  const own = ['to', 'account'].map((name) => (columnOf(names, name) === undefined ? name : ''));
  async function* pages(): AsyncGenerator<SheetRow[]> {
    let row = 0;
    for (let page = 1; page <= count; page++) {
      const recipients = await readPage<JsonRecipient>(core.db, id, page);
      if (!recipients) throw overtaken();
      while (recipients.length > 0) {
        yield recipients.splice(0, SLICE_ROWS).map(({ to, account, params }) => ({
          row: ++row,
          cells: [String(to ?? ''), String(account ?? ''), ...names.map((name) => paramOf(params, name) ?? '')],
        }));
      }
    }
  }
  const source = { columns: [...own, ...names], phoneColumn: 0, accountColumn: 1, pages: pages() };
  await loadList(core, { actor, action: 'upload' }, draft, source, { pages: count });
}
