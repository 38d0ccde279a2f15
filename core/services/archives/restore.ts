import type { Month } from '../../domain/retention';
import { filesOf, readFileLines, readManifest } from '../../store/archives/files';
import { readReferences } from '../../store/archives/months';
import { readOpenErasures, setState } from '../../store/archives/records';
import type { Session } from '../../store/archives/session';
import { insertLines, SET_NAMES, setsOf } from '../../store/archives/sets';
import { referenceKey, takeKeys } from '../../store/message-keys';
import { addPartitions } from '../../store/partitions';
import type { Core } from '../core';
import { folderPath } from './directory';

const KEYS_PER_COMMIT = 1000;

/** Puts a month's rows back, and keeps its files. After a crash it begins again, and skips the rows that are there. */
export async function restoreMonth(core: Core, session: Session, month: Month, name: string): Promise<void> {
  if ((await readOpenErasures(session)).some(({ erased }) => erased !== null)) {
    throw new Error('An erasure has yet to finish with the archives');
  }
  const folder = folderPath(core, name);
  const manifest = await readManifest(folder);
  // All of it is checked first, so that a damaged archive restores nothing.
  for (const file of filesOf(manifest)) {
    const reading = readFileLines(folder, file);
    while (!(await reading.next()).done);
    await session.confirm();
  }
  await setState(session, month.name, 'restoring');
  await addPartitions(core.slowDb, [month]);
  const sets = setsOf(month);
  for (const set of SET_NAMES) {
    const [{ table, from }, { columns, files }] = [sets[set], manifest.sets[set]];
    if (!table) continue;
    for (const file of Object.values(files)) {
      for await (const lines of readFileLines(folder, file)) await insertLines(session, table, columns, lines);
    }
    await session.query(`ANALYZE ${from}`);
  }
  for (const page of await sets.message_contents.pages(session)) {
    const held = await readReferences(session, month, page);
    // A reference that a newer message has taken stays that one's.
    const keys = held.map(({ id, client, reference }) => ({
      key: referenceKey(reference),
      client,
      id,
      keepUntil: null,
    }));
    while (keys.length > 0) {
      const some = keys.splice(0, KEYS_PER_COMMIT);
      await core.db.transaction((tx) => takeKeys(tx, some));
    }
  }
  await setState(session, month.name, 'restored');
}
