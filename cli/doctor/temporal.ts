import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import type { TemporalSettings } from '../../core/runtime/settings';
import { TASK_QUEUES } from '../../workflows/contract';
import { isNewEnough, OLDEST_SERVER } from '../embedded/temporal-program';
import { failure, ok, type Finding } from './finding';

const PATIENCE_MS = 30_000;
/** A role that has just started connects in the background. */
const FIRST_POLL_MS = 20_000;
/** A poll lasts about a minute, and the server remembers one for five. */
const POLLED_WITHIN_S = 100;
const TASK_TYPE = { workflow: 1, activity: 2 };
const POLLERS = [
  { role: 'worker', name: TASK_QUEUES.messages, taskQueueType: TASK_TYPE.workflow },
  { role: 'gateway', name: TASK_QUEUES.gateways, taskQueueType: TASK_TYPE.activity },
];

async function checkPollers({ workflowService }: Connection, namespace: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { role, name, taskQueueType } of POLLERS) {
    const { pollers } = await workflowService.describeTaskQueue({ namespace, taskQueue: { name }, taskQueueType });
    const isPolled = pollers.some((one) => Date.now() / 1000 - Number(one.lastAccessTime?.seconds) < POLLED_WITHIN_S);
    const advice = `Start \`postrider ${role}\` with this TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE, or read its log.`;
    findings.push(
      isPolled ? ok('workers', `A ${role} polls ${name}`) : failure('workers', `No ${role} polls ${name}`, advice),
    );
  }
  return findings;
}

async function awaitPollers(connection: Connection, namespace: string): Promise<Finding[]> {
  for (const until = performance.now() + FIRST_POLL_MS; ; await sleep(500)) {
    const findings = await checkPollers(connection, namespace);
    if (findings.every(({ level }) => level === 'ok') || performance.now() > until) return findings;
  }
}

export async function checkTemporal({ address, namespace, apiKey, tls }: TemporalSettings): Promise<Finding[]> {
  const connection = Connection.lazy({ address, apiKey, tls: tls ?? false });
  let advice = 'Start it, or correct TEMPORAL_ADDRESS and the TEMPORAL_TLS settings.';
  try {
    return await connection.withDeadline(Date.now() + PATIENCE_MS, async () => {
      const { serverVersion } = await connection.workflowService.getSystemInfo({});
      advice = `Correct TEMPORAL_NAMESPACE, or run \`temporal operator namespace create -n ${namespace}\`.`;
      await connection.workflowService.describeNamespace({ namespace });
      // Temporal Cloud gives no version.
      const server =
        serverVersion && !isNewEnough(serverVersion)
          ? failure('temporal', `Temporal ${serverVersion} is too old`, `Upgrade it to ${OLDEST_SERVER} or later.`)
          : ok('temporal', `Temporal ${serverVersion} at ${address}, namespace ${namespace}`);
      return [server, ...(await awaitPollers(connection, namespace))];
    });
  } catch (error) {
    return [failure('temporal', `${address}: ${(error as Error).message}`, advice)];
  } finally {
    await connection.close();
  }
}
