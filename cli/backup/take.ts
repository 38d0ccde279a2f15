import fs from 'node:fs';
import path from 'node:path';
import { Vault } from '../../core/runtime/secrets';
import { readApplied } from '../../core/store/migrate';
import { readServerFacts } from '../../core/store/server-facts';
import { CliError, EXIT } from '../exit';
import { copyDurably, draftDirectory, publish, writePrivate } from '../files';
import type { Installation } from '../installation';
import { digestFiles, FILES, type Manifest } from './manifest';
import { countUnreadable } from './secret';
import { runOnDatabase } from './tools';

/** Writes a back-up under another name, so that a directory called `target` is a complete one. */
export async function takeBackup(installation: Installation, target: string, withSecret: boolean): Promise<Manifest> {
  const { secret, archiveDir } = installation;
  installation.requireDatabase();
  if (!secret) throw new CliError('Set POSTRIDER_SECRET: the stored passwords cannot be read without it.', EXIT.usage);
  if (fs.existsSync(target)) throw new CliError(`${target} exists already. Name a new directory.`, EXIT.usage);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  const draft = draftDirectory(target);
  try {
    const taken = await installation.withDatabase(async (db, url) => {
      const { major, hasMigrations } = await readServerFacts(db);
      if (!hasMigrations) throw new CliError('Postrider has never run on this database.');
      const unreadable = await countUnreadable(db, secret);
      if (unreadable > 0) console.error(`Warning: ${unreadable} stored passwords were saved under another secret.`);
      const facts = { takenAt: new Date().toISOString(), postgres: major, migrations: await readApplied(db) };
      await runOnDatabase('pg_dump', major, url, [
        '--format=custom',
        '--compress=1',
        '--file',
        path.join(draft, FILES.dump),
      ]);
      return facts;
    });
    // After the dump, so that a month that is archived meanwhile is in one or both, and never in neither.
    if (fs.existsSync(archiveDir)) copyDurably(archiveDir, path.join(draft, FILES.archives));
    if (withSecret) writePrivate(path.join(draft, FILES.secret), `${secret}\n`);
    const manifest: Manifest = {
      ...taken,
      kind: installation.read('kind') === 'demo' ? 'demo' : 'live',
      sealed: new Vault(secret).seal('postrider'),
      files: await digestFiles(draft),
    };
    writePrivate(path.join(draft, FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`);
    publish(draft, target);
    return manifest;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}
