// The names under which users, keys and clients act.
import { foldName } from '../domain/names';
import { Refusal } from '../domain/refusal';
import type { Queryable } from './database';
import { fromMs } from './sql';

const OWNERS = { user: 'a user', key: "an administrator's key", client: 'a client' };
type ActorKind = keyof typeof OWNERS;

/** Refuses a name that is, or ever was, another's: the two would share messages and lines in the audit log. */
export async function claimName(db: Queryable, name: string, kind: ActorKind, maker?: string): Promise<void> {
  const [owner] = await db.query<{ name: string; kind: ActorKind }>(
    `INSERT INTO actors AS known (folded, name, kind, makers)
    VALUES ($1, $2, $3, array_remove($4::text || (SELECT makers FROM actors WHERE name = $4), NULL))
    ON CONFLICT (folded) DO UPDATE SET makers = ARRAY(SELECT DISTINCT unnest(known.makers || excluded.makers))
    RETURNING name, kind`,
    [foldName(name), name, kind, maker ?? null],
  );
  if (owner && (owner.name !== name || owner.kind !== kind)) {
    throw Refusal.of('name', `is taken: "${owner.name}" is or was ${OWNERS[owner.kind]}`, 'name_taken');
  }
}

/** Whoever may be acting under these names: a key's makers, and whoever was given a user's link after `since`. */
export async function readPeopleBehind(db: Queryable, names: string[], since: number): Promise<string[]> {
  const rows = await db.query<{ person: string }>(
    `WITH holders AS (
      SELECT unnest($1::text[]) AS name
      UNION SELECT linked_by FROM users WHERE name = ANY($1::text[]) AND linked_at > ${fromMs('$2')}
    )
    SELECT name AS person FROM holders UNION SELECT unnest(makers) FROM actors JOIN holders USING (name)`,
    [names, since],
  );
  return rows.map(({ person }) => person);
}
