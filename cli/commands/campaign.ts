import { InvalidArgumentError, Option, type Command } from 'commander';
import type { CampaignView, ListView } from '../../api/campaign-view';
import { describeCampaign, describeCampaigns, describeList, headline } from '../campaign/describe';
import { sendCampaign } from '../campaign/send';
import { campaignPath, follow, type Following } from '../campaign/watch';
import { connect } from '../client';
import { agrees, requireConsent, type Consent } from '../consent';
import { CliError, EXIT } from '../exit';
import { clientCommand, type ClientOptions } from '../options';
import { outputTo, print } from '../output';

const EXAMPLE = `
Example, with single quotes so that the shell leaves the blanks alone:
  postrider campaign send examples/bills.csv --category bill --text '\${姓名}，本月电费\${金额}元。'`;

function parseRate(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text))))
    throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

async function status(id: string | undefined, options: ClientOptions & { watch?: boolean }): Promise<void> {
  if (id === undefined && options.watch) throw new CliError("--watch needs a campaign's id.", EXIT.usage);
  const client = connect(options);
  if (id === undefined)
    return print(options, await client.call<{ items: CampaignView[] }>('GET', '/v1/campaigns'), describeCampaigns);
  const campaign = await client.call<CampaignView>('GET', campaignPath(id));
  if (options.watch) await follow(client, campaign, options);
  else print(options, campaign, describeCampaign);
}

async function start(id: string, options: ClientOptions & Following): Promise<void> {
  const client = connect(options);
  await follow(client, await client.call<CampaignView>('POST', `${campaignPath(id)}/start`), options);
}

async function approve(id: string, options: ClientOptions & Consent): Promise<void> {
  requireConsent(options);
  const client = connect(options);
  const route = campaignPath(id);
  const draft = await client.call<CampaignView>('GET', route);
  console.error(
    `${describeCampaign(draft)}\n\n${describeList(await client.call<ListView>('GET', `${route}/recipients`))}`,
  );
  if (!(await agrees(options, 'Approve it?'))) throw new CliError('The campaign was not approved.');
  print(options, await client.call<CampaignView>('POST', `${route}/approve?revision=${draft.revision}`), headline);
}

function report(id: string, options: ClientOptions & { output?: string; rejects?: boolean }): Promise<void> {
  const { output, rejects } = options;
  return connect(options).download(`${campaignPath(id)}/${rejects ? 'rejects' : 'report'}`, () => outputTo(output));
}

const following = (command: Command): Command =>
  command
    .option('-w, --wait', 'stay until every message has ended, through closed hours and resends')
    .addOption(new Option('-d, --detach', 'return once it has started').conflicts('wait'));

const STEERINGS = {
  pause: "stop a campaign's wire until it is resumed",
  resume: 'let a paused campaign go on',
  cancel: 'stop a campaign for good',
};

export function addCampaign(program: Command): void {
  const group = program.command('campaign').description('send personal notices from a spreadsheet, and steer them');
  const withId = (name: string, description: string): Command =>
    clientCommand(group, name).description(description).argument('<id>', "the campaign's id");

  following(
    clientCommand(group, 'send')
      .description('check a list, show what would be sent, ask, and send it')
      .argument('<file>', 'a CSV or xlsx file with a header')
      .requiredOption('-c, --category <name>', 'the category, which sets priority, hours and resends')
      .option('-t, --text <text>', "the text; ${column} takes a row's value")
      .addOption(new Option('--template <name>', 'a template, in place of --text').conflicts('text'))
      .option('--name <name>', "the campaign's name (default: the file's)")
      .option('--send-at <instant>', 'not before this, such as 2027-01-31T09:00:00+08:00')
      .option('--rate <number>', 'at most this many messages a second', parseRate)
      .option('--phone-column <name>', 'the column of numbers, if its name is not a usual one')
      .option('--account-column <name>', 'the column of accounts, likewise')
      .option('--test <numbers>', "send the first row's text to these numbers before asking", (text) => text.split(','))
      .option('--rejects <file>', 'save the rejected and repeated rows as CSV')
      .addOption(new Option('--dry-run', 'check and show only').conflicts('test'))
      .option('-y, --yes', 'do not ask'),
  )
    .addHelpText('after', EXAMPLE)
    .action(sendCampaign);

  clientCommand(group, 'status')
    .description('show a campaign, or list the newest')
    .argument('[id]', "the campaign's id")
    .option('--watch', 'show its progress bar')
    .action(status);
  withId('approve', "look at someone else's draft, and approve it").option('-y, --yes', 'do not ask').action(approve);
  following(withId('start', 'start a draft')).action(start);
  for (const [action, description] of Object.entries(STEERINGS)) {
    withId(action, description).action(async (id: string, options: ClientOptions) =>
      print(options, await connect(options).call<CampaignView>('POST', `${campaignPath(id)}/${action}`), headline),
    );
  }
  withId('report', 'write every row with its status and times, as CSV')
    .option('-o, --output <file>', 'to this file (default: standard output)')
    .option('--rejects', 'only the rejected and repeated rows')
    .action(report);
}
