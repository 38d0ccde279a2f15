// One archive's folder. Each set's lines are spread over gzip files by their key, so a look-up reads one small file.
import { createHash, hash, randomBytes, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { createGunzip, gzip } from 'node:zlib';
import type { SetName } from './sets';

const MANIFEST = 'manifest.json';
/** Of characters that wait for each file. Each lot is a gzip member of its own, so no file stays open. */
const LOT = 64_000;
const compress = promisify(gzip);

export interface ArchiveFile {
  name: string;
  rows: number;
  bytes: number;
  sha256: string;
}

export interface ArchivedSet {
  columns: string[];
  /** By shard. One with no rows has no file. */
  files: Record<string, ArchiveFile>;
}

export interface Manifest {
  format: 1;
  month: string;
  sets: Record<SetName, ArchivedSet>;
}

/** One of 256. */
export const shardOf = (key: string): string => hash('md5', key).slice(0, 2);

export const keyOf = (line: string): string => JSON.parse(/^\[("(?:[^"\\]|\\.)*")/.exec(line)?.[1] ?? '') as string;

export const filesOf = ({ sets }: Manifest): ArchiveFile[] =>
  Object.values(sets).flatMap(({ files }) => Object.values(files));

export const sumOf = (sets: ArchivedSet[], amount: 'rows' | 'bytes'): number =>
  sets.flatMap(({ files }) => Object.values(files)).reduce((sum, file) => sum + file[amount], 0);

async function sync(file: string): Promise<void> {
  const handle = await fs.open(file);
  await handle.sync().finally(() => handle.close());
}

/** Writes one shard of a set, under a name that no other file has had. */
export class ShardWriter {
  readonly #file: Omit<ArchiveFile, 'sha256'>;
  readonly #path: string;
  readonly #hash: Hash = createHash('sha256');
  #waiting = '';

  constructor(folder: string, set: SetName, shard: string) {
    this.#file = { name: `${set}.${shard}.${randomBytes(4).toString('hex')}.jsonl.gz`, rows: 0, bytes: 0 };
    this.#path = path.join(folder, this.#file.name);
  }

  async add(lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    this.#file.rows += lines.length;
    this.#waiting += `${lines.join('\n')}\n`;
    if (this.#waiting.length >= LOT) await this.#flush();
  }

  /** Resolves once it is on the disk. */
  async finish(): Promise<ArchiveFile> {
    await this.#flush();
    await sync(this.#path);
    return { ...this.#file, sha256: this.#hash.digest('hex') };
  }

  async #flush(): Promise<void> {
    const bytes = await compress(this.#waiting);
    this.#waiting = '';
    this.#hash.update(bytes);
    this.#file.bytes += bytes.length;
    await fs.appendFile(this.#path, bytes, { mode: 0o600 });
  }
}

/** A file's lines, some at a time. Throws, at the latest after the last, unless the file is as the manifest says. */
export async function* readFileLines(folder: string, file: ArchiveFile | undefined): AsyncGenerator<string[]> {
  if (!file) return;
  const where = path.join(folder, file.name);
  const sha256 = createHash('sha256');
  const source = createReadStream(where).on('data', (bytes) => sha256.update(bytes));
  // A failure of either stream ends the reading below.
  const texts: AsyncIterable<string> = pipeline(
    source,
    createGunzip({ chunkSize: 1 << 18 }),
    () => undefined,
  ).setEncoding('utf8');
  let rest = '';
  try {
    for await (const text of texts) {
      const lines = (rest + text).split('\n');
      rest = lines.pop() ?? '';
      yield lines;
    }
  } catch (cause) {
    throw new Error(`${where} cannot be read: ${(cause as Error).message}`, { cause });
  }
  if (sha256.digest('hex') !== file.sha256) throw new Error(`${where} is damaged: its checksum is not the manifest's`);
}

/** The lines of a set that have a key. */
export async function findLines(folder: string, { files }: ArchivedSet, key: string): Promise<string[]> {
  const start = `[${JSON.stringify(key)},`;
  const found: string[] = [];
  for await (const lines of readFileLines(folder, files[shardOf(key)])) {
    // A copy, since a slice would keep all the text around it alive.
    for (const line of lines) if (line.startsWith(start)) found.push(Buffer.from(line).toString());
  }
  return found;
}

export const readManifest = async (folder: string): Promise<Manifest> =>
  JSON.parse(await fs.readFile(path.join(folder, MANIFEST), 'utf8')) as Manifest;

/** Whether a folder has its manifest, and every file of that at its full size. It reads none of them. */
export async function isWhole(folder: string): Promise<boolean> {
  try {
    for (const { name, bytes } of filesOf(await readManifest(folder))) {
      if ((await fs.stat(path.join(folder, name))).size !== bytes) return false;
    }
    return true;
  } catch {
    return false;
  }
}

/** Replaces the manifest in one step, which is what makes new files count. */
export async function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  const draft = path.join(folder, `${MANIFEST}.new`);
  await fs.writeFile(draft, JSON.stringify(manifest, null, 1), { mode: 0o600, flush: true });
  await fs.rename(draft, path.join(folder, MANIFEST));
  await sync(folder);
  await sync(path.dirname(folder));
}

/** Deletes the data files that the manifest does not name. */
export async function removeStrayFiles(folder: string, manifest: Manifest): Promise<void> {
  const named = new Set(filesOf(manifest).map(({ name }) => name));
  for (const name of await fs.readdir(folder)) {
    if (name.endsWith('.jsonl.gz') && !named.has(name)) await fs.rm(path.join(folder, name));
  }
  await sync(folder);
}
