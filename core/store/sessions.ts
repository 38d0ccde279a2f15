// Sessions, known browsers and password attempts. Every copy of the API shares them, on the database's clock.
import { ATTEMPT_PERIOD_MS, BROWSER_MEMORY_MS, SESSION, type AttemptLimit, type Role } from '../domain/user';
import type { Queryable, Transaction } from './database';

const interval = (ms: number): string => `interval '${ms} milliseconds'`;

const IS_LIVE = `used_at > now() - ${interval(SESSION.idleMs)} AND started_at > now() - ${interval(SESSION.longestMs)}`;

export function insertSession(tx: Transaction, hash: string, name: string, browser: string): void {
  tx.send(`DELETE FROM sessions WHERE NOT (${IS_LIVE})`);
  tx.send(`DELETE FROM user_browsers WHERE used_at < now() - ${interval(BROWSER_MEMORY_MS)}`);
  tx.send('INSERT INTO sessions (hash, name) VALUES ($1, $2)', [hash, name]);
  tx.send('UPDATE users SET signed_in_at = now() WHERE name = $1', [name]);
  tx.send(
    'INSERT INTO user_browsers (name, hash) VALUES ($1, $2) ON CONFLICT (name, hash) DO UPDATE SET used_at = now()',
    [name, browser],
  );
}

/** The user of a live session. Only what they do themselves is a use, noted once a minute so that most requests write nothing. */
export async function touchSession(
  db: Queryable,
  hash: string,
  isUse: boolean,
): Promise<{ name: string; role: Role } | undefined> {
  const [user] = await db.query<{ name: string; role: Role }>(
    `WITH touched AS (
      UPDATE sessions SET used_at = now() WHERE hash = $1 AND $2 AND ${IS_LIVE} AND used_at < now() - interval '1 minute'
    )
    SELECT name, role FROM sessions JOIN users USING (name) WHERE hash = $1 AND ${IS_LIVE}`,
    [hash, isUse],
  );
  return user;
}

/** Returns whose it was. */
export async function deleteSession(db: Queryable, hash: string): Promise<string | undefined> {
  return (await db.query<{ name: string }>('DELETE FROM sessions WHERE hash = $1 RETURNING name', [hash]))[0]?.name;
}

export function deleteSessions(tx: Transaction, name: string): void {
  tx.send('DELETE FROM sessions WHERE name = $1', [name]);
}

export async function knowsBrowser(db: Queryable, name: string, hash: string): Promise<boolean> {
  return (await db.query('SELECT FROM user_browsers WHERE name = $1 AND hash = $2', [name, hash])).length > 0;
}

/** Counts an attempt before it is judged, so that many at once gain nothing. Past the limit, gives the time to wait. */
export async function spendAttempt(db: Queryable, { counter, most }: AttemptLimit): Promise<number | undefined> {
  await db.query('DELETE FROM password_attempts WHERE ends_at < now()', []);
  const [row] = await db.query<{ spent: number; waitMs: number }>(
    `INSERT INTO password_attempts AS known (counter, spent, ends_at) VALUES ($1, 1, now() + ${interval(ATTEMPT_PERIOD_MS)})
    ON CONFLICT (counter) DO UPDATE SET spent = known.spent + 1
    RETURNING spent, extract(epoch FROM ends_at - now())::float8 * 1000 AS "waitMs"`,
    [counter],
  );
  return row && row.spent > most ? row.waitMs : undefined;
}

export async function refundAttempt(db: Queryable, { counter }: AttemptLimit): Promise<void> {
  await db.query('UPDATE password_attempts SET spent = spent - 1 WHERE counter = $1 AND spent > 0', [counter]);
}
