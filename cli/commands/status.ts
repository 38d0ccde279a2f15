import type { Command } from 'commander';
import type { MessageView } from '../../api/message-view';
import { connect } from '../client';
import { describeMessage, messagePath } from '../message';
import { clientCommand, type ClientOptions } from '../options';
import { print } from '../output';

interface Stats {
  byStatus: Record<string, number>;
}

function describeStats({ byStatus }: Stats): string {
  const lines = Object.entries(byStatus).map(([status, count]) => `${status.padEnd(10)}${String(count).padStart(10)}`);
  return lines.join('\n') || 'No messages yet.';
}

async function status(id: string | undefined, options: ClientOptions): Promise<void> {
  const client = connect(options);
  if (id === undefined) print(options, await client.call<Stats>('GET', '/v1/stats'), describeStats);
  else print(options, await client.call<MessageView>('GET', messagePath(id)), describeMessage);
}

export function addStatus(program: Command): void {
  clientCommand(program, 'status')
    .description('show a message and its attempts, or count all messages by status')
    .argument('[id]', "the message's id")
    .action(status);
}
