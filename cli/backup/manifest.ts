import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { CliError, EXIT } from '../exit';
import { readIfPresent } from '../files';

/** What a back-up's directory holds. */
export const FILES = { manifest: 'manifest.json', dump: 'database.dump', secret: 'secret', archives: 'archives' };

const manifestSchema = z.object({
  takenAt: z.iso.datetime(),
  kind: z.enum(['live', 'demo']),
  postgres: z.int(),
  migrations: z.array(z.string()),
  /** Something sealed with the secret, by which the right one is known. */
  sealed: z.string(),
  /** The SHA-256 of the dump and of each archive file, by its path within the back-up. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.output<typeof manifestSchema>;

/** The dump and the archive files that a back-up has now. */
export async function digestFiles(dir: string): Promise<Manifest['files']> {
  const files: Manifest['files'] = {};
  for (const name of fs.readdirSync(dir, { recursive: true, encoding: 'utf8' })) {
    const file = path.join(dir, name);
    if ([FILES.manifest, FILES.secret].includes(name) || !fs.statSync(file).isFile()) continue;
    const digest = createHash('sha256');
    await pipeline(fs.createReadStream(file), digest);
    files[name] = digest.digest('hex');
  }
  return files;
}

/** Refuses a back-up that is incomplete or damaged. */
export async function readVerified(dir: string): Promise<Manifest> {
  const text = readIfPresent(path.join(dir, FILES.manifest));
  if (text === undefined) throw new CliError(`${dir} is not a back-up: it has no ${FILES.manifest}.`, EXIT.usage);
  const damaged = (name: string): CliError => new CliError(`${path.join(dir, name)} is missing or damaged.`);
  let manifest: Manifest;
  try {
    manifest = manifestSchema.parse(JSON.parse(text));
  } catch {
    throw damaged(FILES.manifest);
  }
  const found = await digestFiles(dir);
  for (const [name, digest] of Object.entries(manifest.files)) if (found[name] !== digest) throw damaged(name);
  return manifest;
}
