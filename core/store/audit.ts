import type { Transaction } from './database';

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
