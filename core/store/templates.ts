import type { StoredTemplate } from '../domain/template';
import type { Transaction } from './database';

/** Of a version that exists, only the description and the state can change. */
export function writeTemplate(tx: Transaction, template: StoredTemplate): void {
  const { name, version, text, signature, description, state } = template;
  tx.send(
    `INSERT INTO templates (name, version, text, signature, description, state) VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (name, version) DO UPDATE SET description = $5, state = $6`,
    [name, version, text, signature, description, state],
  );
}

export function readTemplate(tx: Transaction, name: string): Promise<StoredTemplate[]> {
  return tx.query('SELECT * FROM templates WHERE name = $1 ORDER BY version', [name]);
}
