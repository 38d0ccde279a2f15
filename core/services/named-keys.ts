// Keys: an administrator's, one to a name so that the audit log tells people apart, and those of clients.
import { isReserved, RESERVED_ERROR } from '../domain/client';
import { isId, newId } from '../domain/message-id';
import { Refusal } from '../domain/refusal';
import { hashKey, newKey } from '../runtime/secrets';
import { claimName } from '../store/actors';
import { deleteKey } from '../store/api-keys';
import { audit } from '../store/audit';
import { deleteClientKey, insertClientKey, type ClientKey } from '../store/clients';
import { replaceKey } from '../store/settings';
import { deleteLinksMadeBy } from '../store/users';
import { changeSettings, noSuchSetting } from './change-settings';
import type { Core } from './core';

const MAX_CLIENT_KEYS = 20;
const HINT_LENGTH = 4;

function refuseReserved(name: string): void {
  if (isReserved(name)) throw Refusal.of('name', RESERVED_ERROR);
}

/** Returns the new key, of which only the hash is kept. The name's old key stops working. */
export async function issueKey(core: Core, actor: string, name: string): Promise<string> {
  refuseReserved(name);
  const key = newKey();
  await changeSettings(core, async (tx) => {
    await claimName(tx, name, 'key', actor);
    replaceKey(tx, name, hashKey(key));
    audit(tx, { actor, action: 'keys.put', subject: name });
  });
  return key;
}

export async function revokeKey(core: Core, actor: string, name: string): Promise<void> {
  refuseReserved(name);
  await changeSettings(core, async (tx) => {
    if (!(await deleteKey(tx, name))) throw new Refusal('not_found', `There is no key named "${name}"`);
    deleteLinksMadeBy(tx, name);
    audit(tx, { actor, action: 'keys.delete', subject: name });
  });
}

/** The client's other keys go on working, so that it can change over without a gap. */
export function issueClientKey(core: Core, actor: string, client: string): Promise<ClientKey & { key: string }> {
  const [id, key] = [newId(), newKey()];
  return changeSettings(core, async (tx, { settings, clientKeys }) => {
    if (!settings.clients.has(client)) throw noSuchSetting('clients', client);
    if ([...clientKeys.values()].filter((owner) => owner === client).length >= MAX_CLIENT_KEYS) {
      throw new Refusal('wrong_state', `A client can have ${MAX_CLIENT_KEYS} keys: revoke one first`);
    }
    audit(tx, { actor, action: 'clients.keys.create', subject: client, after: { id } });
    return { ...(await insertClientKey(tx, { id, client, hash: hashKey(key), hint: key.slice(-HINT_LENGTH) })), key };
  });
}

export async function revokeClientKey(core: Core, actor: string, client: string, id: string): Promise<void> {
  await changeSettings(core, async (tx) => {
    if (!isId(id) || !(await deleteClientKey(tx, client, id))) {
      throw new Refusal('not_found', 'This client has no key with this id');
    }
    audit(tx, { actor, action: 'clients.keys.delete', subject: client, before: { id } });
  });
}
