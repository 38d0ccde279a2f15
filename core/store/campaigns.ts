import type { Campaign, CampaignStatus, CountedCampaign } from '../domain/campaign';
import type { Queryable, Transaction } from './database';
import { notify } from './notifications';
import { fromMs, toMs } from './sql';

const PLAIN = [
  'id',
  'name',
  'client',
  'category',
  'text',
  'template',
  'follows',
  'ratePerSecond',
  'status',
  'list',
  'revision',
  'authors',
  'approvedBy',
  'accepted',
  'cursor',
  'released',
  'skipped',
  'withdrawn',
] as const;
const INSTANTS = ['sendAt', 'testedAt', 'startedAt', 'endedAt', 'pacedUntil'] as const;
const FIELDS = [...PLAIN, ...INSTANTS];

const columnOf = (field: string): string => field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

const COLUMNS = [
  ...PLAIN.map((field) => `${columnOf(field)} AS "${field}"`),
  ...INSTANTS.map((field) => `${toMs(columnOf(field))} AS "${field}"`),
].join(', ');

// In the row's own statement, so that no page is counted both as rows and as messages.
const COUNTED = `SELECT ${COLUMNS}, (
    SELECT coalesce(json_agg(counts), '[]') FROM (
      SELECT status, nullif(carrier, '') AS carrier, channel = '' AS untried, sum(messages) AS messages
      FROM tallies WHERE campaign = campaigns.id::text AND campaign <> '' GROUP BY 1, 2, 3 HAVING sum(messages) <> 0
    ) AS counts
  ) AS counts FROM campaigns`;

const WRITE = `INSERT INTO campaigns (${FIELDS.map(columnOf).join(', ')})
  VALUES (${FIELDS.map((_, index) => (index < PLAIN.length ? `$${index + 1}` : fromMs(`$${index + 1}`))).join(', ')})
  ON CONFLICT (id) DO UPDATE SET ${FIELDS.slice(1)
    .map(columnOf)
    .map((column) => `${column} = excluded.${column}`)
    .join(', ')}`;

export async function readCampaign(db: Queryable, id: string): Promise<CountedCampaign | undefined> {
  return (await db.query<CountedCampaign>(`${COUNTED} WHERE id = $1`, [id]))[0];
}

/** Newest first. */
export function readCampaigns(
  db: Queryable,
  { status, client, before, limit }: { status?: CampaignStatus; client?: string; before?: string; limit: number },
): Promise<CountedCampaign[]> {
  return db.query(
    `${COUNTED} WHERE (status = $1 OR $1 IS NULL) AND (id < $2 OR $2 IS NULL) AND (client = $4 OR $4 IS NULL)
    ORDER BY id DESC LIMIT $3`,
    [status, before, limit, client],
  );
}

/** Those that have not ended; or the one with an id, whatever its status. */
export function readOpenCampaigns(db: Queryable, id: string | undefined): Promise<Campaign[]> {
  return id
    ? db.query(`SELECT ${COLUMNS} FROM campaigns WHERE id = $1`, [id])
    : db.query(`SELECT ${COLUMNS} FROM campaigns WHERE ended_at IS NULL AND status <> 'canceled' ORDER BY id DESC`, []);
}

export async function lockCampaign(tx: Transaction, id: string): Promise<Campaign | undefined> {
  return (await tx.query<Campaign>(`SELECT ${COLUMNS} FROM campaigns WHERE id = $1 FOR UPDATE`, [id]))[0];
}

/** Another follow-up of the same campaign, in the same words, that has sent something or may yet. */
export async function findTwinFollowUp(tx: Transaction, { follows, text }: Campaign): Promise<string | undefined> {
  if (!follows) return undefined;
  // Or two could start at once.
  tx.send('SELECT FROM campaigns WHERE id = $1 FOR UPDATE', [follows]);
  const [twin] = await tx.query<{ id: string }>(
    `SELECT id FROM campaigns
    WHERE follows = $1 AND text = $2 AND status <> 'draft' AND (status <> 'canceled' OR released > 0) LIMIT 1`,
    [follows, text],
  );
  return twin?.id;
}

export function writeCampaign(tx: Transaction, campaign: Campaign): void {
  tx.send(
    WRITE,
    FIELDS.map((field) => campaign[field]),
  );
}

export function deleteCampaign(tx: Transaction, id: string): void {
  tx.send('DELETE FROM campaigns WHERE id = $1', [id]);
}

/** Canceled campaigns that may still have messages to mark. */
export async function readUnswept(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `SELECT id FROM campaigns WHERE ended_at IS NULL AND status = 'canceled'`,
    [],
  );
  return rows.map(({ id }) => id);
}

export async function readOpenMessageIds(db: Queryable, campaign: string, limit: number): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `SELECT id FROM messages WHERE campaign = $1 AND status IN ('scheduled', 'queued', 'sent') LIMIT $2`,
    [campaign, limit],
  );
  return rows.map(({ id }) => id);
}

/** Asks the worker to start the campaign's workflow, or to wake it. */
export function noteCampaign(tx: Transaction, id: string): void {
  tx.send(
    `INSERT INTO campaign_notes AS note (campaign) VALUES ($1) ON CONFLICT (campaign) DO UPDATE SET changes = note.changes + 1`,
    [id],
  );
  notify(tx, 'campaigns');
}

export interface CampaignNote extends Pick<Campaign, 'id' | 'status' | 'category'> {
  changes: number;
  /** Its row or the settings have changed since its workflow was last told. */
  hasNews: boolean;
}

/** Those with news first, and then those whose workflow was last seen running `checkMs` ago. */
export function readCampaignNotes(
  db: Queryable,
  settingsVersion: number,
  checkMs: number,
  limit: number,
): Promise<CampaignNote[]> {
  return db.query(
    `SELECT id, status, category, changes, "hasNews" FROM campaign_notes,
      LATERAL (SELECT id, status, category FROM campaigns WHERE id = campaign OFFSET 0) AS noted,
      LATERAL (SELECT changes > told_changes OR (told_settings < $1 AND status <> 'paused') AS "hasNews") AS news
    WHERE "hasNews" OR told_at < now() - $2::int * interval '1 ms'
    ORDER BY changes > told_changes DESC, told_at LIMIT $3`,
    [settingsVersion, checkMs, limit],
  );
}

export async function markTold(db: Queryable, { id, changes }: CampaignNote, settingsVersion: number): Promise<void> {
  await db.query(
    'UPDATE campaign_notes SET told_changes = $2, told_settings = $3, told_at = now() WHERE campaign = $1',
    [id, changes, settingsVersion],
  );
}

export async function removeCampaignNote(db: Queryable, id: string): Promise<void> {
  await db.query('DELETE FROM campaign_notes WHERE campaign = $1', [id]);
}
