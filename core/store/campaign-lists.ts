// The rows of campaigns. They are read by ranges of row numbers, which no plan can make slow.
import type { ListSummary, Recipient, ReleasedRecipient } from '../domain/recipients';
import type { Queryable, Transaction } from './database';
import { MESSAGE_COLUMNS, toMessage, type MessageRow } from './messages';
import { filtersOf } from './row-filters';
import { columns } from './sql';

export async function createList(db: Queryable, campaign: string): Promise<number> {
  const rows = await db.query<{ id: number }>('INSERT INTO campaign_lists (campaign) VALUES ($1) RETURNING id', [
    campaign,
  ]);
  return (rows[0] as { id: number }).id;
}

/** False, with nothing added, once the list has been dropped. */
export async function addRows(db: Queryable, list: number, rows: Recipient[]): Promise<boolean> {
  const open = await db.query(
    `WITH open AS (UPDATE campaign_lists SET touched_at = now() WHERE id = $1 AND state = 'loading' RETURNING id),
    added AS (
      INSERT INTO campaign_rows (list, row, state, reason, recipient, account, text, reference, repeats, cells)
      SELECT $1, * FROM unnest($2::int[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[],
        $9::int[], $10::text[])
      WHERE EXISTS (SELECT FROM open)
    ), filtered AS (
      INSERT INTO campaign_row_filters SELECT $1, first, last, decode(bits, 'hex')
      FROM unnest($11::int[], $12::int[], $13::text[]) AS t (first, last, bits) WHERE EXISTS (SELECT FROM open)
    )
    SELECT id FROM open`,
    [
      list,
      ...columns(rows, 'row', 'state', 'reason', 'to', 'account', 'text', 'reference', 'repeats'),
      rows.map(({ cells }) => JSON.stringify(cells)),
      ...columns(filtersOf(rows), 'first', 'last', 'bits'),
    ],
  );
  return open.length > 0;
}

/** Drops the campaign's older lists, whole or not. False if this one has been dropped itself. */
export async function finishList(
  tx: Transaction,
  campaign: string,
  list: number,
  summary: ListSummary,
): Promise<boolean> {
  tx.send(`UPDATE campaign_lists SET state = 'dropped' WHERE campaign = $1 AND id < $2`, [campaign, list]);
  const finished = await tx.query(
    `UPDATE campaign_lists SET state = 'ready', summary = $2 WHERE id = $1 AND state = 'loading' RETURNING id`,
    [list, JSON.stringify(summary)],
  );
  return finished.length > 0;
}

export async function dropList(db: Queryable, list: number): Promise<void> {
  await db.query(`UPDATE campaign_lists SET state = 'dropped' WHERE id = $1 AND state = 'loading'`, [list]);
}

/** Drops all that has been uploaded to a campaign, but for one list. */
export function dropUploads(tx: Transaction, campaign: string, kept: number | null): void {
  tx.send(`UPDATE campaign_lists SET state = 'dropped' WHERE campaign = $1 AND id IS DISTINCT FROM $2`, [
    campaign,
    kept,
  ]);
  deletePages(tx, campaign);
}

export async function readSummary(db: Queryable, list: number | null): Promise<ListSummary | undefined> {
  const [row] = await db.query<{ summary: ListSummary }>(
    `SELECT summary FROM campaign_lists WHERE id = $1 AND state = 'ready'`,
    [list],
  );
  return row?.summary;
}

/** Deletes some rows of a list that was dropped, or whose upload died `abandonedMs` ago. False if there is none. */
export async function purgeList(db: Queryable, abandonedMs: number, limit: number): Promise<boolean> {
  await db.query(
    `UPDATE campaign_lists SET state = 'dropped' WHERE state = 'loading' AND touched_at < now() - $1::int * interval '1 ms'`,
    [abandonedMs],
  );
  const [list] = await db.query<{ id: number; first: number | null }>(
    `SELECT id, (SELECT row FROM campaign_rows WHERE list = id ORDER BY row LIMIT 1) AS first
    FROM campaign_lists WHERE state = 'dropped' LIMIT 1`,
    [],
  );
  if (!list) return false;
  if (list.first === null) await db.query('DELETE FROM campaign_lists WHERE id = $1', [list.id]);
  else
    await db.query('DELETE FROM campaign_rows WHERE list = $1 AND row >= $2 AND row < $3', [
      list.id,
      list.first,
      list.first + limit,
    ]);
  return true;
}

export interface WaitingRow {
  row: number;
  to: string;
  account: string | null;
  text: string;
  reference: string | null;
}

/** The first accepted rows after one row, up to another. */
export function readAccepted(
  db: Queryable,
  list: number | null,
  [after, upTo]: [number, number],
  limit: number,
): Promise<WaitingRow[]> {
  return db.query(
    `SELECT row, recipient AS "to", account, text, reference FROM campaign_rows
    WHERE list = $1 AND row > $2 AND row <= $3 AND state = 'accepted' ORDER BY row LIMIT $4`,
    [list, after, upTo, limit],
  );
}

export function linkMessages(tx: Transaction, list: number | null, rows: number[], ids: string[]): void {
  tx.send('INSERT INTO campaign_messages SELECT $1, * FROM unnest($2::int[], $3::uuid[])', [list, rows, ids]);
}

/** The messages that stand for some rows, by row. A repeated row has that of the row which it repeats. */
export async function readLinks(db: Queryable, list: number | null, rows: number[]): Promise<Map<number, string>> {
  const links = await db.query<{ row: number; id: string }>(
    `SELECT wanted.row, link.id FROM unnest($2::int[]) AS wanted (row),
      LATERAL (SELECT repeats FROM campaign_rows WHERE list = $1 AND row = wanted.row OFFSET 0) AS given,
      LATERAL (
        SELECT message_id AS id FROM campaign_messages
        WHERE list = $1 AND row = coalesce(given.repeats, wanted.row) OFFSET 0
      ) AS link`,
    [list, rows],
  );
  return new Map(links.map(({ row, id }) => [row, id]));
}

/** A campaign's failed messages to the numbers and accounts of some rows. */
export async function readFailedTo(db: Queryable, campaign: string, rows: WaitingRow[]): Promise<string[]> {
  const failed = await db.query<{ id: string }>(
    `SELECT found.id FROM unnest($2::text[], $3::text[]) AS wanted (recipient, account),
      LATERAL (
        SELECT id FROM message_contents
        WHERE recipient = wanted.recipient AND account IS NOT DISTINCT FROM wanted.account AND id > $1 OFFSET 0
      ) AS found,
      LATERAL (SELECT campaign, status FROM messages WHERE id = found.id OFFSET 0) AS message
    WHERE campaign = $1 AND status = 'failed'`,
    [campaign, ...columns(rows, 'to', 'account')],
  );
  return failed.map(({ id }) => id);
}

/** The rows after one row, up to another, in some states. */
export async function readRows(
  db: Queryable,
  list: number,
  [after, upTo]: [number, number],
  states: Recipient['state'][],
): Promise<ReleasedRecipient[]> {
  const rows = await db.query<
    Omit<ReleasedRecipient, 'cells' | 'message'> & { cells: string; message: MessageRow | null }
  >(
    `SELECT row, state, reason, repeats, recipient AS "to", account, text, cells, message_id AS "messageId",
      (SELECT to_json(found) FROM (SELECT ${MESSAGE_COLUMNS} FROM messages WHERE id = link.message_id) AS found) AS message
    FROM campaign_rows AS given LEFT JOIN LATERAL (
      SELECT message_id FROM campaign_messages WHERE list = given.list AND row = given.row OFFSET 0
    ) AS link ON true
    WHERE list = $1 AND row > $2 AND row <= $3 AND state = ANY($4::text[]) ORDER BY row`,
    [list, after, upTo, states],
  );
  return rows.map((row) => ({
    ...row,
    cells: JSON.parse(row.cells) as string[],
    message: row.message && toMessage(row.message),
  }));
}

export function writePage(
  tx: Transaction,
  campaign: string,
  page: number,
  names: string[],
  recipients: object[],
): void {
  tx.send(
    `INSERT INTO campaign_pages (campaign, page, names, recipients) VALUES ($1, $2, $3::text[], $4)
    ON CONFLICT (campaign, page) DO UPDATE SET names = excluded.names, recipients = excluded.recipients`,
    [campaign, page, names, JSON.stringify(recipients)],
  );
}

export function readPageNames(db: Queryable, campaign: string): Promise<{ page: number; names: string[] }[]> {
  return db.query('SELECT page, names FROM campaign_pages WHERE campaign = $1 ORDER BY page', [campaign]);
}

export async function readPage<Item>(db: Queryable, campaign: string, page: number): Promise<Item[] | undefined> {
  const [row] = await db.query<{ recipients: Item[] }>(
    'SELECT recipients FROM campaign_pages WHERE campaign = $1 AND page = $2',
    [campaign, page],
  );
  return row?.recipients;
}

export function deletePages(tx: Transaction, campaign: string): void {
  tx.send('DELETE FROM campaign_pages WHERE campaign = $1', [campaign]);
}
