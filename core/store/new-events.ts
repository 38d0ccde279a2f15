// Events are appended in the transaction that makes them true. Appending locks nothing; event-log.ts gives the order.
import { statusRecordOf, type AlertData, type EventType, type Received } from '../domain/event';
import type { Message } from '../domain/message';
import type { Alert } from './alerts';
import type { Transaction } from './database';
import { fromMs } from './sql';

/** A reader takes whole rows, so this bounds what it reads beyond its page. */
const RECORDS_PER_ROW = 500;

/** With an empty `client`, only administrators see the events. */
function appendEvents(tx: Transaction, type: EventType, client: string, records: unknown[], at: number): void {
  for (let first = 0; first < records.length; first += RECORDS_PER_ROW) {
    const some = records.slice(first, first + RECORDS_PER_ROW);
    tx.send(`INSERT INTO new_events (at, type, client, count, records) VALUES (${fromMs('$1')}, $2, $3, $4, $5)`, [
      at,
      type,
      client,
      some.length,
      JSON.stringify(some),
    ]);
  }
}

/** The caller holds the messages' locks, which is what keeps each message's events in order. */
export function appendStatuses(tx: Transaction, messages: Message[], at: number): void {
  for (const client of new Set(messages.map((message) => message.client))) {
    const own = messages.filter((message) => message.client === client);
    appendEvents(tx, 'message.status', client, own.map(statusRecordOf), at);
  }
}

/** Administrators see every text from a handset; a business system sees those that name it as `client`. */
export function appendReceived(tx: Transaction, received: Received, client = ''): void {
  appendEvents(tx, 'message.received', client, [received], Date.now());
}

/** Of alerts that have just opened or cleared. */
export function appendAlerts(tx: Transaction, alerts: Alert[]): void {
  const records = alerts.map(({ id, kind, subject, detail, clearedAt }): AlertData => ({
    id,
    state: clearedAt ? 'cleared' : 'opened',
    kind,
    subject,
    detail,
  }));
  appendEvents(tx, 'alert', '', records, Date.now());
}
