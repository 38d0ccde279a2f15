import type { Period } from '../domain/message-filter';
import { Conditions } from './conditions';
import type { Database, Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

export interface AuditEntry {
  /** A client's name, or `temporal` for a signal sent straight to a workflow. */
  actor: string;
  action: string;
  subject: string;
  before?: unknown;
  after?: unknown;
}

const toJson = (value: unknown): string | null => (value === undefined ? null : JSON.stringify(value));

/** In the action's own transaction, so that neither exists without the other. */
export function audit(tx: Transaction, { actor, action, subject, before, after }: AuditEntry): void {
  tx.send('INSERT INTO audit_log (actor, action, subject, before, after) VALUES ($1, $2, $3, $4, $5)', [
    actor,
    action,
    subject,
    toJson(before),
    toJson(after),
  ]);
}

/** For what has no transaction of its own, such as a read. */
export const auditAlone = (db: Database, entry: AuditEntry): Promise<void> =>
  db.transaction((tx) => Promise.resolve(audit(tx, entry)));

export interface AuditFilter extends Period {
  actor?: string;
  /** A whole action, or its first words: `channels` finds `channels.put` and `channels.delete`. */
  action?: string;
  subject?: string;
  /** Only entries older than the one with this id. */
  cursor?: string;
}

export type LoggedEntry = AuditEntry & { id: string; at: number };

/** Newest first. */
export function readAudit(db: Queryable, filter: AuditFilter, limit: number): Promise<LoggedEntry[]> {
  const where = new Conditions()
    .given(filter.actor, (actor) => `actor = ${actor}`)
    .given(filter.action, (action) => `split_part(action, '.', 1) = split_part(${action}, '.', 1)`)
    .given(filter.action, (action) => `starts_with(action || '.', ${action} || '.')`)
    .given(filter.subject, (subject) => `subject = ${subject}`)
    .given(filter.from, (from) => `at >= ${fromMs(from)}`)
    .given(filter.until, (until) => `at < ${fromMs(until)}`)
    .given(filter.cursor, (id) => `id < ${id}`);
  return db.query<LoggedEntry>(
    `SELECT id, ${toMs("date_trunc('milliseconds', at)")} AS at, actor, action, subject, before, after
    FROM audit_log WHERE ${where.sql} ORDER BY id DESC LIMIT ${where.value(limit)}`,
    where.values,
  );
}
