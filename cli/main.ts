#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { ApiError } from './client';
import { addArchive } from './commands/archive';
import { addBackup } from './commands/backup';
import { addCampaign } from './commands/campaign';
import { addCancel } from './commands/cancel';
import { addChannel } from './commands/channel';
import { addDoctor } from './commands/doctor';
import { addHandset } from './commands/handset';
import { addPipeline } from './commands/pipeline';
import { addRoles } from './commands/roles';
import { addSend } from './commands/send';
import { addSettings } from './commands/settings';
import { addSimulate } from './commands/simulate';
import { addStatus } from './commands/status';
import { addUp } from './commands/up';
import { addUser } from './commands/user';
import { CliError, EXIT, type ExitCode } from './exit';
import { PACKAGE } from './package';

const EXIT_CODES = `
Exit codes:
  ${EXIT.ok}  done
  ${EXIT.failed}  refused by the API, or failed
  ${EXIT.usage}  wrong arguments or settings
  ${EXIT.unreachable}  the API is not running, or is unavailable
  ${EXIT.notDelivered}  --wait: a message failed or was canceled
  ${EXIT.timedOut}  the message is still on its way, or the campaign awaits approval`;

const program = new Command('postrider')
  .description('An SMS platform for utilities, on Temporal and PostgreSQL.')
  .version(PACKAGE.version)
  .addHelpText('afterAll', EXIT_CODES)
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride();

for (const add of [
  addUp,
  addSend,
  addStatus,
  addCancel,
  addCampaign,
  addChannel,
  addPipeline,
  addArchive,
  addSettings,
  addUser,
  addSimulate,
  addHandset,
  addRoles,
  addBackup,
  addDoctor,
])
  add(program);

let wantsJson = false;
program.hook('preAction', (_, command) => {
  wantsJson = Boolean(command.opts().json);
});

function report(error: unknown): ExitCode {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (wantsJson && error instanceof ApiError) console.log(JSON.stringify(error.problem, null, 2));
  const explainsItself = error instanceof CliError || (error instanceof Error && 'syscall' in error);
  console.error('postrider:', explainsItself ? error.message : error);
  return error instanceof CliError ? error.exitCode : EXIT.failed;
}

program.parseAsync().catch((error: unknown) => {
  const exitCode = report(error);
  // Exiting at once could cut off output that is still on its way into a pipe.
  process.stdout.write('', () => process.exit(exitCode));
});
