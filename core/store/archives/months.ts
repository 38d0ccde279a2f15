// Taking a month out of the database.
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseError } from 'pg';
import type { Month } from '../../domain/retention';
import type { Queryable } from '../database';
import { PARTITIONED_TABLES, partitionOf } from '../partitions';
import { fromMs } from '../sql';
import { readUnfinished } from '../unfinished';
import { blockPages, sweep } from './pages';
import type { Session } from './session';

/** Senders queue behind a table lock that is waited for, so the wait is short, and is tried again. */
const LOCKING = { waitMs: 100, restMs: 900, tries: 600 };
const LOCK_NOT_AVAILABLE = '55P03';

const BACKING_UP = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_dump'`;

/** The statements go as one transaction in one write, so no lock is held while this process thinks. */
async function briefly(session: Session, statements: string[]): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await session.query(`SET LOCAL lock_timeout = ${LOCKING.waitMs}; ${statements.join('; ')}`);
      return;
    } catch (error) {
      if (!(error instanceof DatabaseError) || error.code !== LOCK_NOT_AVAILABLE) throw error;
      if (tries === LOCKING.tries) throw new Error('A long transaction held its tables', { cause: error });
      // A nightly dump holds them for as long as it takes, and giving up would put the month off until the next run.
      do await sleep(LOCKING.restMs);
      while ((await session.query(BACKING_UP)).length > 0);
    }
  }
}

const partitionsOf = (month: Month): string[] => PARTITIONED_TABLES.map((table) => partitionOf(table, month));

/** From now on every change to the month's messages is noted. */
export function watchMonth(session: Session, month: Month): Promise<void> {
  return briefly(session, [
    ...partitionsOf(month).map(
      (partition) => `CREATE OR REPLACE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON ${partition}
        FOR EACH ROW EXECUTE FUNCTION note_archive_change('${month.name}')`,
    ),
    `DELETE FROM archive_changes WHERE month = '${month.name}'`,
  ]);
}

export async function hasChanged(db: Queryable, { name }: Month): Promise<boolean> {
  return (await db.query('SELECT FROM archive_changes WHERE month = $1 LIMIT 1', [name])).length > 0;
}

/** Why the month cannot leave yet. */
export async function findObstacle(db: Queryable, month: Month): Promise<string | undefined> {
  const { firstId, endId } = month;
  const [message] = await readUnfinished(db, firstId, 1);
  if (message && message.id < endId) return `It has unfinished messages, such as ${message.id}`;
  const [waiting] = await db.query<{ count: string }>(
    `SELECT sum(unstarted) AS count FROM tallies WHERE created_hour >= ${fromMs('$1')} AND created_hour < ${fromMs('$2')}
    HAVING sum(unstarted) > 0`,
    [month.start, month.end],
  );
  if (waiting) return `It has ${waiting.count} messages whose workflow has yet to start`;
  const within = (table: string, id: string): string =>
    `SELECT ${id} AS id FROM ${table} WHERE ${id} >= '${firstId}' AND ${id} < '${endId}'`;
  for (const [sql, what] of [
    [within('relay_notes', 'message_id'), 'messages that wait for Temporal'],
    [within('inbound_notes', 'id'), 'inbound messages that wait for Temporal'],
    [`${within('inbound_messages', 'id')} AND outcome IS NULL`, 'unanswered inbound messages'],
  ]) {
    const [found] = await db.query<{ id: string }>(`${sql} LIMIT 1`);
    if (found) return `It has ${what}, such as ${found.id}`;
  }
  return undefined;
}

/** The one commit that drops the partitions and makes the spare folder the archive. It fails if the month has changed. */
export function dropMonth(session: Session, month: Month): Promise<void> {
  return briefly(session, [
    `LOCK ${PARTITIONED_TABLES.map((table) => `ONLY ${table}`).join()}, ${partitionsOf(month).join()}`,
    `DO $$ BEGIN
      IF EXISTS (SELECT FROM archive_changes WHERE month = '${month.name}') THEN
        RAISE EXCEPTION 'It changed while it was being written out';
      END IF;
    END $$`,
    `DROP TABLE ${partitionsOf(month).join()}`,
    // Without its references a rerun cannot tell what was sent, and holds its rows back.
    `UPDATE feeds SET purged = true FROM campaigns AS made WHERE made.id IN (campaign, held_campaign) AND NOT purged
      AND started_at < ${fromMs(String(month.end))} AND coalesce(ended_at, now()) >= ${fromMs(String(month.start))}`,
    `UPDATE archives SET state = 'clearing', folder = spare_folder, spare_folder = folder, archived_at = now()
    WHERE month = '${month.name}'`,
  ]);
}

/** Deletes what only pointed at the month's messages, and handset failures from before an instant. */
export async function deleteLeftovers(db: Queryable, month: Month, failuresBefore: number): Promise<void> {
  for (const table of ['message_keys', 'topics']) {
    for (const page of await blockPages(db, table)) {
      // A row that intake has locked is being given to a new message.
      await db.query(
        `DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
          SELECT ctid FROM ${table} AS t WHERE ${page} AND message_id >= $1 AND message_id < $2 FOR UPDATE SKIP LOCKED
        ))`,
        [month.firstId, month.endId],
      );
    }
  }
  await sweep(db, 'number_failures', `DELETE FROM number_failures AS t WHERE last_at < ${fromMs('$1')}`, [
    failuresBefore,
  ]);
  await sweep(
    db,
    'feed_rows',
    `DELETE FROM feed_rows AS t WHERE feed IN (SELECT id FROM feeds WHERE purged AND created_at < ${fromMs('$1')})`,
    [month.end],
  );
}

/** The references of a page of restored messages. */
export function readReferences(
  db: Queryable,
  month: Month,
  page: string,
): Promise<{ id: string; client: string; reference: string }[]> {
  return db.query(
    `SELECT id, reference, (SELECT client FROM ${partitionOf('messages', month)} WHERE id = t.id)
    FROM ${partitionOf('message_contents', month)} AS t WHERE ${page} AND reference IS NOT NULL`,
  );
}
