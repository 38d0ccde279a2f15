import { CliError } from '../exit';
import { offerToRun, systemInstallCommand } from './programs';

export interface Wanted {
  /** As in "PostgreSQL 15 or later". */
  title: string;
  find(): string | undefined;
  /** Ways to install it without changing the system, best first. */
  installers: (() => Promise<void>)[];
  /** By package manager. */
  systemCommands: Record<string, string>;
  /** What else the user can do. */
  advice: string;
}

/** Finds a program, installing it if need be. */
export async function provide(wanted: Wanted, signal: AbortSignal): Promise<string> {
  const failures: string[] = [];
  let found = wanted.find();
  for (const install of wanted.installers) {
    if (found) return found;
    await install().catch((error: Error) => failures.push(error.message));
    signal.throwIfAborted();
    found = wanted.find();
  }
  if (found) return found;

  const missing = `${wanted.title} was not found.`;
  const command = systemInstallCommand(wanted.systemCommands);
  await offerToRun(command, missing, signal);
  found = wanted.find();
  if (found) return found;
  const remedy = command ? `Install it with: ${command}` : 'Install it, and put it on PATH.';
  throw new CliError([missing, ...failures, remedy, wanted.advice].join('\n'));
}
