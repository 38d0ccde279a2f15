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

/** Gives a finished file or directory its name, in a way that survives a power cut. */
export function publish(draft: string, target: string): void {
  fs.renameSync(draft, target);
  const parent = fs.openSync(path.dirname(target), 'r');
  try {
    fs.fsyncSync(parent);
  } finally {
    fs.closeSync(parent);
  }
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
