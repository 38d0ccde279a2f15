import type { Command } from 'commander';
import type { ChannelTest } from '../../core/services/test-channel';
import { connect } from '../client';
import { EXIT } from '../exit';
import { clientCommand, type ClientOptions } from '../options';
import { print } from '../output';

const describe = ({ ok, message, warnings }: ChannelTest): string =>
  [`${ok ? 'OK' : 'Failed'}: ${message}`, ...warnings.map((warning) => `Note: ${warning}`)].join('\n');

async function test(name: string, options: ClientOptions): Promise<void> {
  const result = await connect(options).call<ChannelTest>('POST', `/v1/channels/${encodeURIComponent(name)}/test`);
  print(options, result, describe);
  if (!result.ok) process.exitCode = EXIT.failed;
}

export function addChannel(program: Command): void {
  clientCommand(program.command('channel').description('work with a channel'), 'test')
    .description('connect and log in to the carrier, and explain a failure; sends no message')
    .argument('<name>', "the channel's name")
    .action(test);
}
