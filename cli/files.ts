import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export function readIfPresent(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export function listIfPresent(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir).map((name) => path.join(dir, name)) : [];
}

export function nearestExisting(dir: string): string {
  return fs.existsSync(dir) ? dir : nearestExisting(path.dirname(dir));
}

function flush(entry: string): void {
  const fd = fs.openSync(entry, 'r');
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Gives a finished file or directory its name, in a way that survives a power cut. */
export function publish(draft: string, target: string): void {
  fs.renameSync(draft, target);
  flush(path.dirname(target));
}

/** Copies a directory's content, and returns once that is on disk. A file that is there already is kept. */
export function copyDurably(from: string, to: string): void {
  fs.mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const source of listIfPresent(from)) {
    const target = path.join(to, path.basename(source));
    if (fs.statSync(source).isDirectory()) copyDurably(source, target);
    else if (!fs.existsSync(target)) {
      fs.copyFileSync(source, `${target}.new`, fs.constants.COPYFILE_FICLONE);
      flush(`${target}.new`);
      publish(`${target}.new`, target);
    }
  }
  flush(path.dirname(to));
}

/** Writes a file that only its owner can read. A reader, or a crash, finds the old content or the new. */
export function writePrivate(file: string, content: string): void {
  const draft = `${file}.new`;
  fs.rmSync(draft, { force: true });
  fs.writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
  publish(draft, file);
}

/** The secret in `file`, which is generated on first use. */
export function keptSecret(file: string): string {
  const kept = readIfPresent(file)?.trim();
  if (kept) return kept;
  const secret = randomBytes(24).toString('hex');
  writePrivate(file, `${secret}\n`);
  return secret;
}

/** An empty directory in which to build `target`. Whatever an interrupted attempt left is removed. */
export function draftDirectory(target: string): string {
  const prefix = `${target}.new-`;
  for (const entry of listIfPresent(path.dirname(target))) {
    if (entry.startsWith(prefix)) fs.rmSync(entry, { recursive: true, force: true, maxRetries: 5 });
  }
  return fs.mkdtempSync(prefix);
}
