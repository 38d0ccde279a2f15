import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessId } from './identity';

export interface ChildRecord extends ProcessId {
  /** Lower stages stop first. */
  stage: number;
}

const GRACE_MS = 10_000;

export function inStages<T extends { stage: number }>(all: T[]): T[][] {
  const stages = [...new Set(all.map(({ stage }) => stage))].sort((a, b) => a - b);
  return stages.map((stage) => all.filter((one) => one.stage === stage));
}

async function stopOrphan(orphan: ProcessId): Promise<void> {
  for (const signal of ['SIGINT', 'SIGKILL']) {
    if (!isRunning(orphan)) return;
    try {
      process.kill(orphan.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    const deadline = performance.now() + GRACE_MS;
    while (isRunning(orphan) && performance.now() < deadline) await sleep(25);
  }
}

/** Stops the children of a supervisor that died. A pid that now belongs to another process is left alone. */
export async function stopOrphans(children: ChildRecord[]): Promise<void> {
  for (const stage of inStages(children)) await Promise.all(stage.map(stopOrphan));
}
