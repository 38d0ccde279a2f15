import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Faults, SimulatorEvent } from '../../core/carriers/simulator/simulator';
import type { ProtocolName } from '../../core/domain/channel';
import { decodeText } from '../../core/domain/text';
import { CliError, EXIT } from '../exit';
import { parseInteger, parsePair, parsePort } from '../options';
import { stopRequested } from '../signals';

const USUAL_PORTS: Record<ProtocolName, number> = { smpp: 2775, cmpp2: 7890, cmpp3: 7890, sgip: 8801, smgp: 8890 };

function parseAddress(text: string): { host: string; port: number } {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(text) ?? [];
  if (!host || !port) throw new InvalidArgumentError('It must be a host and a port, such as 127.0.0.1:8802.');
  return { host, port: parsePort(port) };
}

interface SimulateOptions {
  protocol: ProtocolName;
  host: string;
  port?: number;
  callBack?: { host: string; port: number };
  seed?: number;
  fault?: Record<string, string>;
  listFaults?: boolean;
  quiet?: boolean;
  json?: boolean;
}

async function listFaults(json: boolean | undefined): Promise<void> {
  const { faultsSchema } = await import('../../core/carriers/simulator/faults');
  const faults = Object.entries(faultsSchema.shape).map(([name, { description }]) => ({ name, description }));
  const lines = faults.map(({ name, description }) => `${name.padEnd(19)}${description}`);
  console.log(json ? JSON.stringify(faults, null, 2) : lines.join('\n'));
}

async function parseFaults(given: Record<string, string>): Promise<Faults> {
  const { faultsSchema } = await import('../../core/carriers/simulator/faults');
  const parsed = faultsSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(': '));
  throw new CliError(`${mistakes.join('; ')}. See --list-faults.`, EXIT.usage);
}

/** Flat, and with a submit's text in place of its bytes. */
function flatten(event: SimulatorEvent): { type: string } & Record<string, unknown> {
  if (event.type !== 'submit') return event;
  const { id, account, to, concat, fate, data, encoding } = event.submit;
  const part = concat && `${concat.number}/${concat.total}`;
  return { type: event.type, id, account, to, part, ...fate, text: decodeText(data, encoding) };
}

function describe({ type, ...details }: { type: string }): string {
  const given = Object.entries(details).filter(([, value]) => value !== undefined);
  return [type, ...given.map(([name, value]) => `${name}=${JSON.stringify(value)}`)].join(' ');
}

async function simulate(options: SimulateOptions): Promise<void> {
  const { protocol, host, port = USUAL_PORTS[protocol], callBack, seed, fault, quiet, json } = options;
  if (options.listFaults) return listFaults(json);
  if ((protocol === 'sgip') !== Boolean(callBack)) {
    throw new CliError(
      "--protocol sgip and --call-back go together: reports go to the channel's listen address.",
      EXIT.usage,
    );
  }
  const faults = await parseFaults(fault ?? {});
  const stopping = stopRequested();
  const { startSimulator } = await import('../../core/carriers/simulator/simulator');
  const show = (event: SimulatorEvent): void => console.log((json ? JSON.stringify : describe)(flatten(event)));
  const simulator = await startSimulator({
    protocol,
    host,
    port,
    callBack,
    seed,
    faults,
    keepLog: false,
    onEvent: quiet ? undefined : show,
  });

  if (json) console.log(JSON.stringify({ type: 'listening', host, port: simulator.port }));
  else
    console.log(
      `A simulated ${protocol.toUpperCase()} carrier is listening on ${host}:${simulator.port}. Ctrl-C stops it.`,
    );
  await stopping;
  await simulator.stop();
  process.exit(0);
}

export function addSimulate(program: Command): void {
  program
    .command('simulate')
    .description('run a simulated carrier, and print what it sees')
    .addOption(new Option('--protocol <name>', 'what it speaks').choices(Object.keys(USUAL_PORTS)).default('smpp'))
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option(
      '--port <number>',
      "the port to listen on, by default the protocol's usual one; 0 for any free one",
      parsePort,
    )
    .option('--call-back <host:port>', 'for SGIP, where to connect with reports', parseAddress)
    .option('--fault <name=value>', 'a way to misbehave; can be repeated', parsePair)
    .option('--list-faults', 'describe the faults, and exit')
    .option('--seed <number>', 'makes the faults repeatable', parseInteger)
    .option('-q, --quiet', 'print no events')
    .option('--json', 'print one JSON object for each event')
    .addHelpText('after', '\nExample:\n  postrider simulate --fault lostReceipts=0.1 --fault latencyMs=200')
    .action(simulate);
}
