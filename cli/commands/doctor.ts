import type { Command } from 'commander';
import type { Finding } from '../doctor/finding';
import { EXIT } from '../exit';
import { installationOption } from '../options';
import { counted, plain, print } from '../output';

const LABELS = { ok: 'ok', warning: 'WARN', failure: 'FAIL' };

function describe({ items }: { items: Finding[] }): string {
  const count = (level: Finding['level']): string =>
    counted(items.filter((item) => item.level === level).length, level);
  const lines = items.flatMap(({ level, check, found, advice }) => [
    `${LABELS[level].padEnd(6)}${check.padEnd(13)}${plain(found)}`,
    ...(advice ? [' '.repeat(19) + advice] : []),
  ]);
  return [...lines, '', `${count('failure')}, ${count('warning')}.`].join('\n');
}

async function doctor(options: { dataDir?: string; json?: boolean }): Promise<void> {
  const [{ examine }, { Installation }] = await Promise.all([import('../doctor/examine'), import('../installation')]);
  const items = await examine(new Installation(options.dataDir));
  print(options, { items }, describe);
  if (items.some(({ level }) => level === 'failure')) process.exitCode = EXIT.failed;
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check an installation, and say what to do about each finding')
    .addOption(installationOption())
    .option('--json', 'print the findings as JSON')
    .addHelpText('after', '\nRun it with the environment that Postrider runs with. It changes nothing.')
    .action(doctor);
}
