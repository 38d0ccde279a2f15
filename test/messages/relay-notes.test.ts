import { newId } from '../../core/domain/message-id';
import { Database } from '../../core/store/database';
import { migrate } from '../../core/store/migrate';
import { leaseNotes, putNotes, RANK, recallNotes, removeNotes } from '../../core/store/relay-notes';
import { freshDatabase } from '../support/servers';

let db: Database;
beforeAll(async () => {
  db = new Database(await freshDatabase(), 'test', 'slow');
  await migrate(db);
});
afterAll(() => db.close());

test('a note that the relay took before the rules changed outlasts its round', async () => {
  const ids = [newId(), newId()];
  const [before, after] = ids as [string, string];
  const notes = ids.map((id) => ({ id, rank: RANK.decision, checkAt: Date.now() }));
  await db.transaction(async (tx) => putNotes(tx, notes));
  await leaseNotes(db, [before], 60_000);
  await recallNotes(db);
  await leaseNotes(db, [after], 60_000);
  await db.transaction(async (tx) => removeNotes(tx, ids, { unlessRecalled: true }));
  expect(await db.query('SELECT message_id FROM relay_notes')).toEqual([{ message_id: before }]);
});
