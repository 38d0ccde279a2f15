import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listIfPresent } from '../files';
import { cacheDir, cachedBinDirs, installFromConda } from './conda';
import { ask, pathDirs } from './programs';
import { provide } from './provide';

/** The first server that starts workflows eagerly by default. */
export const OLDEST_SERVER = '1.29';

export const isNewEnough = (server = '0'): boolean => server.localeCompare(OLDEST_SERVER, 'en', { numeric: true }) >= 0;

const suits = (program: string): boolean =>
  isNewEnough(/Server (\d+\.\d+)/i.exec(ask(program, ['--version']) ?? '')?.[1]);

/** The SDK downloads the program only as part of starting a server. */
async function downloadWithSdk(downloadDir: string): Promise<void> {
  console.error(`Downloading the Temporal CLI into ${downloadDir}…`);
  fs.mkdirSync(downloadDir, { recursive: true });
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const server = await TestWorkflowEnvironment.createLocal({
    server: { executable: { type: 'cached-download', downloadDir } },
  });
  await server.teardown();
}

const downloadDir = (): string => path.join(cacheDir(), 'temporal-download');

export function findTemporal(): string | undefined {
  const usual = [path.join(os.homedir(), '.temporalio/bin'), '/opt/homebrew/bin', '/usr/local/bin', '/snap/bin'];
  return [
    ...[...pathDirs(), ...usual, ...cachedBinDirs(cacheDir())].map((dir) => path.join(dir, 'temporal')),
    ...listIfPresent(downloadDir()),
  ].find(suits);
}

/** The path of the Temporal CLI, which contains the development server. */
export function provideTemporal(signal: AbortSignal): Promise<string> {
  return provide(
    {
      title: `The Temporal CLI, with server ${OLDEST_SERVER} or later,`,
      find: findTemporal,
      installers: [
        (): Promise<void> => installFromConda('temporalio-cli', cacheDir(), signal),
        (): Promise<void> => downloadWithSdk(downloadDir()),
      ],
      systemCommands: { brew: 'brew install temporal', snap: 'snap install temporal' },
      advice: 'Or run `postrider up` with TEMPORAL_ADDRESS set to a server of your own.',
    },
    signal,
  );
}
