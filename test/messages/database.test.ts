import { Client } from 'pg';
import { Database, DatabaseUnavailable } from '../../core/store/database';
import { freshDatabase, query } from '../support/servers';
import { until } from '../support/until';

let url: string;
let db: Database;

beforeAll(async () => {
  url = await freshDatabase();
  await query(url, 'CREATE TABLE kept (value int)');
  db = new Database(url, 'quick', 'quick');
});
afterAll(() => db.close());

const keep = (...values: number[]) =>
  db.transaction(async (tx) => {
    for (const value of values) tx.send('INSERT INTO kept SELECT unnest($1::int2[])', [[value]]);
  });

test('a value that cannot be encoded takes its whole transaction with it', async () => {
  await expect(keep(1, 100_000, 2)).rejects.toThrow(/out of range/);
  expect(await query(url, 'SELECT * FROM kept')).toEqual([]);
});

test('a transaction that was given up leaves no session waiting for its lock', async () => {
  const locker = new Client(url);
  await locker.connect();
  try {
    await locker.query('BEGIN; LOCK kept');
    await expect(keep(3)).rejects.toThrow(DatabaseUnavailable);
    const waiting = () => query(url, `SELECT 1 FROM pg_locks WHERE relation = 'kept'::regclass AND NOT granted`);
    await until('the session to end', async () => (await waiting()).length === 0, 5000);
  } finally {
    await locker.end();
  }
  expect(await query(url, 'SELECT * FROM kept WHERE value = 3')).toEqual([]);
});
