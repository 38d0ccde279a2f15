import { providePostgresTool } from '../embedded/postgres-program';
import { run } from '../embedded/programs';

/** Runs pg_dump or pg_restore on a database. The password stays off the command line, which anyone can read. */
export async function runOnDatabase(
  tool: 'pg_dump' | 'pg_restore',
  major: number,
  databaseUrl: string,
  args: string[],
): Promise<void> {
  const url = new URL(databaseUrl);
  const password = url.searchParams.get('password') ?? decodeURIComponent(url.password);
  url.password = '';
  if (url.searchParams.has('password')) url.searchParams.delete('password');
  const env = { ...process.env, ...(password && { PGPASSWORD: password }) };
  const common = ['--no-password', '--no-owner', '--no-privileges', '--dbname', url.href];
  await run(await providePostgresTool(tool, major), [...common, ...args], { env });
}
