import { Option, type Command } from 'commander';
import type { LinkView, UserView } from '../../api/routes/users';
import { connect } from '../client';
import { clientCommand, type ClientOptions } from '../options';
import { print } from '../output';

const pathOf = (name: string): string => `/v1/users/${encodeURIComponent(name)}`;

async function printLink(options: ClientOptions, path: string, body?: object): Promise<void> {
  const api = connect(options);
  const describe = ({ link, expiresAt }: LinkView): string =>
    `This link chooses the password. It works once, until ${expiresAt}:\n\n  ${api.url}${link}`;
  print(options, await api.call<LinkView>('POST', path, body), describe);
}

async function list(options: ClientOptions): Promise<void> {
  const line = ({ name, role, hasPassword }: UserView): string =>
    `${role.padEnd(10)}${name}${hasPassword ? '' : ' (no password)'}`;
  const users = await connect(options).call<{ items: UserView[] }>('GET', '/v1/users');
  print(options, users, ({ items }) => items.map(line).join('\n') || 'There are no users.');
}

async function remove(name: string, options: ClientOptions): Promise<void> {
  print(options, await connect(options).call('DELETE', pathOf(name)), () => `Removed ${name}.`);
}

export function addUser(program: Command): void {
  const user = program.command('user').description("manage the console's users");
  clientCommand(user, 'list').description('list the users').action(list);
  clientCommand(user, 'add')
    .description('invite a user, and print a one-time link')
    .argument('<name>')
    .addOption(new Option('--role <role>', 'viewer, operator or admin').makeOptionMandatory())
    .action((name: string, options: ClientOptions & { role: string }) =>
      printLink(options, '/v1/users', { name, role: options.role }),
    );
  clientCommand(user, 'reset')
    .description("end a user's password and sessions, and print a one-time link")
    .argument('<name>')
    .action((name: string, options: ClientOptions) => printLink(options, `${pathOf(name)}/reset`));
  clientCommand(user, 'remove').description('remove a user').argument('<name>').action(remove);
}
