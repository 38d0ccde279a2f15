import { z } from 'zod';
import { textSchema } from './names';

function isDatabaseUrl(text: string): boolean {
  try {
    const { password, pathname, search, hash } = new URL(text);
    decodeURIComponent(password);
    // A bare #, / or ? in a password would leave some of it in the part that is shown.
    return /^postgres(ql)?:\/\//.test(text) && !(pathname + search + hash).includes('@');
  } catch {
    return false;
  }
}

/** A PostgreSQL database of the utility's, for pipelines and self-service queries. */
export const sourceSchema = z.strictObject({
  url: textSchema(2000)
    .refine(
      isDatabaseUrl,
      'must be like postgres://user:password@host:5432/database, with any #, /, ? or % in the password percent-encoded',
    )
    .describe('A password in it is taken out, and kept as `password` is'),
  password: textSchema(1000).optional().describe('Kept when left out, and never returned'),
  maxConnections: z.int().min(1).max(500).default(20).describe('Over all pipelines, queries and processes'),
});
export type Source = z.output<typeof sourceSchema>;

/** The source with its password, wherever that was given, in `password` alone. */
export function liftPassword(source: Source): Source {
  const url = new URL(source.url);
  const inUrl = url.searchParams.get('password') || decodeURIComponent(url.password) || undefined;
  url.password = '';
  if (url.searchParams.has('password')) url.searchParams.delete('password');
  return { ...source, url: url.href, password: source.password ?? inUrl };
}

export function connectionUrl({ url, password }: Pick<Source, 'url' | 'password'>): string {
  const whole = new URL(url);
  if (password !== undefined) whole.searchParams.set('password', password);
  return whole.href;
}
