import { foldName } from '../domain/names';
import type { Role } from '../domain/user';
import type { Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

export interface User {
  name: string;
  role: Role;
  passwordHash: string | null;
  createdAt: number;
  signedInAt: number | null;
  linkExpiresAt: number | null;
}

const USERS = `SELECT name, role, password_hash AS "passwordHash", ${toMs('created_at')} AS "createdAt",
    ${toMs('signed_in_at')} AS "signedInAt",
    (SELECT ${toMs('expires_at')} FROM user_links WHERE name = users.name AND expires_at > now()) AS "linkExpiresAt"
  FROM users`;

export const readUsers = (db: Queryable): Promise<User[]> => db.query<User>(`${USERS} ORDER BY name`, []);

/** In whatever case the name is written. */
export async function readUser(db: Queryable, name: string): Promise<User | undefined> {
  return (
    await db.query<User>(`${USERS} WHERE name = (SELECT name FROM actors WHERE folded = $1)`, [foldName(name)])
  )[0];
}

export async function hasAdministrator(db: Queryable): Promise<boolean> {
  return (await db.query("SELECT FROM users WHERE role = 'admin' LIMIT 1", [])).length > 0;
}

/** Changes to users and sign-ins take turns, so that no session starts on a password that has just been replaced. */
export function lockUsers(tx: Transaction): void {
  tx.send('LOCK users IN SHARE ROW EXCLUSIVE MODE');
}

export function writeUser(tx: Transaction, name: string, role: Role): void {
  tx.send('INSERT INTO users (name, role) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET role = $2', [name, role]);
  if (role === 'admin') tx.send('DELETE FROM user_links WHERE name IS NULL');
}

export function deleteUser(tx: Transaction, name: string): void {
  tx.send('DELETE FROM users WHERE name = $1', [name]);
}

/** Ends the user's link, and forgets the browsers that knew the old password. */
export function writePassword(tx: Transaction, name: string, hash: string | null): void {
  tx.send('UPDATE users SET password_hash = $2 WHERE name = $1', [name, hash]);
  tx.send('DELETE FROM user_links WHERE name = $1', [name]);
  tx.send('DELETE FROM user_browsers WHERE name = $1', [name]);
}

export function insertLink(tx: Transaction, hash: string, name: string | null, maker: string, expiresAt: number): void {
  tx.send('DELETE FROM user_links WHERE expires_at < now()');
  tx.send(`INSERT INTO user_links (hash, name, expires_at) VALUES ($1, $2, ${fromMs('$3')})`, [hash, name, expiresAt]);
  tx.send('UPDATE users SET linked_by = $2, linked_at = now() WHERE name = $1', [name, maker]);
}

/** The name is null in a link for the first administrator. */
export async function readLink(db: Queryable, hash: string): Promise<{ name: string | null } | undefined> {
  const sql = 'SELECT name FROM user_links WHERE hash = $1 AND expires_at > now()';
  return (await db.query<{ name: string | null }>(sql, [hash]))[0];
}

export function deleteLinksMadeBy(tx: Transaction, maker: string): void {
  tx.send('DELETE FROM user_links WHERE name IN (SELECT name FROM users WHERE linked_by = $1)', [maker]);
}
