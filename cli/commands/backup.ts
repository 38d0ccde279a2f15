import path from 'node:path';
import type { Command } from 'commander';
import type { HeldView, RestoreView } from '../../api/routes/restore';
import { connect } from '../client';
import { CliError } from '../exit';
import type { Installation } from '../installation';
import { clientCommand, installationOption, type ClientOptions } from '../options';
import { print } from '../output';

const HELD = 'What was unfinished is held. Start Postrider, and then see `postrider restored`.';

const find = async ({ dataDir }: { dataDir?: string }): Promise<Installation> =>
  new (await import('../installation')).Installation(dataDir);

async function backup(dir: string, options: { dataDir?: string; secret: boolean }): Promise<void> {
  const { takeBackup } = await import('../backup/take');
  const installation = await find(options);
  const lacking = await takeBackup(installation, path.resolve(dir), options.secret);
  if (lacking.length > 0) {
    throw new CliError(
      `${dir} holds the database, but lacks the archives ${lacking.join(', ')}, which are not whole in ` +
        `${installation.archiveDir}. Check POSTRIDER_ARCHIVE_DIR and its mount, and back up again.`,
    );
  }
  console.log(
    options.secret
      ? `Backed up to ${dir}. It holds customers' data and the secret to the carrier passwords, so keep it private.`
      : `Backed up to ${dir}. A restore will need POSTRIDER_SECRET, which it does not hold.`,
  );
}

async function restore(dir: string, options: { dataDir?: string }): Promise<void> {
  const { restoreBackup } = await import('../backup/restore');
  const { takenAt } = await restoreBackup(await find(options), path.resolve(dir));
  console.log(`Restored the back-up of ${takenAt}.\n${HELD}`);
}

async function hold(options: { dataDir?: string }): Promise<void> {
  await (await import('../backup/restore')).holdAfterOwnRestore(await find(options));
  console.log(HELD);
}

const listWork = ({ messages, campaigns, runs }: HeldView): string =>
  [
    `  Messages   ${messages}`,
    ...campaigns.map((id) => `  Campaign   ${id}`),
    ...runs.map((id) => `  Run        ${id}`),
  ].join('\n');

function describeHold({ held }: RestoreView): string {
  if (!held) return 'Nothing is held after a restore.';
  return `${held.cause}. Since ${held.since} this is held, because it may have gone after the back-up:

${listWork(held)}

Scheduled pipeline runs wait too. New messages go as usual. To end the hold:

  postrider restored release   sends it all; some customers may get a second copy
  postrider restored cancel    sends none of it; some customers may get no copy`;
}

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description('back up the database, the secret and the archives, whether or not Postrider is running')
    .argument('<dir>', 'a new directory')
    .addOption(installationOption())
    .option('--no-secret', 'leave out the secret, which is then to be kept elsewhere')
    .action(backup);
  program
    .command('restore')
    .description('restore a back-up into a new data directory, or the empty database at DATABASE_URL')
    .argument('<dir>', "the back-up's directory")
    .addOption(installationOption())
    .action(restore);

  const restored = program.command('restored').description('show or end the hold that follows a restore');
  clientCommand(restored, 'show', { isDefault: true })
    .description('show what is held')
    .action(async (options: ClientOptions) =>
      print(options, await connect(options).wait<RestoreView>('GET', '/v1/restore'), describeHold),
    );
  for (const [how, description, done] of [
    ['release', 'send all that is still held, and end the hold', 'Released'],
    ['cancel', 'cancel all that is still held, and end the hold', 'Canceled'],
  ] as const) {
    clientCommand(restored, how)
      .description(description)
      .action(async (options: ClientOptions) => {
        const ended = await connect(options).wait<HeldView>('POST', `/v1/restore/${how}`);
        print(options, ended, () => `${done}:\n${listWork(ended)}`);
      });
  }
  restored
    .command('hold')
    .description('begin the hold, before starting on data that was put back by a snapshot or a file copy')
    .addOption(installationOption())
    .action(hold);
}
