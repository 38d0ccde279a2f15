import { readSettings, type Settings } from '../../core/runtime/settings';
import { ApiClient } from '../client';
import type { Installation } from '../installation';
import { checkDatabase } from './database';
import { failure, ok, warning, type Finding } from './finding';
import { checkCertificates, checkDisks, checkNode, checkPrograms } from './machine';
import { checkTemporal } from './temporal';

/** Stands for what `up` would generate, or take from its embedded servers. */
const UNKNOWN = 'not known until it starts';

function settingsOf({ running, databaseUrl, secret }: Installation): Settings {
  const settings = readSettings({
    ...process.env,
    DATABASE_URL: databaseUrl ?? UNKNOWN,
    TEMPORAL_ADDRESS: process.env.TEMPORAL_ADDRESS || UNKNOWN,
    POSTRIDER_SECRET: secret ?? UNKNOWN,
  });
  if (!running) return settings;
  const temporal = 'temporal' in running.pids ? running.temporal : { ...settings.temporal, ...running.temporal };
  return { ...settings, temporal };
}

async function checkApi({ running }: Installation): Promise<Finding[]> {
  if (!running) return [];
  try {
    await new ApiClient(running.url, '', running.certificateFile).call('GET', '/readyz');
    return [ok('api', `It is ready at ${running.url}`)];
  } catch (error) {
    return [failure('api', (error as Error).message, 'Read the log of `postrider up`.')];
  }
}

const stopped = (check: string, { dataDir }: Installation): Finding =>
  warning(check, `Not checked, since nothing is running on ${dataDir}`, 'Start `postrider up`, or give --data-dir.');

async function reachDatabase(installation: Installation): Promise<Finding[]> {
  if (!installation.databaseUrl) return [stopped('database', installation)];
  return installation
    .withDatabase((db) => checkDatabase(db, installation))
    .catch((error: Error) => [failure('database', error.message, 'Start it, or correct DATABASE_URL.')]);
}

/** Changes nothing, and starts nothing. */
export async function examine(installation: Installation): Promise<Finding[]> {
  const local = [checkNode(), ...checkPrograms(installation), ...checkDisks(installation)];
  let settings: Settings;
  try {
    settings = settingsOf(installation);
  } catch (error) {
    return [...local, failure('settings', (error as Error).message, 'Correct it, and check again.')];
  }
  // First and alone: on a busy machine, setting up Temporal's client outlasts the wait for a connection.
  const database = await reachDatabase(installation);
  const remote = await Promise.all([
    settings.temporal.address === UNKNOWN ? [stopped('temporal', installation)] : checkTemporal(settings.temporal),
    checkApi(installation),
  ]);
  return [...local, ...checkCertificates(settings, installation), ...database, ...remote.flat()];
}
