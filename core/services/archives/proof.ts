// One customer's messages, wherever they are kept.
import type { Period } from '../../domain/message-filter';
import { timeOfId } from '../../domain/message-id';
import { Refusal } from '../../domain/refusal';
import { monthNamed } from '../../domain/retention';
import { readManifest } from '../../store/archives/files';
import { findArchivedMessages, findNumbersOf } from '../../store/archives/look-up';
import { readArchives } from '../../store/archives/records';
import { readWholeMessages, type WholeMessage } from '../../store/messages';
import { findIds } from '../../store/search';
import type { Core } from '../core';
import { folderPath } from './directory';

const PAGE = 500;
/** They are all read before the first is sent, so that a missing archive is an error and not a shorter proof. */
const MOST_MESSAGES = 50_000;

export interface Customer extends Period {
  number?: string;
  account?: string;
}

async function readFolder(core: Core, folder: string, { number, account = '' }: Customer): Promise<WholeMessage[]> {
  const manifest = await readManifest(folder);
  let found: WholeMessage[] = [];
  for (const one of number ? [number] : await findNumbersOf(folder, manifest, account)) {
    found = found.concat(await findArchivedMessages(core.slowDb, folder, manifest, one));
  }
  return found;
}

/** Oldest first. */
export async function readNotices(core: Core, customer: Customer): Promise<WholeMessage[]> {
  const { number, account, from = 0, until = Infinity } = customer;
  const found = new Map<string, WholeMessage>();
  const keep = (wholes: WholeMessage[]): void => {
    for (const whole of wholes) if (!found.has(whole.message.id)) found.set(whole.message.id, whole);
    if (found.size > MOST_MESSAGES)
      throw Refusal.of('query', `finds over ${MOST_MESSAGES} messages: shorten the period`);
  };
  // The database comes first: a month that leaves it meanwhile is then among the archives.
  const filter = { ...customer, to: number ? [number] : undefined };
  for await (const ids of findIds(core.slowDb, filter, PAGE)) keep(await readWholeMessages(core.db, ids));

  const fits = ({ message: { id }, content }: WholeMessage): boolean =>
    timeOfId(id) >= from && timeOfId(id) < until && (account ?? content.account) === content.account;
  for (const { month, folder } of await readArchives(core.slowDb)) {
    const { start, end } = monthNamed(month);
    if (!folder || end <= from || start >= until) continue;
    const archived = await readFolder(core, folderPath(core, folder), customer).catch((error: Error) => {
      throw new Refusal('archive_unavailable', `The archive of ${month} cannot be read: ${error.message}`);
    });
    keep(archived.filter(fits));
  }
  return [...found.values()].sort((one, other) => (one.message.id < other.message.id ? -1 : 1));
}
