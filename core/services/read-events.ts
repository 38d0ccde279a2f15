import { DAY_MS } from '../domain/duration';
import type { PublicEvent, StatusData, StatusRecord } from '../domain/event';
import { Refusal } from '../domain/refusal';
import type { Zone } from '../domain/zone';
import { readSenderKeys, scanLog, type EventFilter, type LogEnds } from '../store/event-log';
import type { Core } from './core';

const KEPT_DAYS = 7;
export const EVENTS_KEPT_MS = KEPT_DAYS * DAY_MS;

export interface EventPage extends LogEnds {
  events: PublicEvent[];
  /** Where the next page starts. */
  cursor: number;
}

export const positionOf = ({ id }: PublicEvent): number => Number(id);

function statusData(zone: Zone, record: StatusRecord, client: string, sequence: number): StatusData {
  const [id, status, reason, carrierCode, deliveredAt, category, campaign] = record;
  return {
    id,
    status,
    reference: null,
    account: undefined,
    sequence,
    reason: reason ?? undefined,
    carrierCode: carrierCode ?? undefined,
    deliveredAt: zone.formatIfSet(deliveredAt),
    client,
    category,
    campaign: campaign ?? undefined,
  };
}

/** Up to `limit` events after a position. If the log has forgotten some of them, it starts where the log does. */
export async function readEvents(core: Core, filter: EventFilter, after: number, limit: number): Promise<EventPage> {
  const { rows, scannedTo, forgotten, head } = await scanLog(core.db, filter, after, limit);
  const events: PublicEvent[] = [];
  const statuses: StatusData[] = [];
  let cursor = scannedTo;
  for (const { last, count, type, client, records, ...row } of rows) {
    const at = core.zone.format(row.at);
    for (const [index, record] of (JSON.parse(records) as unknown[]).entries()) {
      const position = last - count + 1 + index;
      if (position <= after) continue;
      if (events.length === limit) {
        cursor = position - 1;
        break;
      }
      const data = type === 'message.status' ? statusData(core.zone, record as StatusRecord, client, position) : record;
      if (type === 'message.status') statuses.push(data as StatusData);
      events.push({ id: String(position), type, at, data } as PublicEvent);
    }
  }
  const keys = await readSenderKeys(
    core.db,
    statuses.map(({ id }) => id),
  );
  statuses.forEach((data, index) => {
    data.reference = keys[index]?.reference ?? null;
    data.account = keys[index]?.account ?? undefined;
  });
  return { events, cursor, forgotten, head };
}

/** Refuses a position from which reading would silently miss events. */
export function requireInLog(field: string, position: number, { forgotten, head }: LogEnds): void {
  if (position > head) throw Refusal.of(field, `is past the newest event, ${head}`);
  if (position < forgotten) {
    const message = `is too old: events are kept for ${KEPT_DAYS} days, and the oldest cursor is now ${forgotten}`;
    throw Refusal.of(field, message, 'cursor_expired');
  }
}
