import type { Usage } from '../domain/client';
import type { Queryable, Transaction } from './database';
import { toMs } from './sql';

export interface ClientKey {
  id: string;
  hint: string;
  createdAt: number;
}

const KEY_COLUMNS = `id, hint, ${toMs('created_at')} AS "createdAt"`;

export function readClientKeys(db: Queryable, client: string): Promise<ClientKey[]> {
  return db.query(`SELECT ${KEY_COLUMNS} FROM client_keys WHERE client = $1 ORDER BY id`, [client]);
}

export async function insertClientKey(
  db: Queryable,
  { id, client, hash, hint }: Record<'id' | 'client' | 'hash' | 'hint', string>,
): Promise<ClientKey> {
  const [key] = await db.query<ClientKey>(
    `INSERT INTO client_keys (id, client, hash, hint) VALUES ($1, $2, $3, $4) RETURNING ${KEY_COLUMNS}`,
    [id, client, hash, hint],
  );
  return key as ClientKey;
}

/** False if the client has no such key. */
export async function deleteClientKey(db: Queryable, client: string, id: string): Promise<boolean> {
  return (await db.query('DELETE FROM client_keys WHERE client = $1 AND id = $2 RETURNING 1', [client, id])).length > 0;
}

export function forgetClient(tx: Transaction, client: string): void {
  tx.send('DELETE FROM client_keys WHERE client = $1', [client]);
  tx.send('DELETE FROM client_usage WHERE client = $1', [client]);
}

const USAGE_COLUMNS = 'day, spent, paid_at AS "paidAt"';

/** Locks in the order of names, so that two intakes cannot each wait for the other. */
export function lockUsage(tx: Transaction, clients: string[]): Promise<(Usage & { client: string })[]> {
  return tx.query(
    `INSERT INTO client_usage AS known (client) SELECT unnest($1::text[])
    ON CONFLICT (client) DO UPDATE SET spent = known.spent RETURNING client, ${USAGE_COLUMNS}`,
    [clients.toSorted()],
  );
}

export function writeUsage(tx: Transaction, client: string, { day, spent, paidAt }: Usage): void {
  tx.send('UPDATE client_usage SET day = $2, spent = $3, paid_at = $4 WHERE client = $1', [client, day, spent, paidAt]);
}

/** By client. */
export async function readSpent(db: Queryable, day: number): Promise<Map<string, number>> {
  const rows = await db.query<{ client: string; spent: number }>(
    'SELECT client, spent FROM client_usage WHERE day = $1',
    [day],
  );
  return new Map(rows.map(({ client, spent }) => [client, spent]));
}

/** What was run up under one rate says nothing under another. */
export function forgiveRate(tx: Transaction, client: string): void {
  tx.send('UPDATE client_usage SET paid_at = 0 WHERE client = $1', [client]);
}
