import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ArchiveView, ErasureView } from '../../api/routes/archives';
import { connect, queryOf, type ApiClient } from '../client';
import { CliError, EXIT } from '../exit';
import { clientCommand, parseInteger, type ClientOptions } from '../options';
import { outputTo, print } from '../output';

const POLL_MS = 500;

type Waiting = ClientOptions & { wait: boolean };
type Months = { items: ArchiveView[] };

function describeMonth({
  month,
  state,
  pastRetention,
  pending,
  problem,
  messages,
  bytes,
  keepUntil,
}: ArchiveView): string {
  const facts = [
    bytes !== undefined && `${messages?.toLocaleString('en')} messages in ${(bytes / 1e6).toFixed(1)} MB`,
    state === 'live' && pastRetention && 'past the retention',
    state === 'restored' && keepUntil && `kept until ${keepUntil.slice(0, 10)}`,
    pending && `being ${pending}d`,
    problem && `FAILED: ${problem}`,
  ];
  return `${month}  ${state.padEnd(9)}  ${facts.filter(Boolean).join('; ')}`.trimEnd();
}

const describeMonths = ({ items }: Months): string => items.map(describeMonth).join('\n') || 'No month is due.';

async function follow(api: ApiClient, options: Waiting, asked: ArchiveView[]): Promise<void> {
  let items = asked;
  while (options.wait && items.some(({ pending }) => pending)) {
    await sleep(POLL_MS);
    const all = await api.call<Months>('GET', '/v1/archives');
    items = all.items.filter(({ month }) => asked.some((one) => one.month === month));
  }
  print(options, { items }, describeMonths);
  if (items.some(({ problem }) => problem)) process.exitCode = EXIT.failed;
}

async function run(month: string | undefined, options: Waiting): Promise<void> {
  const api = connect(options);
  await follow(api, options, (await api.call<Months>('POST', `/v1/archives/run?${queryOf({ month })}`)).items);
}

async function restore(month: string, options: Waiting & { keepDays?: number }): Promise<void> {
  const api = connect(options);
  const path = `/v1/archives/${encodeURIComponent(month)}/restore?${queryOf({ keepDays: options.keepDays })}`;
  await follow(api, options, [await api.call<ArchiveView>('POST', path)]);
}

function proof(
  options: ClientOptions & Partial<Record<'number' | 'account' | 'from' | 'until' | 'output', string>>,
): Promise<void> {
  const { number, account, from, until, output } = options;
  if (!number && !account) throw new CliError('Give --number or --account.', EXIT.usage);
  return connect(options).download(`/v1/proof?${queryOf({ number, account, from, until })}`, () => outputTo(output));
}

function describeErasure({ id, status, messages, archivedMessages, problem }: ErasureView): string {
  if (status === 'done') return `Erased ${messages} messages from the database, and ${archivedMessages} from archives.`;
  return `Erasure ${id} ${problem ? `is unfinished, and will be tried again: ${problem}` : 'is under way.'}`;
}

async function erase(number: string, options: Waiting & { yes?: boolean }): Promise<void> {
  if (!options.yes) throw new CliError('An erasure cannot be undone. Add --yes to go ahead.', EXIT.usage);
  const api = connect(options);
  let erasure = await api.call<ErasureView>('POST', '/v1/erasures', { number });
  while (options.wait && erasure.status !== 'done' && !erasure.problem) {
    await sleep(POLL_MS);
    erasure = await api.call<ErasureView>('GET', `/v1/erasures/${erasure.id}`);
  }
  print(options, erasure, describeErasure);
  if (erasure.problem) process.exitCode = EXIT.failed;
}

export function addArchive(program: Command): void {
  const archive = program.command('archive').description('archive and restore months, and export a proof of notice');
  const waiting = (parent: Command, name: string): Command =>
    clientCommand(parent, name).option('--no-wait', 'return at once; the work goes on');

  clientCommand(archive, 'list')
    .description('list the months, and where each is kept')
    .action(async (options: ClientOptions) =>
      print(options, await connect(options).call<Months>('GET', '/v1/archives'), describeMonths),
    );
  waiting(archive, 'run')
    .description('archive the months past the retention now')
    .argument('[month]', 'only this one, such as 2027-01, even if it was restored lately')
    .action(run);
  waiting(archive, 'restore')
    .description('put an archived month back in the database')
    .argument('<month>', 'such as 2027-01')
    .option('--keep-days <days>', 'for how long the schedule leaves it there; 30 unless given', parseInteger)
    .action(restore);
  clientCommand(archive, 'proof')
    .description("write a customer's proof of notice as CSV, from the database and the archives")
    .option('--number <number>', "the customer's mobile number")
    .option('--account <account>', "the customer's account")
    .option('--from <instant>', 'such as 2027-01-01T00:00:00+08:00')
    .option('--until <instant>', 'before this instant')
    .option('-o, --output <file>', 'standard output unless given')
    .action(proof);
  waiting(program, 'erase')
    .description("erase a number's personal data from the database and the archives")
    .argument('<number>', 'a mobile number')
    .option('--yes', 'confirm that it cannot be undone')
    .action(erase);
}
