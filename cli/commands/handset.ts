import type { Command } from 'commander';
import { ApiClient, connect } from '../client';
import { CliError, EXIT } from '../exit';
import { readIfPresent } from '../files';
import { DEFAULT_DATA_DIRS, readRunning } from '../launcher/data-dir';
import { handsetFile, type HandsetText } from '../launcher/demo-handset';
import { dataDirOption } from '../options';

/** A little over the usual deadline, so that a fallback is shown too. */
const WAIT_MS = 12_000;

async function handset(words: string[], options: { from: string; dataDir?: string }): Promise<void> {
  const dataDir = options.dataDir || DEFAULT_DATA_DIRS.demo;
  const file = readRunning(dataDir)?.ready && readIfPresent(handsetFile(dataDir));
  if (!file) throw new CliError(`No demo is running on ${dataDir}. Start it with \`npm start\`.`, EXIT.unreachable);
  const { url, key } = JSON.parse(file) as { url: string; key: string };
  const { number: from, servedBy: carrier } = await connect({ dataDir }).call<{ number: string; servedBy?: string }>(
    'GET',
    `/v1/numbers/${encodeURIComponent(options.from)}`,
  );
  const sent: HandsetText = { from, carrier, text: words.join(' '), waitMs: WAIT_MS };
  const { reply } = await new ApiClient(url, key).call<{ reply: string | null }>('POST', '/', sent);
  if (reply !== null) return console.log(reply);
  throw new CliError(
    'No reply came. The same text again within seconds counts once, and replies to one number are limited: see GET /v1/inbound.',
    EXIT.timedOut,
  );
}

export function addHandset(program: Command): void {
  program
    .command('handset')
    .description('text the running demo as a customer, and print the reply')
    .argument('<text...>', 'what the customer types')
    .option('--from <number>', "the customer's number", '13900000001')
    .addOption(dataDirOption("the demo's data directory"))
    .addHelpText('after', '\nExamples:\n  postrider handset DF\n  postrider handset --from 18900000001 JT 3700005678')
    .action(handset);
}
