// Erases one number from the database, and then from every archive.
import { BLANK, mentionPattern } from '../../domain/mentions';
import { cancel, isFinal } from '../../domain/message';
import { deleteMessages, eraseTraces } from '../../store/archives/erase';
import {
  findLines,
  keyOf,
  readFileLines,
  readManifest,
  removeStrayFiles,
  shardOf,
  ShardWriter,
  writeManifest,
} from '../../store/archives/files';
import { valuesOf } from '../../store/archives/look-up';
import { finishErasure, noteErased, readArchives, type Erasure } from '../../store/archives/records';
import type { Session } from '../../store/archives/session';
import type { SetName } from '../../store/archives/sets';
import { findIds } from '../../store/search';
import type { Core } from '../core';
import { recordSize, removeSpareFolder } from './archive';
import { folderPath } from './directory';
import { stopSending } from './requests';

const PAGE = 500;

async function eraseMessages(core: Core, session: Session, number: string): Promise<number> {
  let count = 0;
  for await (const found of findIds(core.slowDb, { to: [number] }, PAGE)) {
    // An operator may send a failed one again between the two commits, and it then goes round once more.
    for (let ids = found; ids.length > 0;) {
      await session.confirm();
      await core.changeMessages(async (changes) => {
        for (const message of await changes.lock(ids)) {
          cancel(message);
          // It will never have a workflow, and must not count as waiting for one.
          message.progress.workflowStarted = true;
        }
      });
      ids = await core.changeMessages(async (changes) => {
        const messages = await changes.lock(ids);
        await deleteMessages(
          changes.tx,
          messages.filter(isFinal).map(({ id }) => id),
        );
        return messages.filter((message) => !isFinal(message)).map(({ id }) => id);
      });
    }
    count += found.length;
  }
  return count;
}

/** Gives a line's replacement, or undefined to leave it out. */
type Edit = (line: string) => string | undefined;

/** The files that can hold the number, each with what becomes of its lines. */
function editsFor(number: string, accounts: string[], auditColumns: string[]): [SetName, string, Edit][] {
  const mention = new RegExp(mentionPattern(number), 'g');
  const own: Edit = (line) => (keyOf(line) === number ? undefined : line);
  const mentioning: Edit = (line) => (line.search(mention) < 0 ? line : undefined);
  const audited: Edit = (line) => {
    if (line.search(mention) < 0) return line;
    const row = JSON.parse(line) as (string | null)[];
    const place = (column: string): number => auditColumns.indexOf(column) + 1;
    if (row[place('subject')] === number) row[place('before')] = row[place('after')] = null;
    return JSON.stringify(row.map((value) => value?.replace(mention, BLANK)));
  };
  return [
    ['message_contents', number, own],
    ['messages', number, own],
    ['inbound_messages', number, own],
    ['campaign_rows', number, own],
    ['campaign_rows', '', (line) => (keyOf(line) === '' ? mentioning(line) : line)],
    ['audit_log', '', audited],
    ...accounts.map((account): [SetName, string, Edit] => [
      'accounts',
      account,
      (line) => (line.endsWith(`,${JSON.stringify(number)}]`) ? undefined : line),
    ]),
  ];
}

/** Writes new files beside the old, and changes the manifest over in one step. Returns how many messages went. */
async function eraseFromFolder(session: Session, folder: string, number: string): Promise<number> {
  const manifest = await readManifest(folder);
  const { message_contents: contents, audit_log: audit } = manifest.sets;
  const own = await findLines(folder, contents, number);
  for (const [set, key, edit] of editsFor(number, valuesOf(contents.columns, 'account', own), audit.columns)) {
    const [{ files }, shard] = [manifest.sets[set], shardOf(key)];
    if (!files[shard]) continue;
    const writer = new ShardWriter(folder, set, shard);
    for await (const lines of readFileLines(folder, files[shard]))
      await writer.add(lines.flatMap((line) => edit(line) ?? []));
    files[shard] = await writer.finish();
    await session.confirm();
  }
  await writeManifest(folder, manifest);
  await recordSize(session, manifest);
  await removeStrayFiles(folder, manifest);
  return own.length;
}

export async function erase(
  core: Core,
  session: Session,
  { id, number, erased }: Erasure & { number: string },
): Promise<void> {
  if (erased === null) {
    await stopSending(core, number);
    const count = await eraseMessages(core, session, number);
    await eraseTraces(session, number);
    await noteErased(session, id, count);
  }
  let fromArchives = 0;
  for (const { month, folder, state } of await readArchives(session)) {
    await removeSpareFolder(core, session, month);
    const count = folder ? await eraseFromFolder(session, folderPath(core, folder), number) : 0;
    // A restored month's have been counted in the database.
    if (state !== 'restored') fromArchives += count;
  }
  await finishErasure(session, id, fromArchives);
}
