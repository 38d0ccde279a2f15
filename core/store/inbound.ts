import type { Inbound } from '../domain/wire';
import type { Queryable, Transaction } from './database';
import { columns, fromMs, toMs } from './sql';

export type HeardInbound = Inbound & { channel: string; account: number; at: number };

export function addInboundParts(tx: Transaction, parts: HeardInbound[]): void {
  if (parts.length === 0) return;
  const concats = parts.map(({ concat }): Partial<NonNullable<Inbound['concat']>> => concat ?? {});
  tx.send(
    `INSERT INTO inbound_parts
      (received_at, channel, account, sender, recipient, coding, data, text, concat_reference, concat_total, concat_number)
    SELECT ${fromMs('at')}, channel, account, sender, recipient, coding, data, text, reference, total, number
    FROM unnest($1::float8[], $2::text[], $3::int[], $4::text[], $5::text[], $6::int2[], $7::bytea[], $8::text[],
      $9::int[], $10::int2[], $11::int2[])
      AS t (at, channel, account, sender, recipient, coding, data, text, reference, total, number)`,
    [
      ...columns(parts, 'at', 'channel', 'account', 'from', 'to', 'coding', 'data', 'text'),
      ...columns(concats, 'reference', 'total', 'number'),
    ],
  );
}

export interface InboundPart {
  id: string;
  at: number;
  channel: string;
  from: string;
  to: string;
  text: string;
  part: number | null;
  parts: number | null;
}

/** The newest first. */
export function readInboundParts(db: Queryable, limit: number): Promise<InboundPart[]> {
  return db.query<InboundPart>(
    `SELECT id, ${toMs('received_at')} AS at, channel, sender AS "from", recipient AS "to", text,
      concat_number AS part, concat_total AS parts
    FROM inbound_parts ORDER BY id DESC LIMIT $1`,
    [limit],
  );
}
