import type { PartPlace } from '../domain/attempt';
import type { AcceptedPart } from '../domain/matching';
import type { Attempt } from '../domain/message';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, rowsOf } from './sql';

const INSERT = `INSERT INTO accepted_parts (message_id, accepted_at, account, attempt, part, key, recipient, channel)
  SELECT id, ${fromMs('at')}, account, attempt, part, key, recipient, channel
  FROM ${rowsOf('id uuid, at float8, account int, attempt int2, part int2, key text, recipient text, channel text')}`;

/** `at` is when the part was claimed. */
export function addAcceptedParts(tx: Transaction, parts: (AcceptedPart & { channel: string; at: number })[]): void {
  if (parts.length === 0) return;
  tx.send(INSERT, columns(parts, 'messageId', 'at', 'account', 'attempt', 'part', 'key', 'to', 'channel'));
}

/** The parts under some ids, on any account. */
export async function findAcceptedParts(db: Queryable, keys: string[]): Promise<AcceptedPart[]> {
  if (keys.length === 0) return [];
  return db.query<AcceptedPart>(
    `SELECT message_id AS "messageId", attempt, part, account, key, recipient AS "to"
    FROM accepted_parts WHERE key = ANY($1::text[])`,
    [keys],
  );
}

/** The ids on record for some parts, which are found by their channel and the time of their claim. */
export async function findIdsOf<Place extends PartPlace & { channel: string; at: number }>(
  db: Queryable,
  places: Place[],
): Promise<[Place, string][]> {
  if (places.length === 0) return [];
  const rows = await db.query<{ index: number; key: string }>(
    `SELECT t.index::int - 1 AS index, found.key
    FROM unnest($1::text[], $2::float8[], $3::uuid[], $4::int2[]) WITH ORDINALITY AS t (channel, at, id, part, index), LATERAL (
      SELECT key FROM accepted_parts
      WHERE channel = t.channel AND accepted_at = ${fromMs('t.at')} AND message_id = t.id AND part = t.part LIMIT 1
    ) AS found`,
    columns(places, 'channel', 'at', 'messageId', 'part'),
  );
  return rows.map(({ index, key }) => [places[index] as Place, key]);
}

/** The `count` attempts that a channel accepted around an instant: half on each side, where there are so many. */
export async function readNeighbours(
  db: Queryable,
  channel: string,
  at: number,
  ownId: string,
  count: number,
): Promise<Attempt[]> {
  const side = (comparison: string, order: string): string => `
    SELECT message_id, attempt, row_number() OVER () AS distance FROM (
      SELECT message_id, attempt FROM accepted_parts
      WHERE channel = $1 AND accepted_at ${comparison} ${fromMs('$2')} AND part = 0 AND message_id <> $3
      ORDER BY accepted_at ${order} LIMIT $4
    ) AS side`;
  const rows = await db.query<{ attempt: Attempt | null }>(
    `SELECT (SELECT progress::json -> 'attempts' -> near.attempt::int FROM messages WHERE id = near.message_id) AS attempt
    FROM (${side('<=', 'DESC')} UNION ALL ${side('>', 'ASC')} ORDER BY distance LIMIT $4) AS near`,
    [channel, at, ownId, count],
  );
  return rows.flatMap(({ attempt }) => attempt ?? []);
}

/** Forgets ids from before an instant. The walk skips from channel to channel, removed ones included. */
export async function purgeAcceptedParts(db: Queryable, before: number, limit: number): Promise<number> {
  const rows = await db.query(
    `WITH RECURSIVE channels AS (
      SELECT min(channel) AS channel FROM accepted_parts
      UNION ALL
      SELECT (SELECT min(channel) FROM accepted_parts WHERE channel > channels.channel) FROM channels WHERE channel IS NOT NULL
    )
    DELETE FROM accepted_parts WHERE ctid = ANY(ARRAY(
      SELECT old.ctid FROM channels, LATERAL (
        SELECT ctid FROM accepted_parts WHERE channel = channels.channel AND accepted_at < ${fromMs('$1')} LIMIT $2
      ) AS old LIMIT $2
    )) RETURNING 1`,
    [before, limit],
  );
  return rows.length;
}
