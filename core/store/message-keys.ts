// Which message holds each reference, content digest and topic. Every statement takes its rows in the order of their
// keys, so that two intakes cannot each wait for the other.
import type { Queryable, Transaction } from './database';
import { columns, fromMs, rowsOf } from './sql';

export interface MessageKey {
  key: string;
  client: string;
  id: string;
  keepUntil: number | null;
}

export const referenceKey = (reference: string): string => `=${reference}`;
export const digestKey = (digest: string): string => `#${digest}`;

const INSERT_KEYS = `INSERT INTO message_keys AS held (key, client, message_id, keep_until)
  SELECT key, client, id, ${fromMs('keep_until')}
  FROM ${rowsOf('key text, client text, id uuid, keep_until float8')}
  ORDER BY key COLLATE "C", client COLLATE "C"`;

const keyColumns = (keys: MessageKey[]): unknown[][] => columns(keys, 'key', 'client', 'id', 'keepUntil');

/** Takes the keys that are free, and locks and returns those that earlier messages hold. */
export async function takeKeys(tx: Transaction, keys: MessageKey[]): Promise<Omit<MessageKey, 'keepUntil'>[]> {
  if (keys.length === 0) return [];
  return tx.query(
    `WITH taken AS (
      ${INSERT_KEYS} ON CONFLICT (key, client) DO UPDATE SET keep_until = held.keep_until
      RETURNING key, client, message_id AS id, xmax <> 0 AS existed
    )
    SELECT key, client, id FROM taken WHERE existed`,
    keyColumns(keys),
  );
}

/** Those of the keys that messages hold. */
export async function findHolders(
  db: Queryable,
  keys: Pick<MessageKey, 'key' | 'client'>[],
): Promise<Omit<MessageKey, 'keepUntil'>[]> {
  if (keys.length === 0) return [];
  return db.query(
    `SELECT wanted.*, held.id FROM unnest($1::text[], $2::text[]) AS wanted (key, client),
      LATERAL (SELECT message_id AS id FROM message_keys WHERE key = wanted.key AND client = wanted.client OFFSET 0) AS held`,
    columns(keys, 'key', 'client'),
  );
}

export async function findHolder(db: Queryable, key: string, client: string): Promise<string | undefined> {
  return (await findHolders(db, [{ key, client }]))[0]?.id;
}

export function moveKeys(tx: Transaction, keys: MessageKey[]): void {
  if (keys.length === 0) return;
  tx.send(
    `${INSERT_KEYS} ON CONFLICT (key, client) DO UPDATE SET message_id = excluded.message_id,
      keep_until = greatest(held.keep_until, excluded.keep_until)`,
    keyColumns(keys),
  );
}

/** Frees the keys that were taken for messages which are not stored after all. */
export function releaseKeys(tx: Transaction, keys: MessageKey[]): void {
  if (keys.length === 0) return;
  tx.send(
    `DELETE FROM message_keys WHERE ctid = ANY(ARRAY(
      SELECT held.ctid FROM unnest($1::text[], $2::text[], $3::uuid[]) AS t (k, c, id),
        LATERAL (SELECT ctid FROM message_keys WHERE key = k AND client = c AND message_id = id OFFSET 0) AS held
    ))`,
    columns(keys, 'key', 'client', 'id'),
  );
}

export async function purgeKeys(db: Queryable, limit: number): Promise<number> {
  const rows = await db.query(
    `DELETE FROM message_keys WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM message_keys WHERE keep_until < now() ORDER BY keep_until LIMIT $1 FOR UPDATE SKIP LOCKED
    )) RETURNING 1`,
    [limit],
  );
  return rows.length;
}

const NO_MESSAGE = '00000000-0000-0000-0000-000000000000';

/** Locks some topics, and gives the newest message of those that have one. */
export async function lockTopics(tx: Transaction, keys: string[]): Promise<Map<string, string>> {
  if (keys.length === 0) return new Map();
  const rows = await tx.query<{ key: string; id: string }>(
    `INSERT INTO topics AS known (key, message_id) SELECT key, $2 FROM unnest($1::text[]) AS key
    ON CONFLICT (key) DO UPDATE SET message_id = known.message_id RETURNING key, message_id AS id`,
    [[...new Set(keys)].sort(), NO_MESSAGE],
  );
  return new Map(rows.filter(({ id }) => id !== NO_MESSAGE).map(({ key, id }) => [key, id]));
}

export function moveTopics(tx: Transaction, newest: Map<string, string>): void {
  if (newest.size === 0) return;
  tx.send(
    `INSERT INTO topics (key, message_id) SELECT * FROM unnest($1::text[], $2::uuid[])
    ON CONFLICT (key) DO UPDATE SET message_id = excluded.message_id`,
    [[...newest.keys()], [...newest.values()]],
  );
}
