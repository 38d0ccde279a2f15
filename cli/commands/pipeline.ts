import { Option, type Command } from 'commander';
import type { Page } from '../../api/paging';
import type { RunHeadView, RunView } from '../../api/run-view';
import { connect, queryOf, type ApiClient } from '../client';
import { CliError, EXIT } from '../exit';
import { clientCommand, parseInteger, parsePair, type ClientOptions } from '../options';
import { print } from '../output';
import { describeRun, followRun, runLine, runPath } from '../run';

interface FollowOptions extends ClientOptions {
  wait?: boolean;
}

const RUN = "the run's id, or a pipeline's name for its latest run";
const NO_WAIT = 'return at once, and do not follow the run';

const listRuns = (client: ApiClient, query: Record<string, string>): Promise<Page<RunHeadView>> =>
  client.call('GET', `/v1/runs?${queryOf(query)}`);

async function idOf(client: ApiClient, given: string): Promise<string> {
  if (/^[\da-f]{8}-[\da-f-]{27}$/i.test(given)) return given;
  const [latest] = (await listRuns(client, { pipeline: given, limit: '1' })).items;
  if (!latest) throw new CliError(`There is no run of a pipeline named ${given}.`);
  return latest.id;
}

async function show(client: ApiClient, id: string, options: FollowOptions): Promise<void> {
  const now = await client.call<RunView>('GET', runPath(id));
  const run = options.wait ? await followRun(client, id) : now;
  print(options, run, describeRun);
  if (options.wait && run.status !== 'succeeded') process.exitCode = EXIT.failed;
}

/** A value takes the type that the pipeline gives its parameter, so that an account of 007 stays text. */
function typed(given: Record<string, string>, defined: Record<string, unknown>): Record<string, unknown> {
  const valueOf = (name: string, text: string): unknown => {
    if (defined[name] == null || typeof defined[name] === 'string') return text;
    try {
      return JSON.parse(text);
    } catch {
      throw new CliError(`--param ${name} must be like ${JSON.stringify(defined[name])}.`, EXIT.usage);
    }
  };
  return Object.fromEntries(Object.entries(given).map(([name, text]) => [name, valueOf(name, text)]));
}

async function run(
  name: string,
  options: FollowOptions & { date?: string; param?: Record<string, string>; rerun?: boolean },
): Promise<void> {
  const client = connect(options);
  const path = `/v1/pipelines/${encodeURIComponent(name)}`;
  const params =
    options.param && typed(options.param, (await client.call<{ params: Record<string, unknown> }>('GET', path)).params);
  const { id } = await client.call<{ id: string }>('POST', `${path}/runs`, {
    dataDate: options.date,
    params,
    rerun: options.rerun,
  });
  await show(client, id, options);
}

async function status(given: string | undefined, options: FollowOptions): Promise<void> {
  const client = connect(options);
  if (given !== undefined) return show(client, await idOf(client, given), options);
  print(
    options,
    await listRuns(client, { limit: '20' }),
    ({ items }) => items.map(runLine).join('\n') || 'No runs yet.',
  );
}

async function act(given: string, action: string, options: FollowOptions, body?: object): Promise<void> {
  const client = connect(options);
  const id = await idOf(client, given);
  await client.call('POST', `${runPath(id)}/${action}`, body);
  await show(client, id, options);
}

export function addPipeline(program: Command): void {
  const pipeline = program.command('pipeline').description('run pipelines, and look after their runs');
  const onRun = (name: string, description: string): Command =>
    clientCommand(pipeline, name).description(description).argument('<run>', RUN);

  clientCommand(pipeline, 'run')
    .description('run a pipeline, and follow it. Ctrl-C leaves it running')
    .argument('<name>', "the pipeline's name")
    .option('-d, --date <date>', "the data date, such as 2027-01-31; by default the schedule's")
    .option('-p, --param <name=value>', 'override a parameter; can be repeated', parsePair)
    .option('--rerun', 'run a data date that has run before')
    .option('--no-wait', NO_WAIT)
    .action(run);
  clientCommand(pipeline, 'status')
    .description('show a run and its steps, or list the latest runs')
    .argument('[run]', RUN)
    .option('-w, --wait', 'follow it until it ends')
    .action(status);
  onRun('resume', "run a failed run's unfinished units, and follow it")
    .option('--parallel <units>', 'how many units of the failed steps run at a time', parseInteger)
    .option('--skip <step...>', 'pass over these steps')
    .option('--from <step>', 'do this step and all that follow it again')
    .addOption(new Option('--unknown <choice>', 'for units that may have committed').choices(['rerun', 'done']))
    .option('--no-wait', NO_WAIT)
    .action((given: string, options: FollowOptions & Record<string, unknown>) => {
      const { parallel, skip, from, unknown } = options;
      return act(given, 'resume', options, { parallel, skip, from, unknown });
    });
  onRun('cancel', 'cancel a run, and its running statements').action((given: string, options: ClientOptions) =>
    act(given, 'cancel', options),
  );
  onRun('approve', 'let a campaign go that waits for approval')
    .option('--no-wait', NO_WAIT)
    .action((given: string, options: FollowOptions) => act(given, 'approve', options));
  onRun('send-changes', 'send the rows that a rerun has held back')
    .argument('<step>', 'the campaign step')
    .action(async (given: string, step: string, options: ClientOptions) => {
      const client = connect(options);
      const path = `${runPath(await idOf(client, given))}/steps/${encodeURIComponent(step)}/changes/send`;
      print(
        options,
        await client.call<{ campaign: string }>('POST', path),
        ({ campaign }) => `Campaign ${campaign} sends them.`,
      );
    });
}
