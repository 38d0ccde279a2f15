import { randomBytes } from 'node:crypto';
import { Connection } from '@temporalio/client';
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
  const connection = await Connection.connect({ address: temporalAddress() });
  try {
    const service = connection.workflowService;
    await service.registerNamespace({ namespace, workflowExecutionRetentionPeriod: { seconds: 86_400 } });
    await until('the namespace to be usable', () => service.countWorkflowExecutions({ namespace }));
  } finally {
    await connection.close();
  }
  return namespace;
}
