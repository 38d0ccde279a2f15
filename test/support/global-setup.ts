import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
// From the build, because the supervisor runs one of its own files as a process.
import { startPostgres } from '../../dist/cli/embedded/postgres';
import { prepareTemporal } from '../../dist/cli/embedded/temporal';
import { Supervisor } from '../../dist/cli/processes/supervisor';

/** One PostgreSQL and one Temporal for the whole run. Tests reach them through servers.ts. */
export default async function globalSetup() {
  const dataDir = mkdtempSync(path.join(os.tmpdir(), 'postrider-test-'));
  const supervisor = await Supervisor.open(dataDir);
  globalThis.stopTestServers = async () => {
    await supervisor.close();
    rmSync(dataDir, { recursive: true, force: true });
  };
  try {
    const temporal = await prepareTemporal(supervisor, 'default', { disposable: true });
    const [postgres] = await Promise.all([startPostgres(supervisor), temporal.start()]);
    process.env.TEST_DATABASE_URL = postgres.url;
    process.env.TEST_TEMPORAL_ADDRESS = temporal.address;
    process.env.TEST_TEMPORAL_UI_URL = temporal.uiUrl;
    process.env.TEST_CODE_CACHE = mkdtempSync(path.join(dataDir, 'code-'));
  } catch (error) {
    await globalThis.stopTestServers();
    throw error;
  }
}
