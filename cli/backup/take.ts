import fs from 'node:fs';
import path from 'node:path';
import { Vault } from '../../core/runtime/secrets';
import { isWhole } from '../../core/store/archives/files';
import { readFolders } from '../../core/store/archives/records';
import { readApplied } from '../../core/store/migrate';
import { readServerFacts } from '../../core/store/server-facts';
import { CliError, EXIT } from '../exit';
import { copyDurably, draftDirectory, publish, writePrivate } from '../files';
import type { Installation } from '../installation';
import { digestFiles, FILES, type Manifest } from './manifest';
import { countUnreadable } from './secret';
import { runOnDatabase } from './tools';

/** An erasure can replace some of an archive's files while it is being copied. */
const COPY_TRIES = 3;

/** False if no whole copy could be made. What there is of it is kept all the same. */
async function copyArchive(from: string, to: string): Promise<boolean> {
  for (let tries = 0; tries < COPY_TRIES && fs.existsSync(from); tries++) {
    fs.rmSync(to, { recursive: true, force: true });
    try {
      copyDurably(from, to);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
    if (await isWhole(to)) return true;
  }
  return false;
}

/**
 * Writes a back-up under another name, so that a directory called `target` is a finished one. Returns the archives that
 * it lacks, which are no reason to go without a back-up of the database.
 */
export async function takeBackup(installation: Installation, target: string, withSecret: boolean): Promise<string[]> {
  const { secret, archiveDir } = installation;
  installation.requireDatabase();
  if (!secret) throw new CliError('Set POSTRIDER_SECRET: the stored passwords cannot be read without it.', EXIT.usage);
  if (fs.existsSync(target)) throw new CliError(`${target} exists already. Name a new directory.`, EXIT.usage);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  const draft = draftDirectory(target);
  try {
    const { facts, folders } = await installation.withDatabase(async (db, url) => {
      const { major, hasMigrations } = await readServerFacts(db);
      if (!hasMigrations) throw new CliError('Postrider has never run on this database.');
      const unreadable = await countUnreadable(db, secret);
      if (unreadable > 0) console.error(`Warning: ${unreadable} stored passwords were saved under another secret.`);
      const facts = { takenAt: new Date().toISOString(), postgres: major, migrations: await readApplied(db) };
      const before = await readFolders(db);
      await runOnDatabase('pg_dump', major, url, [
        '--format=custom',
        '--compress=1',
        '--file',
        path.join(draft, FILES.dump),
      ]);
      return { facts, folders: new Set([...before, ...(await readFolders(db))]) };
    });
    // After the dump, so that a month that is archived meanwhile is in one or both, and never in neither.
    const lacking: string[] = [];
    for (const folder of folders) {
      const isCopied = await copyArchive(path.join(archiveDir, folder), path.join(draft, FILES.archives, folder));
      if (!isCopied) lacking.push(folder);
    }
    if (withSecret) writePrivate(path.join(draft, FILES.secret), `${secret}\n`);
    const manifest: Manifest = {
      ...facts,
      kind: installation.read('kind') === 'demo' ? 'demo' : 'live',
      sealed: new Vault(secret).seal('postrider'),
      files: await digestFiles(draft),
    };
    writePrivate(path.join(draft, FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`);
    publish(draft, target);
    return lacking;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}
