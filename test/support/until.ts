import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Waits for `check` to give something truthy, and returns it. A check that throws is tried again too. */
export async function until<T>(what: string, check: () => T | Falsy | Promise<T | Falsy>, limitMs = 60_000) {
  const start = performance.now();
  for (;;) {
    let cause: unknown;
    let isRemote = false;
    try {
      const checking = check();
      isRemote = typeof (checking as Promise<T>)?.then === 'function';
      const found = await checking;
      if (found) return found as T;
    } catch (error) {
      cause = error;
    }
    const waitedMs = performance.now() - start;
    if (waitedMs > limitMs) throw new Error(`waited ${limitMs} ms for ${what}`, { cause });
    // Many tests wait at once, and their requests would take the processor from what they wait for.
    await sleep(isRemote ? Math.min(400, 40 + waitedMs / 6) : 25);
  }
}
