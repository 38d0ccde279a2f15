import { TEMPORAL_UI_PATH } from '../../core/runtime/settings';
import { labelled } from '../output';
import type { RunningPlatform } from './data-dir';

const table = (rows: Record<string, string | undefined>): string => labelled(Object.entries(rows), 13).join('\n');

const temporalUi = ({ url, temporal }: RunningPlatform): string | undefined =>
  temporal.uiUrl && `${url}${TEMPORAL_UI_PATH}/`;

/** The key to real traffic is not printed, since this output often ends up in a log. */
export function liveBanner(running: RunningPlatform, dataDir: string, firstLink?: string): string {
  const { url, keyFile } = running;
  const welcome = firstLink
    ? `\nTo become the first administrator, open this within an hour. It works once:\n\n  ${url}${firstLink}\n`
    : '';
  const key = `in ${keyFile ?? 'POSTRIDER_ADMIN_KEY'}`;
  return `
Postrider is ready.

${table({ Console: url, API: url, Key: key, 'Temporal UI': temporalUi(running), Data: dataDir })}
${welcome}
Ctrl-C stops everything.`;
}

export function demoBanner(running: RunningPlatform, dataDir: string, key: string, message: object, link = ''): string {
  const { url } = running;
  return `
Postrider is ready. This is the demo: its carriers are simulated, and nothing reaches a real handset.

${table({ Console: url + link, API: url, Key: key, 'Temporal UI': temporalUi(running), Data: dataDir })}

Send a message:

  curl ${url}/v1/messages -H 'Authorization: Bearer ${key}' -H 'Content-Type: application/json' -d '${JSON.stringify(message)}'

Then see it delivered, with the id from the reply:

  curl ${url}/v1/messages/ID -H 'Authorization: Bearer ${key}'

Or text in as a customer, and ask for a bill:

  npx postrider handset --data-dir '${dataDir}' DF

Ctrl-C stops everything.`;
}
