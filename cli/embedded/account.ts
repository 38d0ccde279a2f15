import { spawnSync } from 'node:child_process';
import { CliError } from '../exit';

export interface Account {
  uid: number;
  gid: number;
}

export const isRoot = (): boolean => process.getuid?.() === 0;

function lookUp(name: string): Account | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) => parseInt(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout));
  // Node takes ids as signed numbers, and `nobody` is -2 on macOS.
  return uid && gid ? { uid: uid | 0, gid: gid | 0 } : undefined;
}

/** Who runs PostgreSQL, which refuses to run as root. Undefined means ourselves. */
export function postgresAccount(): Account | undefined {
  if (!isRoot()) return undefined;
  const account = lookUp('postgres') ?? lookUp('nobody');
  if (!account) throw new CliError('PostgreSQL cannot run as root, and there is no user "postgres" or "nobody".');
  return account;
}

export function canEnter(dir: string, account: Account | undefined): boolean {
  return !account || spawnSync('/bin/sh', ['-c', 'cd "$0"', dir], { ...account, cwd: '/' }).status === 0;
}
