// What is known of each month's archive, and the requests that wait for a worker.
import type { ArchiveState, Month } from '../../domain/retention';
import type { Queryable, Transaction } from '../database';
import { fromMs, toMs } from '../sql';

export interface ArchiveRecord {
  month: string;
  state: ArchiveState;
  wanted: 'archive' | 'restore' | null;
  problem: string | null;
  folder: string | null;
  spareFolder: string | null;
  messages: number | null;
  bytes: number | null;
  archivedAt: number | null;
  keepUntil: number | null;
}

/** Oldest first. It includes the months that have partitions and no row yet. */
export function readArchives(db: Queryable): Promise<ArchiveRecord[]> {
  return db.query(
    `SELECT month, coalesce(state, 'live') AS state, wanted, problem, folder, spare_folder AS "spareFolder",
      messages::float8, bytes::float8, ${toMs('archived_at')} AS "archivedAt", ${toMs('keep_until')} AS "keepUntil"
    FROM archives FULL JOIN (
      SELECT replace(right(inhrelid::regclass::text, 7), '_', '-') COLLATE "C" AS month
      FROM pg_inherits WHERE inhparent = 'messages'::regclass
    ) AS partitions USING (month) ORDER BY month`,
  );
}

/** Those that hold a month, within the archive directory. */
export const readFolders = async (db: Queryable): Promise<string[]> =>
  (await readArchives(db)).flatMap(({ folder }) => folder ?? []);

/** False if something is being done to the month, or it is in none of those states. */
export async function want(
  tx: Transaction,
  { name, firstId, endId }: Month,
  { wanted, actor, keepUntil }: { wanted: 'archive' | 'restore'; actor: string; keepUntil?: number },
  states: ArchiveState[],
): Promise<boolean> {
  tx.send('INSERT INTO archives (month, first_id, end_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
    name,
    firstId,
    endId,
  ]);
  const changed = await tx.query(
    `UPDATE archives SET wanted = $2, wanted_by = $3, problem = NULL, keep_until = ${fromMs('$4')}
    WHERE month = $1 AND wanted IS NULL AND state = ANY($5::text[]) RETURNING 1`,
    [name, wanted, actor, keepUntil, states],
  );
  return changed.length > 0;
}

export async function hasWork(db: Queryable): Promise<boolean> {
  const rows = await db.query(
    `SELECT WHERE EXISTS (SELECT FROM archives WHERE wanted IS NOT NULL)
      OR EXISTS (SELECT FROM erasures WHERE done_at IS NULL AND retry_at <= now())`,
    [],
  );
  return rows.length > 0;
}

/** Of erasures and of months. A month that is whole in the database has none unless it is `before` a given one. */
export function readProblems(db: Queryable, before: string): Promise<{ subject: string; detail: string }[]> {
  return db.query(
    `SELECT month AS subject, problem AS detail FROM archives
    WHERE problem IS NOT NULL AND (month < $1 OR state NOT IN ('live', 'restored'))
    UNION ALL SELECT id::text, problem FROM erasures WHERE done_at IS NULL AND problem IS NOT NULL`,
    [before],
  );
}

export async function setState(db: Queryable, month: string, state: ArchiveState): Promise<void> {
  await db.query('UPDATE archives SET state = $2 WHERE month = $1', [month, state]);
}

export async function setSpareFolder(db: Queryable, month: string, folder: string | null): Promise<void> {
  await db.query('UPDATE archives SET spare_folder = $2 WHERE month = $1', [month, folder]);
}

export async function setSize(db: Queryable, month: string, messages: number, bytes: number): Promise<void> {
  await db.query('UPDATE archives SET messages = $2, bytes = $3 WHERE month = $1', [month, messages, bytes]);
}

/** Ends a request, and audits that in the name of whoever made it. */
export async function endRequest(db: Queryable, month: string, problem: string | null): Promise<void> {
  await db.query(
    `WITH audited AS (
      INSERT INTO audit_log (actor, action, subject, after)
      SELECT wanted_by, 'archives.' || wanted || CASE WHEN $2::text IS NULL THEN '.done' ELSE '.failed' END, month,
        jsonb_strip_nulls(jsonb_build_object('messages', messages, 'problem', $2::text))
      FROM archives WHERE month = $1 AND wanted IS NOT NULL
    )
    UPDATE archives SET wanted = NULL, wanted_by = NULL, problem = $2 WHERE month = $1`,
    [month, problem],
  );
}

/** The month of an id, if that month's rows are not all in the database. */
export async function findArchivedMonth(db: Queryable, id: string): Promise<string | undefined> {
  const rows = await db.query<{ month: string }>(
    `SELECT month FROM archives WHERE first_id <= $1 AND $1 < end_id AND state NOT IN ('live', 'restored')`,
    [id],
  );
  return rows[0]?.month;
}

export interface Erasure {
  id: string;
  number: string | null;
  erased: number | null;
  erasedFromArchives: number | null;
  problem: string | null;
  isDue: boolean;
  doneAt: number | null;
}

const ERASURES = `SELECT id, number, erased, erased_from_archives AS "erasedFromArchives", problem,
  retry_at <= now() AS "isDue", ${toMs('done_at')} AS "doneAt" FROM erasures`;

export function addErasure(tx: Transaction, id: string, number: string, actor: string): void {
  tx.send('INSERT INTO erasures (id, number, actor) VALUES ($1, $2, $3)', [id, number, actor]);
}

export const readErasure = async (db: Queryable, id: string): Promise<Erasure | undefined> =>
  (await db.query<Erasure>(`${ERASURES} WHERE id = $1`, [id]))[0];

export const readOpenErasures = (db: Queryable): Promise<(Erasure & { number: string })[]> =>
  db.query(`${ERASURES} WHERE done_at IS NULL ORDER BY retry_at`, []);

export async function noteErased(db: Queryable, id: string, erased: number): Promise<void> {
  await db.query('UPDATE erasures SET erased = $2 WHERE id = $1', [id, erased]);
}

export async function postponeErasure(db: Queryable, id: string, problem: string, until: number): Promise<void> {
  await db.query(`UPDATE erasures SET problem = $2, retry_at = ${fromMs('$3')} WHERE id = $1`, [id, problem, until]);
}

export async function finishErasure(db: Queryable, id: string, fromArchives: number): Promise<void> {
  await db.query(
    `WITH done AS (
      UPDATE erasures SET number = NULL, problem = NULL, erased_from_archives = $2, done_at = now() WHERE id = $1 RETURNING *
    )
    INSERT INTO audit_log (actor, action, subject, after)
    SELECT actor, 'numbers.erase.done', id, jsonb_build_object('messages', erased + erased_from_archives) FROM done`,
    [id, fromArchives],
  );
}
