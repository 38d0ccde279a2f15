import fc from 'fast-check';
import { Client } from 'pg';
import { NIL } from 'uuid';
import { Database, DatabaseUnavailable } from '../../core/store/database';
import { columns, rowsOf } from '../../core/store/sql';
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

test('any texts and ids come back as they were sent', async () => {
  const text = fc.option(fc.oneof(fc.string({ maxLength: 60, size: 'max' }), fc.string({ unit: 'grapheme' })));
  const id = fc.option(fc.mixedCase(fc.uuid()));
  const property = fc.asyncProperty(fc.array(fc.record({ text, id })), async (rows) => {
    const found = await db.query(`SELECT * FROM ${rowsOf('text text, id uuid')}`, columns(rows, 'text', 'id'));
    expect(found).toEqual(rows.map(({ text, id }) => ({ text, id: id?.toLowerCase() ?? null })));
  });
  await fc.assert(property, { seed: 1 });
});

test.each(['', 'g'.repeat(36), `${NIL}0`, NIL.replace(/0$/, '中')])('the id "%s" is refused', async (id) => {
  await expect(db.query('SELECT $1::uuid[]', [[id]])).rejects.toThrow('malformed');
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
