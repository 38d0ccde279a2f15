import { randomBytes } from 'node:crypto';
import { Client } from 'pg';
import { until } from './until';

function fromSetUp(name: string) {
  const value = process.env[name];
  if (!value) throw new Error('the shared servers are not started for this folder of tests: see jest.config.js');
  return value;
}

const freshName = () => `test_${randomBytes(6).toString('hex')}`;

export const temporalAddress = () => fromSetUp('TEST_TEMPORAL_ADDRESS');

/** Runs one statement on a connection of its own, and returns the rows. */
export async function query(databaseUrl: string, sql: string, values?: unknown[]) {
  const client = new Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a new, empty database on the shared server. */
export async function freshDatabase(): Promise<string> {
  const url = new URL(fromSetUp('TEST_DATABASE_URL'));
  const name = freshName();
  await query(url.href, `create database ${name}`);
  url.pathname = name;
  return url.href;
}

/** The name of a new namespace on the shared server, which is at `temporalAddress()`. */
export async function freshNamespace(): Promise<string> {
  const namespace = freshName();
  // As the UI's pages do it, which spares each test file the loading of a gRPC client.
  const url = `${fromSetUp('TEST_TEMPORAL_UI_URL')}/api/v1/namespaces`;
  const page = await fetch(`${url}/default`);
  await page.arrayBuffer();
  const token = /_csrf=([^;]*)/.exec(page.headers.get('set-cookie')!)![1];
  const reply = await fetch(url, {
    method: 'POST',
    headers: { cookie: `_csrf=${token}`, 'x-csrf-token': token },
    body: JSON.stringify({ namespace, workflowExecutionRetentionPeriod: '86400s' }),
  });
  if (!reply.ok) throw new Error(`Temporal refused a namespace: ${await reply.text()}`);
  await until('the namespace to be usable', async () => (await fetch(`${url}/${namespace}/workflow-count`)).ok);
  return namespace;
}
