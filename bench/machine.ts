// What a figure has to be quoted with.
import os from 'node:os';
import { Connection } from '@temporalio/client';
import { Client } from 'pg';
import type { RunningPlatform } from '../cli/launcher/data-dir';

export function describeHardware(): string {
  const memory = `${(os.totalmem() / 2 ** 30).toFixed(1)} GiB`;
  const system = `${os.type()} ${os.release()} ${os.arch()}`;
  return `${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? 'an unknown processor'}, ${memory}, ${system}`;
}

/** As the running servers report them. */
export async function serverVersions({ databaseUrl, temporal }: RunningPlatform): Promise<Record<string, string>> {
  const database = new Client(databaseUrl);
  const connection = Connection.lazy({ address: temporal.address });
  try {
    await database.connect();
    const { rows } = await database.query<{ version: string }>(
      `SELECT format('%s (fsync %s, synchronous_commit %s)', split_part(current_setting('server_version'), ' ', 1),
        current_setting('fsync'), current_setting('synchronous_commit')) AS version`,
    );
    const { serverVersion } = await connection.workflowService.getSystemInfo({});
    return { PostgreSQL: rows[0]?.version ?? '', Temporal: `${serverVersion} (development server)` };
  } finally {
    await Promise.all([database.end(), connection.close()]);
  }
}
