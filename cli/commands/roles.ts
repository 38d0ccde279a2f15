import type { Command } from 'commander';
import type { RunningRole, Settings } from '../../core/runtime/settings';
import { reportReady, stopRequested } from '../signals';

interface Role {
  description: string;
  /** Each role loads only its own code: the API has no use for Temporal's worker. */
  start: (settings: Settings) => Promise<RunningRole>;
}

const ROLES: Record<string, Role> = {
  api: {
    description: 'run the HTTP API alone',
    start: async (settings) => (await import('../../api/server')).startApi(settings),
  },
  worker: {
    description: 'run the workflows and their activities alone',
    start: async (settings) => (await import('../../workers/worker')).startWorker(settings),
  },
  gateway: {
    description: 'run the carrier links alone',
    start: async (settings) => (await import('../../workers/gateway')).startGateway(settings),
  },
};

async function runRole(name: string, { start }: Role): Promise<never> {
  const stopping = stopRequested();
  const settings = (await import('../settings')).checkedSettings(process.env, name === 'api');
  const { log } = await import('../../core/runtime/log');
  log.setBindings({ role: name });
  const crash = (err: unknown): never => {
    log.fatal({ err }, 'crashed');
    process.exit(1);
  };
  process.on('uncaughtException', crash);

  const running = await start(settings).catch(crash);
  if (settings.healthPort) await (await import('../health')).serveHealth(running, settings.healthPort).catch(crash);
  reportReady();
  await stopping;
  await running.stop().catch(crash);
  process.exit(0);
}

export function addRoles(program: Command): void {
  for (const [name, role] of Object.entries(ROLES)) {
    program
      .command(name)
      .description(role.description)
      .addHelpText('after', '\nNeeds DATABASE_URL, TEMPORAL_ADDRESS and POSTRIDER_SECRET; see docs/running.md.')
      .action(() => runRole(name, role));
  }
}
