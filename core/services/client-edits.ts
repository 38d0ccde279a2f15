// What follows from a change to a client or a webhook, in the same transaction.
import type { Client } from '../domain/client';
import { Refusal } from '../domain/refusal';
import type { Edit } from '../domain/setting-edits';
import { newWebhookSecret, type Vault } from '../runtime/secrets';
import { forgetClient, forgiveRate } from '../store/clients';
import type { Transaction } from '../store/database';
import type { StoredSettings } from '../store/settings';
import { deleteWebhookState, putWebhookState } from '../store/webhooks';

function followClient(tx: Transaction, stored: StoredSettings, { name, before, after }: Edit): void {
  if (!after) return forgetClient(tx, name);
  // Messages belong to a name, so the two would share them.
  if ([...stored.clients.values()].includes(name)) {
    throw Refusal.of('name', `"${name}" belongs to an administrator's key`, 'name_taken');
  }
  if ((before as Client | undefined)?.ratePerSecond !== (after as Client).ratePerSecond) forgiveRate(tx, name);
}

export function followClientEdit(tx: Transaction, vault: Vault, stored: StoredSettings, edit: Edit): void {
  if (edit.kind === 'clients') followClient(tx, stored, edit);
  if (edit.kind !== 'webhooks') return;
  if (edit.after) putWebhookState(tx, edit.name, vault.seal(newWebhookSecret()));
  else deleteWebhookState(tx, edit.name);
}
