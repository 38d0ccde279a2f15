// docs/faults.md says how to make the long run.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { seededRandom } from '../../core/carriers/simulator/fate';
import { MINUTE_MS } from '../../core/domain/duration';
import { TARGETS, type Target } from './fuzz/targets';
import { MINUTES, say, SEED } from './run';

const SHORT_RUN = 1000;
const BATCH = 100;
const MEMORY_MB = 256;
/** For a whole batch, which usually takes some milliseconds. */
const HANG_MS = MINUTE_MS;

/** The input that the thread is at, which can be read even when it hangs. */
const place = new Int32Array(new SharedArrayBuffer(4));
let thread: Worker | undefined;
afterAll(() => thread?.terminate());

async function parse({ name, parser, settings }: Target, inputs: Buffer[]) {
  thread ??= new Worker(path.join(__dirname, 'fuzz/parsers.js'), {
    workerData: place,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_MB },
  });
  thread.postMessage({ parser, settings, inputs: inputs.map((input) => new Uint8Array(input)) });
  try {
    const [outcome] = await once(thread, 'message', { signal: AbortSignal.timeout(HANG_MS) });
    if (outcome.error) throw new Error(outcome.error);
    expect(outcome.bufferBytes).toBeLessThan(MEMORY_MB * 2 ** 20);
    return outcome;
  } catch (error) {
    await thread.terminate();
    thread = undefined;
    const file = path.join(os.tmpdir(), `postrider-fuzz-${name.replace(' ', '-')}-${SEED}`);
    writeFileSync(file, inputs[Atomics.load(place, 0)]);
    throw new Error(`With FAULT_SEED=${SEED}, on the input in ${file}: ${(error as Error).message}`, { cause: error });
  }
}

test.each(TARGETS)(
  '$name: damaged input gives a value or a refusal',
  async (target) => {
    const random = seededRandom(SEED);
    const draw = (below: number) => Math.floor(random() * below);
    const endAt = Date.now() + (MINUTES * MINUTE_MS) / TARGETS.length;
    const total = { inputs: 0, values: 0, slowestMs: 0 };
    while (total.inputs < SHORT_RUN * (target.share ?? 1) || Date.now() < endAt) {
      const inputs = Array.from({ length: BATCH }, () => target.make(draw));
      const { values, slowestMs } = await parse(target, inputs);
      total.inputs += BATCH;
      total.values += values;
      total.slowestMs = Math.max(total.slowestMs, Math.round(slowestMs));
    }
    if (MINUTES) say(`${target.name}, with FAULT_SEED=${SEED}: ${JSON.stringify(total)}`);
    // Damage that is always refused would say nothing of the parser's depths.
    expect(total.values).toBeGreaterThan(0);
  },
  (3 + MINUTES) * MINUTE_MS,
);
