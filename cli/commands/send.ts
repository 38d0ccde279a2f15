import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { MessageView } from '../../api/message-view';
import { connect, type ApiClient } from '../client';
import { CliError, EXIT } from '../exit';
import { headline, messagePath } from '../message';
import { clientCommand, type ClientOptions } from '../options';
import { print } from '../output';

interface SendOptions extends ClientOptions {
  category: string;
  reference?: string;
  account?: string;
  sendAt?: string;
  expiresAt?: string;
  wait?: boolean;
  timeout?: string;
}

type Progress = Pick<MessageView, 'id' | 'status' | 'reason'>;

const DEFAULT_TIMEOUT = '60s';
const isFinal = ({ status }: Progress): boolean => ['delivered', 'failed', 'canceled'].includes(status);

async function parseTimeoutMs(text: string): Promise<number> {
  const ms = (await import('../../core/domain/duration')).durationMs(text);
  if (!(ms > 0)) throw new CliError('--timeout must be a duration such as 30s or 5m.', EXIT.usage);
  return ms;
}

/** The message is accepted by now, so an API that is away for a while is no reason to report a failure to send. */
async function follow(client: ApiClient, accepted: Progress, timeoutMs: number): Promise<Progress> {
  const deadline = performance.now() + timeoutMs;
  let latest = accepted;
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 1.5, 1000)) {
    latest = (await client.poll<MessageView>(messagePath(accepted.id))) ?? latest;
    const leftMs = deadline - performance.now();
    if (isFinal(latest) || leftMs <= 0) return latest;
    await sleep(Math.min(pauseMs, leftMs));
  }
}

async function send(to: string, text: string, options: SendOptions): Promise<void> {
  const { category, reference, account, sendAt, expiresAt, wait, timeout } = options;
  const timeoutMs = wait || timeout ? await parseTimeoutMs(timeout ?? DEFAULT_TIMEOUT) : undefined;
  const client = connect(options);
  const body = { to, text, category, reference, account, sendAt, expiresAt };
  const accepted = await client.call<Progress>('POST', '/v1/messages', body);
  if (timeoutMs === undefined) return print(options, accepted, headline);

  const message = await follow(client, accepted, timeoutMs);
  print(options, message, headline);
  if (message.status !== 'delivered') process.exitCode = isFinal(message) ? EXIT.notDelivered : EXIT.timedOut;
}

export function addSend(program: Command): void {
  clientCommand(program, 'send')
    .description('send a message, and print its id and status')
    .argument('<to>', 'the mobile number')
    .argument('<text>', 'the text')
    .requiredOption('-c, --category <name>', 'the category, which sets priority, hours and resends')
    .option('--reference <key>', 'your own key; repeating it sends nothing more')
    .option('--account <account>', "the customer's account")
    .option('--send-at <instant>', 'not before this, such as 2027-01-31T09:00:00+08:00')
    .option('--expires-at <instant>', 'not after this')
    .option('-w, --wait', 'wait until it is delivered, failed or canceled')
    .option('--timeout <duration>', `wait for at most this long (default: ${DEFAULT_TIMEOUT})`)
    .addHelpText('after', '\nExample:\n  postrider send 13900000001 "Power is back." --category power-restored --wait')
    .action(send);
}
