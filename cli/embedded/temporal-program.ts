import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listIfPresent } from '../files';
import { cacheDir, cachedBinDirs, installFromConda } from './conda';
import { ask, pathDirs } from './programs';
import { provide } from './provide';

/** The first server that starts workflows eagerly by default. */
const OLDEST_SERVER = '1.29';

function suits(program: string): boolean {
  const server = /Server (\d+\.\d+)/i.exec(ask(program, ['--version']) ?? '')?.[1];
  return server !== undefined && server.localeCompare(OLDEST_SERVER, 'en', { numeric: true }) >= 0;
}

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

/** The path of the Temporal CLI, which contains the development server. */
export function provideTemporal(signal: AbortSignal): Promise<string> {
  const cache = cacheDir();
  const downloads = path.join(cache, 'temporal-download');
  const usual = [path.join(os.homedir(), '.temporalio/bin'), '/opt/homebrew/bin', '/usr/local/bin', '/snap/bin'];
  const candidates = (): string[] => [
    ...[...pathDirs(), ...usual, ...cachedBinDirs(cache)].map((dir) => path.join(dir, 'temporal')),
    ...listIfPresent(downloads),
  ];
  return provide(
    {
      title: `The Temporal CLI, with server ${OLDEST_SERVER} or later,`,
      find: () => candidates().find(suits),
      installers: [
        (): Promise<void> => installFromConda('temporalio-cli', cache, signal),
        (): Promise<void> => downloadWithSdk(downloads),
      ],
      systemCommands: { brew: 'brew install temporal', snap: 'snap install temporal' },
      advice: 'Or run `postrider up` with TEMPORAL_ADDRESS set to a server of your own.',
    },
    signal,
  );
}
