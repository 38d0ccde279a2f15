import { Option, type Command } from 'commander';
import { DEFAULT_DATA_DIRS } from '../launcher/data-dir';
import type { UpOptions } from '../launcher/launch';
import { dataDirOption, parsePort } from '../options';
import { stopRequested } from '../signals';

async function up(options: UpOptions): Promise<never> {
  const insisting = new AbortController();
  const stopping = stopRequested(() => insisting.abort());
  // A closed terminal or pipe must not interrupt an orderly stop.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  await (await import('../launcher/launch')).runPlatform(options, stopping, insisting.signal);
  process.exit(0);
}

export function addUp(program: Command): void {
  const { live, demo } = DEFAULT_DATA_DIRS;
  const port = new Option('--port <number>', "the API's port; 0 for any free one (default: 8080)");
  program
    .command('up')
    .description('run the whole platform')
    .option('--demo', 'add a simulated carrier and sample messages; nothing reaches a real handset')
    .option('--no-traffic', 'with --demo: make up no history, campaigns or steady traffic')
    .addOption(dataDirOption(`where everything is kept (default: ${live}, or ${demo} with --demo)`))
    .addOption(port.env('POSTRIDER_PORT').argParser((text) => (text === '' ? undefined : parsePort(text))))
    .addOption(new Option('--host <address>', "the API's address (default: 127.0.0.1)").env('POSTRIDER_HOST'))
    .addHelpText('after', '\nPostgreSQL and Temporal are started too, unless DATABASE_URL or TEMPORAL_ADDRESS is set.')
    .action(up);
}
