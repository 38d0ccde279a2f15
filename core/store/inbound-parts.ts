import type { PartSet, Piece } from '../domain/inbound/joining';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

type Row = Omit<PartSet, 'pieces'> & { pieces: (Omit<Piece, 'data'> & { data: string })[] };

const COLUMNS = `key, ${toMs('first_at')} AS at, channel, sender AS "from", recipient AS "to", total, pieces, passed`;

const toSet = (row: Row): PartSet => ({
  ...row,
  pieces: row.pieces.map((piece) => ({ ...piece, data: Buffer.from(piece.data, 'base64') })),
});

export async function readPartSets(db: Queryable, keys: string[]): Promise<PartSet[]> {
  return (await db.query<Row>(`SELECT ${COLUMNS} FROM inbound_parts WHERE key = ANY($1::text[])`, [keys])).map(toSet);
}

/** Those that still lack a part, though the first came before this instant. */
export async function readOverdueSets(db: Queryable, before: number, limit: number): Promise<PartSet[]> {
  const rows = await db.query<Row>(
    `SELECT ${COLUMNS} FROM inbound_parts WHERE passed = false AND first_at < ${fromMs('$1')} ORDER BY first_at LIMIT $2`,
    [before, limit],
  );
  return rows.map(toSet);
}

export function writePartSets(tx: Transaction, sets: PartSet[]): void {
  if (sets.length === 0) return;
  tx.send(
    `INSERT INTO inbound_parts (key, first_at, channel, sender, recipient, total, passed, pieces)
    SELECT key, ${fromMs('at')}, channel, sender, recipient, total, passed, pieces
    FROM unnest($1::text[], $2::float8[], $3::text[], $4::text[], $5::text[], $6::int2[], $7::bool[], $8::json[])
      AS t (key, at, channel, sender, recipient, total, passed, pieces)
    ON CONFLICT (key) DO UPDATE
    SET first_at = excluded.first_at, channel = excluded.channel, recipient = excluded.recipient,
      passed = excluded.passed, pieces = excluded.pieces`,
    [
      ...columns(sets, 'key', 'at', 'channel', 'from', 'to', 'total', 'passed'),
      sets.map(({ pieces }) => JSON.stringify(pieces.map((one) => ({ ...one, data: one.data.toString('base64') })))),
    ],
  );
}

/** True if there may be more. */
export async function purgePartSets(db: Queryable, before: number, limit: number): Promise<boolean> {
  const rows = await db.query(
    `DELETE FROM inbound_parts WHERE key = ANY(ARRAY(
      SELECT key FROM inbound_parts WHERE passed = true AND first_at < ${fromMs('$1')} LIMIT $2 FOR UPDATE SKIP LOCKED
    )) RETURNING 1`,
    [before, limit],
  );
  return rows.length === limit;
}
