import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { parseInteger } from '../cli/options';
import { stopRequested } from '../cli/signals';
import { describeHardware } from './machine';
import { tableOf } from './report';
import { Run } from './run';
import { isMet, type Figure } from './scenario';
import { SCENARIOS } from './scenarios';

const COUNTS = { least: 100, most: 50_000_000 };
const MINUTES = { least: 1, most: 1440 };
const INTERRUPTED = 130;

interface Options {
  count?: number;
  minutes: number;
  kannel: boolean;
  json?: boolean;
}

interface Result {
  scenario: string;
  count: number;
  figures: (Figure & { met: boolean | undefined })[];
  error?: string;
}

const within =
  ({ least, most }: typeof COUNTS) =>
  (text: string): number => {
    const value = parseInteger(text);
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be from ${least} to ${most}.`);
  };

async function bench(names: string[], { count, minutes, kannel, json }: Options): Promise<never> {
  const stopping = new AbortController();
  // A second Ctrl-C must not cut the clearing up short, and nor must a closed pipe.
  void stopRequested(() => undefined).then(() => stopping.abort());
  process.stdout.on('error', () => stopping.abort());

  const say = json ? console.error : console.log;
  const { version } = JSON.parse(readFileSync(path.join(__dirname, '../../package.json'), 'utf8')) as {
    version: string;
  };
  const versions = { Postrider: version, Node: process.versions.node };
  const hardware = describeHardware();
  say(`Hardware: ${hardware}\nThe servers, the load source and the simulated carrier all share it.`);

  const results: Result[] = [];
  const chosen = SCENARIOS.filter((one) => (names.length === 0 ? !one.onlyWhenNamed : names.includes(one.name)));
  for (const scenario of chosen) {
    const run = new Run(count ?? scenario.defaultCount, kannel, stopping.signal, versions, minutes);
    const result: Result = { scenario: scenario.name, count: run.count, figures: [] };
    say(`\n${scenario.name}: ${run.count.toLocaleString('en')} ${scenario.summary}`);
    try {
      result.figures = (await scenario.measure(run)).map((figure) => ({ ...figure, met: isMet(figure) }));
    } catch (error) {
      result.error = (error as Error).message;
    }
    await run.clear();
    if (stopping.signal.aborted) process.exit(INTERRUPTED);
    say(result.error === undefined ? tableOf(result.figures) : `  FAILED: ${result.error}`);
    results.push(result);
  }

  const programs = Object.entries(versions).map((entry) => entry.join(' '));
  say(`\nVersions: ${programs.join(', ')}`);
  const passed = results.every(
    ({ figures, error }) => error === undefined && figures.every(({ met }) => met !== false),
  );
  const output = json ? `${JSON.stringify({ hardware, versions, results }, null, 2)}\n` : '';
  await new Promise((resolve) => process.stdout.write(output, resolve));
  process.exit(passed ? 0 : 1);
}

const listing = SCENARIOS.map(
  ({ name, defaultCount, summary }) => `  ${name.padEnd(10)}${defaultCount.toLocaleString('en')} ${summary}`,
);

void new Command('npm run bench --')
  .description('Measures a platform of its own against the simulated carrier. Exits with 1 if a target is missed.')
  .addArgument(new Argument('[scenario...]', 'all when left out').choices(SCENARIOS.map(({ name }) => name)))
  .option('--count <number>', "how many messages, in place of the scenario's own count", within(COUNTS))
  .option('--minutes <number>', 'how long the soak lasts', within(MINUTES), 30)
  .option('--no-kannel', 'measure Postrider alone')
  .option('--json', 'print the figures as JSON, and the tables on standard error')
  .addHelpText('after', `\nScenarios:\n${listing.join('\n')}`)
  .action(bench)
  .parseAsync();
