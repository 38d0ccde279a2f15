import { readFileSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import type { SettingChange, SettingsFile } from '../../core/domain/settings-file';
import { ApiError, connect } from '../client';
import { CliError } from '../exit';
import { fillPasswords } from '../fill-passwords';
import { clientCommand, type ClientOptions } from '../options';
import { counted, print } from '../output';
import type { Mistake, YamlFile } from '../yaml-file';

const MAX_FILE_BYTES = 5 * 2 ** 20;
const MAX_MISTAKES = 20;

const HEADING = ` Postrider settings, for \`postrider apply\`.
 A setting keeps its password unless one is given. To take it from the environment, write password: \${NAME}`;

interface ApplyOptions extends ClientOptions {
  dryRun?: boolean;
  prune?: boolean;
}

interface Applied {
  dryRun: boolean;
  changes: SettingChange[];
}

function refusal(file: string, found: Mistake[], { json }: ClientOptions): CliError {
  const mistakes = found.toSorted((a, b) => a.line - b.line).slice(0, MAX_MISTAKES);
  const detail = `${file} was not applied, and nothing has changed`;
  const errors = mistakes.map((mistake) => ({ file, ...mistake }));
  if (json) console.log(JSON.stringify({ code: 'invalid', detail, errors }, null, 2));
  const lines = mistakes.map(({ line, field, message }) => `${file}:${line}: ${field ? `${field} ` : ''}${message}`);
  return new CliError([`${detail}.`, ...lines].join('\n'));
}

/** The libraries are loaded here, so that other commands start without them. */
async function readYaml(file: string, options: ClientOptions): Promise<YamlFile> {
  if (statSync(file).size > MAX_FILE_BYTES) throw new CliError(`${file} is over the limit of 5 MB.`);
  const text = new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  const garbled = text.split('\n').findIndex((line) => /[\0\uFFFD]/.test(line));
  if (garbled >= 0)
    throw refusal(file, [{ line: garbled + 1, message: 'is not UTF-8: save the file as UTF-8' }], options);
  const { z } = await import('zod');
  const { SETTINGS_FILE_SCHEMA } = await import('../../core/domain/settings-file');
  const { YamlFile } = await import('../yaml-file');
  return new YamlFile(text, z.toJSONSchema(SETTINGS_FILE_SCHEMA, { io: 'input' }));
}

function describeApplied({ dryRun, changes }: Applied): string {
  if (changes.length === 0) return 'Nothing to change.';
  const show = (value: unknown): string => (value === undefined ? '(none)' : JSON.stringify(value));
  const lines = changes.flatMap(({ action, kind, name, fields }) => [
    `${action} ${kind}/${name}`,
    ...fields.map(({ field, before, after }) =>
      /password$/i.test(field) ? `  ${field}: changed` : `  ${field}: ${show(before)} -> ${show(after)}`,
    ),
  ]);
  const count = counted(changes.length, 'change');
  return [...lines, dryRun ? `${count} to make. This was a dry run.` : `${count} made.`].join('\n');
}

async function apply(file: string, options: ApplyOptions): Promise<void> {
  const yaml = await readYaml(file, options);
  if (yaml.mistakes.length > 0) throw refusal(file, yaml.mistakes, options);
  if (!yaml.value || typeof yaml.value !== 'object' || Array.isArray(yaml.value)) {
    throw refusal(file, [{ line: 1, message: 'holds no sections, such as "channels:" or "categories:"' }], options);
  }
  const unset = fillPasswords(yaml, process.env);
  if (unset.length > 0) throw refusal(file, unset, options);

  const path = `/v1/settings/apply?dryRun=${options.dryRun ?? false}&prune=${options.prune ?? false}`;
  try {
    print(options, await connect(options).call<Applied>('POST', path, yaml.value), describeApplied);
  } catch (error) {
    if (!(error instanceof ApiError) || !error.problem.errors) throw error;
    const located = error.problem.errors.map((mistake) => ({ line: yaml.lineOf(mistake.field), ...mistake }));
    throw refusal(file, located, options);
  }
}

async function exportSettings(options: ClientOptions): Promise<void> {
  const settings = await connect(options).call<SettingsFile>('GET', '/v1/settings');
  const { Document } = await import('yaml');
  const document = new Document(settings);
  document.commentBefore = HEADING;
  print(options, settings, () => document.toString({ lineWidth: 0 }).slice(0, -1));
}

export function addSettings(program: Command): void {
  clientCommand(program, 'apply')
    .description('make the settings agree with a YAML file: all of it, or none')
    .argument('<file>', 'settings, as `postrider export` prints them')
    .option('--dry-run', 'check the file and show the differences, but change nothing')
    .option('--prune', 'remove what a section of the file leaves out')
    .action(apply);
  clientCommand(program, 'export')
    .description('print the settings as YAML, less passwords, holds and pauses')
    .action(exportSettings);
}
