import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import { CliError } from '../exit';
import { isRoot, type Account } from './account';

export function pathDirs(): string[] {
  return (process.env.PATH ?? '').split(path.delimiter).filter((dir) => path.isAbsolute(dir));
}

export function onPath(name: string): string | undefined {
  return pathDirs()
    .map((dir) => path.join(dir, name))
    .find((file) => fs.existsSync(file));
}

/** A server sees none of our keys, nor the PG… and TEMPORAL_… variables that would reconfigure it. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  const { PATH, HOME, LD_LIBRARY_PATH } = process.env;
  return { PATH, HOME, LD_LIBRARY_PATH, LC_ALL: 'C' };
}

/** What a program prints, or undefined if it is missing or fails for that account. */
export function ask(program: string, args: string[], account?: Account): string | undefined {
  if (!fs.existsSync(program)) return undefined;
  const { status, stdout } = spawnSync(program, args, { ...account, cwd: '/', encoding: 'utf8', timeout: 30_000 });
  return status === 0 ? stdout.trim() : undefined;
}

export interface RunOptions extends SpawnOptions {
  input?: string;
  /** Open in the program as descriptor 3. */
  extraFd?: number;
}

/** Runs a program to its end. Its output is shown only if it fails. */
export async function run(program: string, args: string[], options: RunOptions): Promise<void> {
  const child = spawn(program, args, { ...options, stdio: ['pipe', 'pipe', 'pipe', options.extraFd ?? 'ignore'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-2000)));
  }
  // A program that ends without reading its input is judged by its exit code.
  child.stdin?.on('error', () => {}).end(options.input);
  await once(child, 'close');
  if (child.exitCode !== 0) throw new CliError(`${path.basename(program)} failed:\n${output.trim()}`);
}

/** The install command of the first package manager, among the keys of `commands`, that this system has. */
export function systemInstallCommand(commands: Record<string, string>): string | undefined {
  const [manager, command] = Object.entries(commands).find(([name]) => onPath(name)) ?? [];
  return command && manager !== 'brew' && !isRoot() ? `sudo sh -c '${command}'` : command;
}

/** Changes the system only if someone at a terminal says so. */
export async function offerToRun(command: string | undefined, why: string, signal: AbortSignal): Promise<void> {
  if (!command || !process.stdin.isTTY || !process.stderr.isTTY || process.env.CI) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  try {
    const answer = await terminal.question(`${why} Run \`${command}\` now? [y/N] `, { signal });
    if (!/^y/i.test(answer)) return;
  } finally {
    terminal.close();
  }
  spawnSync(command, { shell: true, stdio: 'inherit' });
}
