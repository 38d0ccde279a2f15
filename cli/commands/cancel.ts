import type { Command } from 'commander';
import type { MessageView } from '../../api/message-view';
import { connect } from '../client';
import { headline, messagePath } from '../message';
import { clientCommand, type ClientOptions } from '../options';
import { print } from '../output';

async function cancel(id: string, options: ClientOptions): Promise<void> {
  print(options, await connect(options).call<MessageView>('POST', `${messagePath(id)}/cancel`), headline);
}

export function addCancel(program: Command): void {
  clientCommand(program, 'cancel')
    .description('cancel a message, or the resends of one that has left')
    .argument('<id>', "the message's id")
    .action(cancel);
}
