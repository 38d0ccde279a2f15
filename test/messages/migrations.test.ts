import { readdirSync } from 'node:fs';
import path from 'node:path';
import { Database } from '../../core/store/database';
import { migrate } from '../../core/store/migrate';
import { freshDatabase, query } from '../support/servers';

const FILES = readdirSync(path.join(__dirname, '../../core/store/migrations')).sort();

async function migrateAsAProcess(url: string) {
  const db = new Database(url, 'test', 'slow');
  await migrate(db).finally(() => db.close());
}

test('migrations run once, however many processes start at once, and keep what an operator has changed', async () => {
  const url = await freshDatabase();
  await Promise.all([1, 2, 3, 4].map(() => migrateAsAProcess(url)));
  const ledger = await query(url, 'SELECT * FROM migrations ORDER BY file');
  expect(ledger.map(({ file }) => file)).toEqual(FILES);

  expect(await query(url, `DELETE FROM settings WHERE name = 'bill' RETURNING 1`)).toHaveLength(1);
  await migrateAsAProcess(url);
  expect(await query(url, 'SELECT * FROM migrations ORDER BY file')).toEqual(ledger);
  expect(await query(url, `SELECT 1 FROM settings WHERE name = 'bill'`)).toEqual([]);

  await query(url, `INSERT INTO migrations (file) VALUES ('999_future.sql')`);
  await expect(migrateAsAProcess(url)).rejects.toThrow(/newer Postrider.*999_future/);
});

test('a migration that fails leaves nothing behind', async () => {
  const url = await freshDatabase();
  await query(url, 'CREATE TABLE pool (other int)');
  await expect(migrateAsAProcess(url)).rejects.toThrow(/"pool" already exists/);
  expect(await query(url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toHaveLength(1);
});
