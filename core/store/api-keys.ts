import type { Queryable } from './database';
import { toMs } from './sql';

export function readKeys(db: Queryable): Promise<{ name: string; createdAt: number; madeBy: string[] }[]> {
  return db.query(
    `SELECT client AS name, ${toMs('created_at')} AS "createdAt", coalesce(makers, '{}') AS "madeBy"
    FROM api_keys LEFT JOIN actors ON name = client ORDER BY client`,
  );
}

/** False if the client had none. */
export async function deleteKey(db: Queryable, client: string): Promise<boolean> {
  return (await db.query('DELETE FROM api_keys WHERE client = $1 RETURNING 1', [client])).length > 0;
}
