import type { RunningPlatform } from './data-dir';

function table(rows: Record<string, string | undefined>): string {
  return Object.entries(rows)
    .flatMap(([label, value]) => (value ? `  ${label.padEnd(13)}${value}` : []))
    .join('\n');
}

/** The key to real traffic is not printed, since this output often ends up in a log. */
export function liveBanner({ url, keyFile, temporal }: RunningPlatform, dataDir: string): string {
  const key = `in ${keyFile ?? 'POSTRIDER_ADMIN_KEY'}`;
  return `
Postrider is ready.

${table({ API: url, Key: key, 'Temporal UI': temporal.uiUrl, Data: dataDir })}

Ctrl-C stops everything.`;
}

export function demoBanner({ url, temporal }: RunningPlatform, dataDir: string, key: string, message: object): string {
  return `
Postrider is ready. This is the demo: its carriers are simulated, and nothing reaches a real handset.

${table({ API: url, Key: key, 'Temporal UI': temporal.uiUrl, Data: dataDir })}

Send a message:

  curl ${url}/v1/messages -H 'Authorization: Bearer ${key}' -H 'Content-Type: application/json' -d '${JSON.stringify(message)}'

Then see it delivered, with the id from the reply:

  curl ${url}/v1/messages/ID -H 'Authorization: Bearer ${key}'

Or text in as a customer, and ask for a bill:

  npx postrider handset --data-dir '${dataDir}' DF

Ctrl-C stops everything.`;
}
