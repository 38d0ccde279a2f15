// What follows from a change to a client or a webhook, in the same transaction.
import type { Client } from '../domain/client';
import type { Edit } from '../domain/setting-edits';
import { newWebhookSecret, type Vault } from '../runtime/secrets';
import { claimName } from '../store/actors';
import { forgetClient, forgiveRate } from '../store/clients';
import type { Transaction } from '../store/database';
import { deleteWebhookState, putWebhookState } from '../store/webhooks';

async function followClient(tx: Transaction, { name, before, after }: Edit): Promise<void> {
  if (!after) return forgetClient(tx, name);
  if (!before) await claimName(tx, name, 'client');
  if ((before as Client | undefined)?.ratePerSecond !== (after as Client).ratePerSecond) forgiveRate(tx, name);
}

export async function followClientEdit(tx: Transaction, vault: Vault, edit: Edit): Promise<void> {
  if (edit.kind === 'clients') await followClient(tx, edit);
  if (edit.kind !== 'webhooks') return;
  if (edit.after) putWebhookState(tx, edit.name, vault.seal(newWebhookSecret()));
  else deleteWebhookState(tx, edit.name);
}
