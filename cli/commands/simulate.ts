import type { Command } from 'commander';
import type { Faults, SimulatorEvent } from '../../core/carriers/simulator/simulator';
import { decodeText } from '../../core/domain/text';
import { CliError, EXIT } from '../exit';
import { parseInteger, parsePair, parsePort } from '../options';
import { stopRequested } from '../signals';

interface SimulateOptions {
  host: string;
  port: number;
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

async function simulate({ host, port, seed, fault, quiet, json, ...options }: SimulateOptions): Promise<void> {
  if (options.listFaults) return listFaults(json);
  const faults = await parseFaults(fault ?? {});
  const stopping = stopRequested();
  const { startSimulator } = await import('../../core/carriers/simulator/simulator');
  const show = (event: SimulatorEvent): void => console.log((json ? JSON.stringify : describe)(flatten(event)));
  const simulator = await startSimulator({
    host,
    port,
    seed,
    faults,
    keepLog: false,
    onEvent: quiet ? undefined : show,
  });

  if (json) console.log(JSON.stringify({ type: 'listening', host, port: simulator.port }));
  else console.log(`A simulated SMPP carrier is listening on ${host}:${simulator.port}. Ctrl-C stops it.`);
  await stopping;
  await simulator.stop();
  process.exit(0);
}

export function addSimulate(program: Command): void {
  program
    .command('simulate')
    .description('run a simulated SMPP carrier, and print what it sees')
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <number>', 'the port to listen on; 0 for any free one', parsePort, 2775)
    .option('--fault <name=value>', 'a way to misbehave; can be repeated', parsePair)
    .option('--list-faults', 'describe the faults, and exit')
    .option('--seed <number>', 'makes the faults repeatable', parseInteger)
    .option('-q, --quiet', 'print no events')
    .option('--json', 'print one JSON object for each event')
    .addHelpText('after', '\nExample:\n  postrider simulate --fault lostReceipts=0.1 --fault latencyMs=200')
    .action(simulate);
}
