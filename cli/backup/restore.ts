import fs from 'node:fs';
import path from 'node:path';
import { listMigrations, migrate } from '../../core/store/migrate';
import { declareRestore } from '../../core/store/restores';
import { readServerFacts } from '../../core/store/server-facts';
import { CliError, EXIT } from '../exit';
import { copyDurably, readIfPresent, writePrivate } from '../files';
import type { Installation } from '../installation';
import { claimKind, createDataDir } from '../launcher/data-dir';
import { FILES, readVerified, type Manifest } from './manifest';
import { opens } from './secret';
import { runOnDatabase } from './tools';

function findSecret(installation: Installation, source: string, { sealed }: Manifest): string {
  const secret = installation.secret ?? readIfPresent(path.join(source, FILES.secret))?.trim();
  if (secret && opens(secret, sealed)) return secret;
  const given = process.env.POSTRIDER_SECRET ? 'POSTRIDER_SECRET' : `The secret in ${installation.dataDir}`;
  const fault = installation.secret ? `${given} is not the back-up's` : 'The back-up does not hold its secret';
  throw new CliError(`${fault}. Set POSTRIDER_SECRET to the one that it was taken with.`, EXIT.usage);
}

/** Fills an empty database. Nothing is ever overwritten, and a restore that fails leaves the database empty. */
export async function restoreBackup(installation: Installation, source: string): Promise<Manifest> {
  if (installation.running)
    throw new CliError(`Postrider is running on ${installation.dataDir}. Restore into a new --data-dir.`);
  const manifest = await readVerified(source);
  const known = await listMigrations();
  const newer = manifest.migrations.find((file) => !known.includes(file));
  if (newer) throw new CliError(`A newer Postrider took this back-up (${newer}): upgrade this one.`);
  const secret = findSecret(installation, source, manifest);
  if (manifest.kind === 'demo' && installation.databaseUrl) {
    throw new CliError('This is a back-up of the demo, which never shares a server. Unset DATABASE_URL.', EXIT.usage);
  }

  const keepsSecret = !process.env.POSTRIDER_SECRET;
  if (keepsSecret || !installation.databaseUrl) claimKind(createDataDir(installation.dataDir), manifest.kind);
  await installation.withDatabase(async (db, url) => {
    const { major, tables } = await readServerFacts(db);
    if (tables > 0) throw new CliError('The database is not empty. Restore into a new --data-dir, or a new database.');
    if (major < manifest.postgres) {
      throw new CliError(`The back-up is of PostgreSQL ${manifest.postgres}, and this server is the older ${major}.`);
    }
    if (keepsSecret) writePrivate(path.join(installation.dataDir, 'secret'), `${secret}\n`);
    const archives = path.join(source, FILES.archives);
    if (fs.existsSync(archives)) copyDurably(archives, installation.archiveDir);
    await runOnDatabase('pg_restore', major, url, [
      '--single-transaction',
      '--no-comments',
      path.join(source, FILES.dump),
    ]);
    await migrate(db);
    await declareRestore(db, `The back-up of ${manifest.takenAt} was restored`);
    await db.query('ANALYZE');
  });
  return manifest;
}

export function holdAfterOwnRestore(installation: Installation): Promise<void> {
  installation.requireDatabase();
  return installation.withDatabase(async (db) => {
    if (!(await readServerFacts(db)).hasMigrations) throw new CliError('Postrider has never run on this database.');
    await migrate(db);
    await declareRestore(db, 'An operator has said that the data was restored');
  });
}
