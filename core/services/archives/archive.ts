// Archives one month. Until `dropMonth` commits, the database is whole and the files are spare; after it, the reverse.
import { hash, randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import { isPastRetention, type Month } from '../../domain/retention';
import {
  keyOf,
  readFileLines,
  readManifest,
  shardOf,
  ShardWriter,
  sumOf,
  writeManifest,
  type ArchivedSet,
  type Manifest,
} from '../../store/archives/files';
import { deleteLeftovers, dropMonth, findObstacle, hasChanged, watchMonth } from '../../store/archives/months';
import { readArchives, setSize, setSpareFolder, setState } from '../../store/archives/records';
import type { Session } from '../../store/archives/session';
import {
  deleteRows,
  digestTable,
  readColumns,
  readLines,
  SET_NAMES,
  setsOf,
  type Digest,
  type SetName,
} from '../../store/archives/sets';
import type { Core } from '../core';
import { startOfView } from '../review-numbers';
import { folderPath } from './directory';

/** How often a month that changes meanwhile is written out. */
const TRIES = 3;

/** Unlike `Promise.all`, it leaves nothing writing to a folder that a failure is about to remove. */
async function together<Results extends unknown[]>(work: {
  [Place in keyof Results]: Promise<Results[Place]>;
}): Promise<Results> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

async function writeSet(session: Session, folder: string, month: Month, name: SetName): Promise<ArchivedSet> {
  const set = setsOf(month)[name];
  const columns = await readColumns(session, set);
  const writers = new Map<string, ShardWriter>();
  async function write(lines: string[]): Promise<void> {
    const byShard: Record<string, string[]> = {};
    for (const line of lines) (byShard[shardOf(keyOf(line))] ??= []).push(line);
    await together(
      Object.entries(byShard).map(([shard, own]) => {
        const writer = writers.get(shard) ?? new ShardWriter(folder, name, shard);
        writers.set(shard, writer);
        return writer.add(own);
      }),
    );
  }
  // The server reads each page while the one before is being written.
  let lines: string[] = [];
  for (const page of await set.pages(session)) {
    [lines] = await together([readLines(session, set, columns, page), write(lines)]);
  }
  await write(lines);
  const files: ArchivedSet['files'] = {};
  await together([...writers].map(async ([shard, writer]) => (files[shard] = await writer.finish())));
  return { columns, files };
}

async function digestFiles(session: Session, folder: string, { files }: ArchivedSet): Promise<Digest> {
  const digest = { rows: 0, sum: 0n };
  for (const file of Object.values(files)) {
    for await (const lines of readFileLines(folder, file)) {
      digest.rows += lines.length;
      for (const line of lines) digest.sum += BigInt(parseInt(hash('md5', line).slice(0, 12), 16));
    }
    await session.confirm();
  }
  return digest;
}

/** Reads the folder back as a restore would, and throws unless it holds exactly the tables' rows. */
async function verify(session: Session, folder: string, month: Month): Promise<void> {
  const { sets } = await readManifest(folder);
  for (const name of SET_NAMES) {
    const [written, { rows, sum }] = await together([
      digestFiles(session, folder, sets[name]),
      digestTable(session, setsOf(month)[name], sets[name].columns),
    ]);
    if (rows !== written.rows || sum !== written.sum) {
      throw new Error(`The ${written.rows} rows of ${name} that were read back are not the table's ${rows}`);
    }
  }
}

/** The row is read afresh, since a commit whose answer was lost may have made the spare folder the archive. */
export async function removeSpareFolder(core: Core, session: Session, month: string): Promise<void> {
  const spare = (await readArchives(session)).find((record) => record.month === month)?.spareFolder;
  if (!spare) return;
  await fs.rm(folderPath(core, spare), { recursive: true, force: true });
  await setSpareFolder(session, month, null);
}

export function recordSize(session: Session, { month, sets }: Manifest): Promise<void> {
  return setSize(session, month, sumOf([sets.messages], 'rows'), sumOf(Object.values(sets), 'bytes'));
}

async function requireReady(core: Core, session: Session, month: Month): Promise<void> {
  await core.cache.refresh();
  if (!isPastRetention(month.name, core.rules.settings)) throw new Error('It is no longer past the retention');
  const obstacle = await findObstacle(session, month);
  if (obstacle) throw new Error(obstacle);
}

async function writeOutAndDrop(core: Core, session: Session, month: Month): Promise<void> {
  await watchMonth(session, month);
  await requireReady(core, session, month);
  const name = `${month.name}.${randomBytes(4).toString('hex')}`;
  const folder = folderPath(core, name);
  await removeSpareFolder(core, session, month.name);
  await setSpareFolder(session, month.name, name);
  // Not recursive: a directory that is missing may be a share that is not mounted.
  await fs.mkdir(folder, { mode: 0o700 });

  const sets = {} as Manifest['sets'];
  for (const set of SET_NAMES) sets[set] = await writeSet(session, folder, month, set);
  await writeManifest(folder, { format: 1, month: month.name, sets });
  await verify(session, folder, month);
  await requireReady(core, session, month);
  await dropMonth(session, month);
}

/** Carries on from wherever an earlier try was cut short. */
export async function archiveMonth(core: Core, session: Session, month: Month): Promise<void> {
  const read = async (): Promise<{ state?: string; folder?: string | null }> =>
    (await readArchives(session)).find((record) => record.month === month.name) ?? {};
  for (let tries = 1; ['live', 'restored'].includes((await read()).state ?? ''); tries++) {
    try {
      await writeOutAndDrop(core, session, month);
    } catch (error) {
      await removeSpareFolder(core, session, month.name);
      if (tries === TRIES || !(await hasChanged(session, month))) throw error;
    }
  }
  await recordSize(session, await readManifest(folderPath(core, (await read()).folder ?? '')));
  await removeSpareFolder(core, session, month.name);
  for (const set of Object.values(setsOf(month))) await deleteRows(session, set);
  await deleteLeftovers(session, month, Math.min(month.end, startOfView(core.zone)));
  await setState(session, month.name, 'archived');
}
