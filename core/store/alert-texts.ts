import type { Matter } from './alerts';
import type { Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

/** The last thing that the duty numbers were told, or are about to be, of one matter. */
export interface AlertText extends Matter {
  alert: string;
  event: 'opened' | 'cleared';
  /** When they were last told of an opening. */
  alarmedAt: number;
  text: string;
  numbers: string[];
  /** Intake has it. */
  accepted: boolean;
}

export function readAlertTexts(db: Queryable): Promise<AlertText[]> {
  return db.query<AlertText>(
    `SELECT kind, subject, alert, event, ${toMs('alarmed_at')} AS "alarmedAt", text, numbers, accepted FROM alert_texts`,
    [],
  );
}

export function putAlertText(
  tx: Transaction,
  { kind, subject, alert, event, alarmedAt, text, numbers }: AlertText,
): void {
  tx.send(
    `INSERT INTO alert_texts (kind, subject, alert, event, alarmed_at, text, numbers, accepted)
    VALUES ($1, $2, $3, $4, ${fromMs('$5')}, $6, $7::text[], false)
    ON CONFLICT (kind, subject) DO UPDATE SET alert = $3, event = $4, alarmed_at = excluded.alarmed_at, text = $6,
      numbers = excluded.numbers, accepted = false`,
    [kind, subject, alert, event, alarmedAt, text, numbers],
  );
}

export async function markAlertTextAccepted(db: Queryable, { alert, event }: AlertText): Promise<void> {
  await db.query('UPDATE alert_texts SET accepted = true WHERE alert = $1 AND event = $2', [alert, event]);
}
