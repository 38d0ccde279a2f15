// Keys with every right, each under its own name, so that the audit log tells people apart.
import { Refusal } from '../domain/refusal';
import { hashKey, newKey } from '../runtime/secrets';
import { deleteKey } from '../store/api-keys';
import { audit } from '../store/audit';
import type { Transaction } from '../store/database';
import { beginSettingsChange, replaceKey } from '../store/settings';
import { ADMIN } from './change-settings';
import type { Core } from './core';

/** The platform itself acts under these names. */
const RESERVED = [ADMIN, 'system', 'temporal'];

async function changeKey(core: Core, name: string, work: (tx: Transaction) => Promise<void> | void): Promise<void> {
  if (RESERVED.includes(name.normalize('NFKC').toLowerCase())) {
    throw Refusal.of('name', `must not be one of: ${RESERVED.join(', ')}`);
  }
  await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    await work(tx);
  });
  await core.cache.refresh();
}

/** Returns the new key, of which only the hash is kept. The name's old key stops working. */
export async function issueKey(core: Core, actor: string, name: string): Promise<string> {
  const key = newKey();
  await changeKey(core, name, (tx) => {
    replaceKey(tx, name, hashKey(key));
    audit(tx, { actor, action: 'keys.put', subject: name });
  });
  return key;
}

export function revokeKey(core: Core, actor: string, name: string): Promise<void> {
  return changeKey(core, name, async (tx) => {
    if (!(await deleteKey(tx, name))) throw new Refusal('not_found', `There is no key named "${name}"`);
    audit(tx, { actor, action: 'keys.delete', subject: name });
  });
}
