import { audit } from '../store/audit';
import { noteCarrierChange } from '../store/carrier-changes';
import { liftBars, lockNumber, writeNumber, type NumberSettings } from '../store/number-records';
import type { Core } from './core';

/** A block is often a customer's own wish, so like a channel's pause it outlasts a change that does not mention it. */
export function putNumber(core: Core, actor: string, number: string, given: Partial<NumberSettings>): Promise<void> {
  return core.db.transaction(async (tx) => {
    const before = await lockNumber(tx, number);
    const after = {
      carrier: given.carrier ?? null,
      blocked: given.blocked ?? before.blocked,
      note: given.note ?? null,
    };
    writeNumber(tx, number, after);
    if (after.carrier !== before.carrier) noteCarrierChange(tx, number);
    audit(tx, { actor, action: 'numbers.put', subject: number, before, after });
  });
}

/** Changes nothing for a number that is not barred. */
export function liftBar(core: Core, actor: string, number: string): Promise<void> {
  return core.db.transaction(async (tx) => {
    for (const subject of await liftBars(tx, [number])) audit(tx, { actor, action: 'numbers.lift', subject });
  });
}
