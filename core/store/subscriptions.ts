// Subscriptions and opt-outs. Each change writes its own line in the record of consents.
import { Conditions } from './conditions';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

export interface Subscription {
  number: string;
  /** Empty for none. */
  account: string;
  category: string;
}

/** How we know that the customer wanted a change. */
export interface Proof {
  via: 'api' | 'file' | 'keyword';
  actor: string;
  evidence?: string | null;
  /** When the customer's text came, which is long before its commit if the database was away. */
  heardAt?: number;
}

const RECORDED = 'number, account, category, action, via, actor, evidence';
const RECORD = `INSERT INTO consents (${RECORDED})`;
const proofValues = ({ via, actor, evidence }: Proof): unknown[] => [via, actor, evidence ?? null];

/** SQL for whether a number has opted out of a category. */
const isStopped = (number: string, category: string): string =>
  `coalesce((SELECT stopped FROM opt_outs WHERE number = ${number} AND category IN ('', ${category})
    ORDER BY category DESC LIMIT 1), false)`;

/** Returns how many were new. No two may be the same. A customer's own text subscribes, and never binds. */
export async function subscribe(tx: Transaction, subscriptions: Subscription[], proof: Proof): Promise<number> {
  const added = await tx.query(
    `WITH added AS (
      INSERT INTO subscriptions AS known (number, account, category, binds)
      SELECT *, account <> '' AND $4::text <> 'keyword'
      FROM unnest($1::text[], $2::text[], $3::text[]) AS t (number, account, category)
      ON CONFLICT (number, account, category) DO UPDATE SET binds = true WHERE excluded.binds AND NOT known.binds
      RETURNING number, account, category
    )
    ${RECORD} SELECT *, 'subscribe', $4, $5, $6 FROM added RETURNING 1`,
    [...columns(subscriptions, 'number', 'account', 'category'), ...proofValues(proof)],
  );
  return added.length;
}

/** False if there was none. With a number's last binding to an account go the subscriptions that rested on it. */
export async function unsubscribe(tx: Transaction, one: Subscription, proof: Proof): Promise<boolean> {
  const removed = await tx.query<{ category: string }>(
    `WITH removed AS (
      DELETE FROM subscriptions WHERE number = $1 AND account = $2 AND (category = $3 OR account <> '' AND NOT EXISTS (
        SELECT FROM subscriptions WHERE number = $1 AND account = $2 AND category <> $3 AND binds
      )) RETURNING number, account, category
    )
    ${RECORD} SELECT *, 'unsubscribe', $4, $5, $6 FROM removed RETURNING category`,
    [one.number, one.account, one.category, ...proofValues(proof)],
  );
  return removed.some(({ category }) => category === one.category);
}

/** Opts a number out of one category, or back in. Without a category, of all. */
export function setStopped(tx: Transaction, number: string, stopped: boolean, proof: Proof, category = ''): void {
  if (!category) tx.send('DELETE FROM opt_outs WHERE number = $1', [number]);
  if (category || stopped) {
    tx.send(
      `INSERT INTO opt_outs (number, category, stopped) VALUES ($1, $2, $3)
      ON CONFLICT (number, category) DO UPDATE SET stopped = $3`,
      [number, category, stopped],
    );
  }
  const action = stopped ? 'stop' : 'start';
  tx.send(
    `INSERT INTO consents (${RECORDED}, at) VALUES ($1, '', $2, $3, $4, $5, $6, coalesce(${fromMs('$7')}, now()))`,
    [number, category, action, ...proofValues(proof), proof.heardAt ?? null],
  );
}

export async function readBoundAccounts(db: Queryable, number: string): Promise<string[]> {
  const sql = 'SELECT DISTINCT account FROM subscriptions WHERE number = $1 AND binds ORDER BY account';
  return (await db.query<{ account: string }>(sql, [number])).map(({ account }) => account);
}

/** The categories that a number has a choice of its own about. The empty one stands for all others. */
export function readOptOuts(db: Queryable, number: string): Promise<{ category: string; stopped: boolean }[]> {
  return db.query('SELECT category, stopped FROM opt_outs WHERE number = $1 ORDER BY category', [number]);
}

export interface Sending {
  id: string;
  to: string;
  category: string;
  needsSubscription: boolean;
}

/** The messages among these that their recipients have not agreed to, by id, with the reason. */
export async function readUnwanted(
  db: Queryable,
  sendings: Sending[],
): Promise<Map<string, 'opted_out' | 'not_subscribed'>> {
  if (sendings.length === 0) return new Map();
  const rows = await db.query<{ id: string; reason: 'opted_out' | 'not_subscribed' }>(
    `SELECT * FROM (
      SELECT id, CASE WHEN ${isStopped('t.number', 't.category')} THEN 'opted_out' WHEN needs AND NOT EXISTS (
        SELECT FROM subscriptions WHERE number = t.number AND category = t.category
          AND account IN ('', coalesce((SELECT account FROM message_contents WHERE id = t.id), account))
      ) THEN 'not_subscribed' END AS reason
      FROM unnest($1::uuid[], $2::text[], $3::text[], $4::bool[]) AS t (id, number, category, needs) OFFSET 0
    ) AS judged WHERE reason IS NOT NULL`,
    columns(sendings, 'id', 'to', 'category', 'needsSubscription'),
  );
  return new Map(rows.map(({ id, reason }) => [id, reason]));
}

export interface OptedOut {
  number: string;
  rows: { category: string; stopped: boolean }[];
}

/** The numbers that have opted out of anything, in order. */
export function searchOptOuts(
  db: Queryable,
  filter: { number?: string; after: string },
  limit: number,
): Promise<OptedOut[]> {
  const where = new Conditions()
    .given(filter.number, (number) => `number = ${number}`)
    .given(filter.after, (number) => `number > ${number}`);
  return db.query<OptedOut>(
    `SELECT number, json_agg(json_build_object('category', category, 'stopped', stopped)) AS rows FROM opt_outs
    WHERE ${where.sql} GROUP BY number HAVING bool_or(stopped) ORDER BY number LIMIT ${where.value(limit)}`,
    where.values,
  );
}

export interface ConsentFilter {
  number?: string;
  account?: string;
  categories?: string[];
  /** Only rows older than the one with this id. */
  cursor?: string;
}

function newest(filter: ConsentFilter, limit: number): { sql: string; values: unknown[] } {
  const where = new Conditions()
    .given(filter.number, (number) => `number = ${number}`)
    .given(filter.account, (account) => `account = ${account}`)
    .given(filter.categories, (categories) => `category = ANY(${categories}::text[])`)
    .given(filter.cursor, (id) => `id < ${id}`);
  return { sql: `WHERE ${where.sql} ORDER BY id DESC LIMIT ${where.value(limit)}`, values: where.values };
}

export type StoredSubscription = Subscription & { id: string; binds: boolean; stopped: boolean; since: number };

export function searchSubscriptions(
  db: Queryable,
  filter: ConsentFilter,
  limit: number,
): Promise<StoredSubscription[]> {
  const { sql, values } = newest(filter, limit);
  return db.query<StoredSubscription>(
    `SELECT id, number, account, category, binds, ${toMs('since')} AS since,
      ${isStopped('known.number', 'known.category')} AS stopped
    FROM subscriptions AS known ${sql}`,
    values,
  );
}

export const CONSENT_ACTIONS = ['subscribe', 'unsubscribe', 'stop', 'start'] as const;
export type Consent = Subscription & Proof & { id: string; at: number; action: (typeof CONSENT_ACTIONS)[number] };

export function searchConsents(db: Queryable, filter: ConsentFilter, limit: number): Promise<Consent[]> {
  const { sql, values } = newest(filter, limit);
  return db.query<Consent>(
    `SELECT id, ${toMs('at')} AS at, number, account, category, action, via, actor, evidence FROM consents ${sql}`,
    values,
  );
}
