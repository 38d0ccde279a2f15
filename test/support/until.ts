import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Waits for `check` to give something truthy, and returns it. A check that throws is tried again too. */
export async function until<T>(what: string, check: () => T | Falsy | Promise<T | Falsy>, limitMs = 60_000) {
  const deadline = performance.now() + limitMs;
  for (;;) {
    let cause: unknown;
    try {
      const found = await check();
      if (found) return found as T;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`waited ${limitMs} ms for ${what}`, { cause });
    await sleep(25);
  }
}
