// The ways to a session. Each returns the session's token, of which only the hash is kept.
import { OverLimit } from '../domain/client';
import { MINUTE_MS } from '../domain/duration';
import { foldName } from '../domain/names';
import { Refusal } from '../domain/refusal';
import { attemptLimits } from '../domain/user';
import { hashPassword, isPassword } from '../runtime/passwords';
import { hashKey, newToken } from '../runtime/secrets';
import { audit, auditAlone } from '../store/audit';
import type { Queryable, Transaction } from '../store/database';
import {
  deleteSession,
  deleteSessions,
  insertSession,
  knowsBrowser,
  refundAttempt,
  spendAttempt,
} from '../store/sessions';
import { readLink, readUser, writePassword, type User } from '../store/users';
import type { Core } from './core';
import { addUser, changeUsers } from './users';

export interface Visitor {
  address: string;
  /** A random token that the browser keeps from one session to the next. */
  browser: string;
}

const DEMO_USER = 'demo';

function startSession(tx: Transaction, name: string, { address, browser }: Visitor, by: string): string {
  const token = newToken();
  insertSession(tx, hashKey(token), name, hashKey(browser));
  audit(tx, { actor: name, action: 'sessions.start', subject: name, after: { address, by } });
  return token;
}

/** The user, if the password is right. Only wrong ones use up attempts. */
async function tryPassword({ db }: Core, name: string, password: string, visitor: Visitor): Promise<User | undefined> {
  const user = await readUser(db, name);
  const browser = hashKey(visitor.browser);
  const isKnown = user && (await knowsBrowser(db, user.name, browser));
  // What was typed as a name may be a password, so it is stored nowhere.
  const limits = attemptLimits(hashKey(foldName(name)), visitor.address, isKnown ? browser : undefined);
  for (const limit of limits) {
    const waitMs = await spendAttempt(db, limit);
    if (waitMs === undefined) continue;
    const detail = `Too many wrong passwords. Try again in ${Math.ceil(waitMs / MINUTE_MS)} min`;
    throw new OverLimit('too_many_attempts', detail, waitMs);
  }
  if (await isPassword(password, user?.passwordHash)) {
    for (const limit of limits) await refundAttempt(db, limit);
    return user;
  }
  const subject = user?.name ?? '(unknown)';
  await auditAlone(db, { actor: 'system', action: 'sessions.refuse', subject, after: { address: visitor.address } });
  return undefined;
}

/** Judges the password, and does `work` unless it has been replaced meanwhile. */
async function withPassword(
  core: Core,
  user: User | undefined,
  refusal: Refusal,
  work: (tx: Transaction, name: string) => string,
): Promise<string> {
  if (!user) throw refusal;
  return changeUsers(core, async (tx) => {
    if ((await readUser(tx, user.name))?.passwordHash !== user.passwordHash) throw refusal;
    return work(tx, user.name);
  });
}

export async function signIn(core: Core, name: string, password: string, visitor: Visitor): Promise<string> {
  const user = await tryPassword(core, name, password, visitor);
  const refusal = new Refusal('wrong_password', 'The name or the password is wrong');
  return withPassword(core, user, refusal, (tx, own) => startSession(tx, own, visitor, 'password'));
}

function replacePassword(tx: Transaction, name: string, hash: string): void {
  writePassword(tx, name, hash);
  deleteSessions(tx, name);
  audit(tx, { actor: name, action: 'users.password', subject: name });
}

/** Ends all of the user's sessions, and starts a new one. */
export async function changePassword(
  core: Core,
  name: string,
  { current, password }: { current: string; password: string },
  visitor: Visitor,
): Promise<string> {
  const user = await tryPassword(core, name, current, visitor);
  const hash = user ? await hashPassword(password) : '';
  return withPassword(core, user, Refusal.of('current', 'is not your password'), (tx) => {
    replacePassword(tx, name, hash);
    return startSession(tx, name, visitor, 'password');
  });
}

export async function findLink(db: Queryable, token: string): Promise<{ name: string | null }> {
  const link = await readLink(db, hashKey(token));
  if (!link) throw new Refusal('link_expired', 'This link has been used, or has expired. Ask for a new one');
  return link;
}

/** `name` counts only in the first administrator's link, which has none of its own. */
export async function redeemLink(
  core: Core,
  given: { token: string; name?: string; password: string },
  visitor: Visitor,
): Promise<string> {
  // Before the slow hash, which a stranger must not be able to ask for.
  await findLink(core.db, given.token);
  const hash = await hashPassword(given.password);
  return changeUsers(core, async (tx) => {
    const link = await findLink(tx, given.token);
    const name = link.name ?? given.name;
    if (name === undefined) throw Refusal.of('name', 'is required');
    if (link.name === null) await addUser(tx, 'system', name, 'admin');
    replacePassword(tx, name, hash);
    return startSession(tx, name, visitor, 'link');
  });
}

export function enterDemo(core: Core, visitor: Visitor): Promise<string> {
  return changeUsers(core, async (tx) => {
    if (!(await readUser(tx, DEMO_USER))) await addUser(tx, 'system', DEMO_USER, 'admin');
    return startSession(tx, DEMO_USER, visitor, 'demo');
  });
}

export async function signOut(core: Core, token: string): Promise<void> {
  await core.db.transaction(async (tx) => {
    const name = await deleteSession(tx, hashKey(token));
    if (name) audit(tx, { actor: name, action: 'sessions.end', subject: name });
  });
}
