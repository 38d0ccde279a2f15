import fs from 'node:fs';
import path from 'node:path';
import { CliError, EXIT } from '../exit';
import { readIfPresent, writePrivate } from '../files';
import { isRunning, type ProcessId } from '../processes/identity';

export const DEFAULT_DATA_DIRS = { live: '.postrider/data', demo: '.postrider/demo' };
export type DataKind = keyof typeof DEFAULT_DATA_DIRS;

/** The content of running.json. */
export interface RunningPlatform {
  launcher: ProcessId;
  /** Every part has started once. */
  ready: boolean;
  url: string;
  /** Set when it serves HTTPS. */
  certificateFile?: string;
  /** Absent when the admin key was given to us: that one is never written down. */
  keyFile?: string;
  temporal: { address: string; namespace: string; uiUrl?: string };
  databaseUrl: string;
  /** A child that is between two starts has none. */
  pids: Record<string, number | undefined>;
}

const runningFile = (dataDir: string): string => path.join(dataDir, 'running.json');

export function createDataDir(dir: string): string {
  // For root, the user that runs PostgreSQL has to pass through. Everything inside is private by itself.
  fs.mkdirSync(dir, { recursive: true, mode: process.getuid?.() === 0 ? 0o711 : 0o700 });
  return fs.realpathSync(dir);
}

export function createArchiveDir(dataDir: string): string {
  const dir = path.join(dataDir, 'archives');
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}

/** Marks a new data directory as the demo's or as real, and refuses to use one as the other. */
export function claimKind(dataDir: string, kind: DataKind): void {
  const file = path.join(dataDir, 'kind');
  const marked = readIfPresent(file)?.trim();
  if (marked === undefined) return writePrivate(file, `${kind}\n`);
  if (marked === kind) return;
  throw new CliError(
    kind === 'demo'
      ? `${dataDir} holds real traffic, which the demo never shares a directory with. Choose another --data-dir.`
      : `${dataDir} holds the demo's data. Add --demo, or choose another --data-dir for real traffic.`,
    EXIT.usage,
  );
}

export function writeRunning(dataDir: string, running: RunningPlatform): void {
  writePrivate(runningFile(dataDir), `${JSON.stringify(running, null, 2)}\n`);
}

export function removeRunning(dataDir: string): void {
  fs.rmSync(runningFile(dataDir), { force: true });
}

/** Undefined if nothing runs there, even when a crash left the file behind. */
export function readRunning(dataDir: string): RunningPlatform | undefined {
  const text = readIfPresent(runningFile(dataDir));
  const running = text === undefined ? undefined : (JSON.parse(text) as RunningPlatform);
  return running && isRunning(running.launcher) ? running : undefined;
}
