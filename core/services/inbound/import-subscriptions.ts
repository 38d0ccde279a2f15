import type { Readable } from 'node:stream';
import { accountSchema } from '../../domain/inbound/settings';
import { Refusal } from '../../domain/refusal';
import { openSheet, readAccount, type Sheet } from '../../domain/sheets';
import { listed } from '../../domain/sheets/limits';
import { audit } from '../../store/audit';
import { subscribe, type Subscription } from '../../store/subscriptions';
import type { Core } from '../core';
import { inPages, Rejections, rowsOf, type Imported } from '../imports';

export interface ImportOptions {
  category: string;
  phoneColumn?: string;
  accountColumn?: string;
  withoutAccounts: boolean;
  evidence?: string;
}

function accountOf(cell = ''): { account: string } | { reason: string } {
  const read = readAccount(cell);
  if ('reason' in read) return read;
  if (read.account === undefined) return { reason: 'the account is empty; fill it in, or delete the row' };
  const account = accountSchema.safeParse(read.account).data;
  return account ? { account } : { reason: 'the account must be plain text of at most 64 characters' };
}

/** Each number and account once, with a space between. */
async function readPairs(sheet: Sheet, withoutAccounts: boolean, rejections: Rejections): Promise<Set<string>> {
  const column = withoutAccounts ? undefined : sheet.accountColumn;
  if (column === undefined && !withoutAccounts) {
    const cure = 'or give withoutAccounts=true to subscribe the numbers alone';
    throw Refusal.of('accountColumn', `must be one of the file's columns: ${listed(sheet.columns)}; ${cure}`);
  }
  const pairs = new Set<string>();
  for await (const { row, to, cells } of rowsOf(sheet, rejections)) {
    const read = column === undefined ? { account: '' } : accountOf(cells[column]);
    if ('reason' in read) rejections.add(row, read.reason);
    else pairs.add(`${to} ${read.account}`);
  }
  return pairs;
}

export async function importSubscriptions(
  core: Core,
  actor: string,
  file: Readable,
  { category, phoneColumn, accountColumn, withoutAccounts, evidence }: ImportOptions,
): Promise<Imported & { added: number }> {
  const rejections = new Rejections();
  const sheet = await openSheet(file, { phoneColumn, accountColumn, wanted: [] });
  const pairs = await readPairs(sheet, withoutAccounts, rejections).finally(() => sheet.close());
  const toSubscription = (pair: string): Subscription => {
    const space = pair.indexOf(' ');
    return { number: pair.slice(0, space), account: pair.slice(space + 1), category };
  };
  const added = await inPages(core, pairs, async (tx, page) => {
    const count = await subscribe(tx, page.map(toSubscription), { via: 'file', actor, evidence });
    if (count > 0) audit(tx, { actor, action: 'subscriptions.import', subject: category, after: { added: count } });
    return count;
  });
  return { accepted: pairs.size, added, ...rejections };
}
