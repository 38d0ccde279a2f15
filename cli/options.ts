import { InvalidArgumentError, Option, type Command, type CommandOptions } from 'commander';
import { DEFAULT_DATA_DIRS } from './launcher/data-dir';

export function parseInteger(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function parsePort(text: string): number {
  if (parseInteger(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

/** Collects a repeated `--flag name=value`. */
export function parsePair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must be name=value.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

export function dataDirOption(description: string): Option {
  return new Option('--data-dir <dir>', description).env('POSTRIDER_DATA_DIR');
}

export const installationOption = (): Option =>
  dataDirOption(`the data directory of \`postrider up\` (default: ${DEFAULT_DATA_DIRS.live})`);

export interface ClientOptions {
  url?: string;
  key?: string;
  dataDir?: string;
  json?: boolean;
}

/** Adds a command that calls the API, with the options that all such commands share. */
export function clientCommand(program: Command, name: string, options?: CommandOptions): Command {
  return program
    .command(name, options)
    .optionsGroup('Connection and output:')
    .addOption(new Option('--url <url>', 'the API; by default the one running from here').env('POSTRIDER_URL'))
    .addOption(new Option('--key <key>', 'an API key').env('POSTRIDER_KEY'))
    .addOption(dataDirOption('find the API that is running on this data directory'))
    .option('--json', "print the API's reply as JSON")
    .optionsGroup('Options:');
}
