import { open } from 'node:fs/promises';
import path from 'node:path';
import type { CampaignView, ListView } from '../../api/campaign-view';
import { connect, queryOf, type ApiClient } from '../client';
import { agrees, requireConsent, type Consent } from '../consent';
import { CliError, EXIT } from '../exit';
import type { ClientOptions } from '../options';
import { figure, outputTo, print } from '../output';
import { describeList, headline } from './describe';
import { campaignPath, follow, type Following } from './watch';

interface SendOptions extends ClientOptions, Consent, Following {
  category: string;
  text?: string;
  template?: string;
  name?: string;
  sendAt?: string;
  rate?: number;
  phoneColumn?: string;
  accountColumn?: string;
  test?: string[];
  rejects?: string;
  dryRun?: boolean;
}

/** Shows what the draft would send. False if it is not to be sent. */
async function review(client: ApiClient, { id }: CampaignView, list: ListView, options: SendOptions): Promise<boolean> {
  const { json, dryRun, rejects, test, text } = options;
  if (dryRun) print(options, list, describeList);
  else (json ? console.error : console.log)(describeList(list));
  // Between double quotes, a shell turns each blank into nothing.
  if (text?.includes('${') === false && list.columns.length > (list.accountColumn ? 2 : 1))
    console.error(
      "The text has no ${blank}, so every row gets the same words. Put a text with blanks in 'single quotes'.",
    );
  if (rejects) await client.download(`${campaignPath(id)}/rejects`, () => outputTo(rejects));
  if (list.accepted === 0) throw new CliError('No row can be sent.');
  if (dryRun) return false;
  if (test) {
    const { items } = await client.call<{ items: { status: string }[] }>('POST', `${campaignPath(id)}/test`, {
      to: test,
    });
    console.error(`The test to ${test.join(', ')} is ${items[0]?.status}.`);
  }
  if (await agrees(options, `Send ${figure(list.accepted)} messages?`)) return true;
  throw new CliError('The campaign was not sent.');
}

export async function sendCampaign(file: string, options: SendOptions): Promise<void> {
  const { name = path.basename(file), category, text, template, sendAt, rate, phoneColumn, accountColumn } = options;
  if (text === undefined && template === undefined) throw new CliError('Give --text or --template.', EXIT.usage);
  if (!options.dryRun) requireConsent(options);
  const client = connect(options);
  const handle = await open(file);
  if ((await handle.stat()).isDirectory()) throw new CliError(`${file} is a directory.`, EXIT.usage);
  const fields = { name, category, text, template, sendAt, ratePerSecond: rate };
  const draft = await client.call<CampaignView>('POST', '/v1/campaigns', fields);
  const route = campaignPath(draft.id);

  let isWanted = false;
  try {
    const query = queryOf({ phoneColumn: phoneColumn || undefined, accountColumn: accountColumn || undefined });
    const list = await client.upload<ListView>(`${route}/recipients?${query}`, handle.createReadStream());
    isWanted = await review(client, draft, list, options);
  } finally {
    // A draft that stays behind sends nothing, so failing to delete it must not hide what went wrong before.
    if (!isWanted) await client.call('DELETE', route).catch(() => undefined);
  }
  if (!isWanted) return;

  const ready = await client.call<CampaignView>('GET', route);
  if (ready.waitingFor === 'approval') {
    print(options, ready, headline);
    console.error(
      `With another person's key: postrider campaign approve ${draft.id}\nAnd then: postrider campaign start ${draft.id}`,
    );
    process.exitCode = EXIT.timedOut;
    return;
  }
  // Said first, so that whoever loses the reply starts this campaign again, and does not make a second.
  console.error(`Starting campaign ${draft.id}`);
  await follow(client, await client.call<CampaignView>('POST', `${route}/start`), options);
}
