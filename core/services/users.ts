// What administrators do to users. Nobody but its user ever chooses a password: the others hand out links.
import { isReserved, RESERVED_ERROR } from '../domain/client';
import { Refusal } from '../domain/refusal';
import { LINK_LIFE_MS, type Role } from '../domain/user';
import { hashKey, newToken } from '../runtime/secrets';
import { claimName } from '../store/actors';
import { audit } from '../store/audit';
import type { Queryable, Transaction } from '../store/database';
import { deleteSessions } from '../store/sessions';
import {
  deleteLinksMadeBy,
  deleteUser,
  hasAdministrator,
  insertLink,
  lockUsers,
  readUser,
  writePassword,
  writeUser,
  type User,
} from '../store/users';
import type { Core } from './core';

export interface Link {
  /** From the console's root. The token is in the fragment, which reaches no proxy's log. */
  path: string;
  expiresAt: number;
}

export function changeUsers<Result>(core: Core, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return core.db.transaction((tx) => {
    lockUsers(tx);
    return work(tx);
  });
}

export async function findUser(db: Queryable, name: string): Promise<User> {
  const user = await readUser(db, name);
  if (!user) throw new Refusal('not_found', `There is no user named "${name}"`);
  return user;
}

async function findOther(tx: Transaction, actor: string, name: string): Promise<User> {
  const user = await findUser(tx, name);
  if (user.name === actor) throw new Refusal('wrong_state', 'Only another administrator can do this to your own user');
  return user;
}

export async function addUser(tx: Transaction, actor: string, name: string, role: Role): Promise<void> {
  if (isReserved(name)) throw Refusal.of('name', RESERVED_ERROR);
  if (await readUser(tx, name)) throw Refusal.of('name', 'is taken by another user', 'name_taken');
  await claimName(tx, name, 'user');
  writeUser(tx, name, role);
  audit(tx, { actor, action: 'users.create', subject: name, after: { role } });
}

function addLink(tx: Transaction, actor: string, name: string | null): Link {
  const token = newToken();
  const expiresAt = Date.now() + LINK_LIFE_MS[name === null ? 'first' : 'user'];
  insertLink(tx, hashKey(token), name, actor, expiresAt);
  return { path: `/#link=${token}`, expiresAt };
}

/** Undefined once there is an administrator. */
export function makeFirstLink(core: Core): Promise<Link | undefined> {
  return changeUsers(core, async (tx) => ((await hasAdministrator(tx)) ? undefined : addLink(tx, 'system', null)));
}

export function inviteUser(core: Core, actor: string, name: string, role: Role): Promise<Link> {
  return changeUsers(core, async (tx) => {
    await addUser(tx, actor, name, role);
    return addLink(tx, actor, name);
  });
}

/** The old password stops working at once, and so do the links that were made with it: it may be in the wrong hands. */
export function resetPassword(core: Core, actor: string, written: string): Promise<Link> {
  return changeUsers(core, async (tx) => {
    const { name } = await findOther(tx, actor, written);
    writePassword(tx, name, null);
    deleteSessions(tx, name);
    deleteLinksMadeBy(tx, name);
    audit(tx, { actor, action: 'users.reset', subject: name });
    return addLink(tx, actor, name);
  });
}

export function setRole(core: Core, actor: string, written: string, role: Role): Promise<void> {
  return changeUsers(core, async (tx) => {
    const { name, role: old } = await findOther(tx, actor, written);
    if (role === old) return;
    writeUser(tx, name, role);
    deleteSessions(tx, name);
    deleteLinksMadeBy(tx, name);
    audit(tx, { actor, action: 'users.put', subject: name, before: { role: old }, after: { role } });
  });
}

export function removeUser(core: Core, actor: string, written: string): Promise<void> {
  return changeUsers(core, async (tx) => {
    const { name, role } = await findOther(tx, actor, written);
    deleteLinksMadeBy(tx, name);
    deleteUser(tx, name);
    audit(tx, { actor, action: 'users.delete', subject: name, before: { role } });
  });
}
