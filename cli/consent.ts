// Asking before something that cannot be taken back.
import { createInterface } from 'node:readline/promises';
import { CliError, EXIT } from './exit';

export interface Consent {
  yes?: boolean;
}

export function requireConsent({ yes }: Consent): void {
  if (!yes && !process.stdin.isTTY) throw new CliError('There is no terminal to ask on. Give --yes.', EXIT.usage);
}

/** Anything but a yes is a no, and so are Ctrl-C and Ctrl-D. */
export async function agrees({ yes }: Consent, question: string): Promise<boolean> {
  if (yes) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => undefined), closed]);
  terminal.close();
  if (answer === undefined) process.stderr.write('\n');
  return /^(y|yes|是)$/i.test(answer?.trim() ?? '');
}
