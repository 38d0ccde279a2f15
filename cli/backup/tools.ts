import { providePostgresTool } from '../embedded/postgres-program';
import { run } from '../embedded/programs';

/** A socket's address, postgresql://user@/database?host=/run/postgresql, lacks the host that `URL` insists on. */
const BEFORE_EMPTY_HOST = /^[^/]*\/\/[^/]*@(?=\/)/;
const STAND_IN = 'socket.invalid';

export function splitPassword(databaseUrl: string): { url: string; password: string } {
  const url = new URL(databaseUrl.replace(BEFORE_EMPTY_HOST, `$&${STAND_IN}`));
  const password = url.searchParams.get('password') ?? decodeURIComponent(url.password);
  url.password = '';
  if (url.searchParams.has('password')) url.searchParams.delete('password');
  return { url: url.href.replace(STAND_IN, ''), password };
}

/** Runs pg_dump or pg_restore on a database. The password stays off the command line, which anyone can read. */
export async function runOnDatabase(
  tool: 'pg_dump' | 'pg_restore',
  major: number,
  databaseUrl: string,
  args: string[],
): Promise<void> {
  const { url, password } = splitPassword(databaseUrl);
  const env = { ...process.env, ...(password && { PGPASSWORD: password }) };
  const common = ['--no-password', '--no-owner', '--no-privileges', '--dbname', url];
  await run(await providePostgresTool(tool, major), [...common, ...args], { env });
}
