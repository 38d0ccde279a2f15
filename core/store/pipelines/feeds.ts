import type { Campaign } from '../../domain/campaign';
import type { EarlierRow, HeldReason } from '../../domain/pipelines/feed';
import type { Queryable } from '../database';
import { MESSAGE_COLUMNS, toMessage, type MessageRow } from '../messages';
import { columns } from '../sql';

export interface FeedRow {
  key: string;
  row: number;
  held: HeldReason | null;
  /** As JSON, for a row that is held. */
  cells: string | null;
}

/** One of a feed's two campaigns. */
export interface FedCampaign extends Pick<Campaign, 'id' | 'list' | 'status'> {
  feed: number;
  started: boolean;
}

export async function createFeed(db: Queryable, scope: string, campaign: string): Promise<number> {
  const rows = await db.query<{ id: number }>('INSERT INTO feeds (scope, campaign) VALUES ($1, $2) RETURNING id', [
    scope,
    campaign,
  ]);
  return (rows[0] as { id: number }).id;
}

export async function setHeldCampaign(db: Queryable, feed: number, campaign: string): Promise<void> {
  await db.query('UPDATE feeds SET held_campaign = $2 WHERE id = $1', [feed, campaign]);
}

/** Newest first. */
export function readFedCampaigns(db: Queryable, scope: string): Promise<FedCampaign[]> {
  return db.query(
    `SELECT feeds.id AS feed, made.id, list, started_at IS NOT NULL AS started, status
    FROM feeds JOIN campaigns made ON made.id = ANY (ARRAY[campaign, held_campaign]) WHERE scope = $1 ORDER BY feeds.id DESC`,
    [scope],
  );
}

/** Returns a key that the feed has twice, if there is one. */
export async function addFeedRows(db: Queryable, feed: number, rows: FeedRow[]): Promise<string | undefined> {
  const [added] = await db.query<{ count: number }>(
    `WITH added AS (
      INSERT INTO feed_rows SELECT $1, * FROM unnest($2::text[], $3::int[], $4::text[], $5::text[])
      ON CONFLICT DO NOTHING RETURNING 1
    ) SELECT count(*)::int FROM added`,
    [feed, ...columns(rows, 'key', 'row', 'held', 'cells')],
  );
  if (added?.count === rows.length) return undefined;
  const [twice] = await db.query<{ key: string }>(
    `SELECT key FROM unnest($2::text[], $3::int[]) AS given (key, row)
    WHERE row <> (SELECT row FROM feed_rows WHERE feed = $1 AND key = given.key) LIMIT 1`,
    [feed, ...columns(rows, 'key', 'row')],
  );
  return twice?.key;
}

/** By key. A row that the campaign rejected was never sent, and is left out. */
export async function readEarlierRows(
  db: Queryable,
  { feed, id, list, status }: FedCampaign,
  keys: string[],
): Promise<[string, EarlierRow][]> {
  const rows = await db.query<Omit<EarlierRow, 'message'> & { key: string; message: MessageRow | null }>(
    `SELECT wanted AS key, state, recipient AS "to", text, message_id IS NOT NULL AS released,
      (SELECT to_json(found) FROM (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = link.message_id) AS found) AS message
    FROM unnest($3::text[]) AS wanted,
      LATERAL (SELECT row FROM feed_rows WHERE feed = $1 AND key = wanted OFFSET 0) AS fed,
      LATERAL (SELECT * FROM campaign_rows WHERE list = $2 AND row = fed.row AND state <> 'rejected' OFFSET 0) AS given
      LEFT JOIN LATERAL (SELECT message_id FROM campaign_messages WHERE list = $2 AND row = given.row OFFSET 0) AS link ON true`,
    [feed, list, keys],
  );
  return rows.map(({ key, message, ...row }) => [
    key,
    { ...row, campaign: { id, status }, message: message && toMessage(message) },
  ]);
}

export function readHeldRows(
  db: Queryable,
  feed: number,
  after: number,
  limit: number,
): Promise<(FeedRow & { held: HeldReason; cells: string })[]> {
  return db.query(
    'SELECT key, row, held, cells FROM feed_rows WHERE feed = $1 AND row > $2 AND held IS NOT NULL ORDER BY row LIMIT $3',
    [feed, after, limit],
  );
}

export async function hasPurgedFeed(db: Queryable, scope: string): Promise<boolean> {
  return (await db.query('SELECT FROM feeds WHERE scope = $1 AND purged LIMIT 1', [scope])).length > 0;
}

/** A feed that has lost a row to an erasure counts as purged, and still has the others. */
export async function purgeFeeds(db: Queryable, keepDays: number): Promise<void> {
  await db.query(
    `WITH old AS (
      UPDATE feeds SET purged = true WHERE created_at < now() - make_interval(days => $1)
        AND (NOT purged OR (SELECT true FROM feed_rows WHERE feed = feeds.id ORDER BY key LIMIT 1)) RETURNING id
    )
    DELETE FROM feed_rows WHERE feed = ANY (ARRAY(SELECT id FROM old))`,
    [keepDays],
  );
}
