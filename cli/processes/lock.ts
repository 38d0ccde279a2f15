import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, ownId } from './identity';

export type LockResult = { release: () => void } | { heldBy: number };

function liveRival(dir: string, ownName: string): number | undefined {
  for (const name of fs.readdirSync(dir)) {
    const [, pid, start] = /^(\d+)-(.+)$/.exec(name) ?? [];
    if (!start || name === ownName) continue;
    if (isRunning({ pid: Number(pid), start })) return Number(pid);
    fs.rmSync(path.join(dir, name), { force: true });
  }
  return undefined;
}

/**
 * A lock that ends with its holder, where lock-file libraries wait for a timeout after a crash and can lose the lock
 * during a pause. Each contender leaves its name in `dir` and only then looks for others, so two can never both win.
 */
export async function lock(dir: string, patienceMs: number, signal?: AbortSignal): Promise<LockResult> {
  const { pid, start } = ownId();
  const name = `${pid}-${start}`;
  const release = (): void => fs.rmSync(path.join(dir, name), { force: true });
  const deadline = performance.now() + patienceMs;
  fs.mkdirSync(dir, { recursive: true });
  for (;;) {
    fs.writeFileSync(path.join(dir, name), '');
    const heldBy = liveRival(dir, name);
    if (heldBy === undefined) return { release };
    release();
    if (performance.now() > deadline) return { heldBy };
    await sleep(20 + Math.random() * 100, undefined, { signal });
  }
}
