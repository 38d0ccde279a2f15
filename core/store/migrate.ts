import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Database, Queryable } from './database';
import { takeLock } from './locks';

const FOLDER = path.join(__dirname, 'migrations');
const OLDEST_SERVER = 150_000;

export const listMigrations = async (): Promise<string[]> =>
  (await readdir(FOLDER)).filter((file) => file.endsWith('.sql')).sort();

export const readApplied = async (db: Queryable): Promise<string[]> =>
  (await db.query<{ file: string }>('SELECT file FROM migrations ORDER BY file')).map(({ file }) => file);

/** Brings the schema up to date, in one transaction. Any number of processes can do so at once. */
export async function migrate(db: Database): Promise<void> {
  const files = await listMigrations();
  await db.transaction(async (tx) => {
    const [server] = await tx.query<{ version: number; encoding: string }>(
      `SELECT current_setting('server_version_num')::int AS version, current_setting('server_encoding') AS encoding`,
    );
    if (!server || server.version < OLDEST_SERVER) throw new Error('Postrider needs PostgreSQL 15 or later');
    if (server.encoding !== 'UTF8') throw new Error(`The database must be in UTF8, and is in ${server.encoding}`);

    takeLock(tx, 'migration');
    tx.send('CREATE TABLE IF NOT EXISTS migrations (file text PRIMARY KEY, at timestamptz NOT NULL DEFAULT now())');
    const applied = await readApplied(tx);
    const unknown = applied.find((file) => !files.includes(file));
    if (unknown) throw new Error(`A newer Postrider has changed this database (${unknown}): upgrade this one`);

    for (const file of files.filter((name) => !applied.includes(name))) {
      await tx.query(await readFile(path.join(FOLDER, file), 'utf8'));
      tx.send('INSERT INTO migrations (file) VALUES ($1)', [file]);
    }
  });
}
