import type { Queryable, Transaction } from './database';
import { toMs } from './sql';

export const NOTICE_RESTORE = 'SELECT notice_restore();';

/** SQL for a Restore, or null if there has been none. */
export const LATEST_RESTORE = `SELECT json_build_object('at', ${toMs('noticed_at')}, 'cause', cause,
  'lastMessage', last_message, 'marked', marked, 'open', ended_at IS NULL) FROM restore_state WHERE noticed_at IS NOT NULL`;

/** For a restore that left no trace, such as a disk's snapshot. */
export async function declareRestore(db: Queryable, cause: string): Promise<void> {
  await db.query(NOTICE_RESTORE);
  await db.query('SELECT hold_restored($1)', [cause]);
}

export interface HeldWork {
  campaigns: string[];
  /** Those that it stopped, and those that a schedule has asked for since. */
  runs: { id: string; status: 'failed' | 'waiting' }[];
}

/** What the restore stopped, less what an operator has since resumed or canceled. */
export async function readHeldWork(db: Queryable): Promise<HeldWork> {
  const [held] = await db.query<HeldWork>(
    `SELECT ARRAY(SELECT id::text FROM campaigns WHERE id = ANY(state.campaigns) AND status = 'paused' ORDER BY id) AS campaigns,
      ARRAY(
        SELECT json_build_object('id', id, 'status', status) FROM runs
        WHERE (id = ANY(state.runs) AND status = 'failed' AND starts_with(reason, 'Stopped by a restore'))
          OR (ended_at IS NULL AND status = 'waiting' AND trigger = 'schedule' AND round = 0 AND id <> ALL(state.runs))
        ORDER BY data_date, id
      ) AS runs
    FROM restore_state AS state`,
  );
  return held as HeldWork;
}

const OF_RESTORE = `${toMs('noticed_at')} = $1`;

export function setMarked(tx: Transaction, restoreAt: number): void {
  tx.send(`UPDATE restore_state SET marked = true WHERE ${OF_RESTORE}`, [restoreAt]);
}

export function setEnded(tx: Transaction, restoreAt: number): void {
  tx.send(`UPDATE restore_state SET ended_at = now(), campaigns = '{}', runs = '{}' WHERE ${OF_RESTORE}`, [restoreAt]);
}
