// One activity works through all of a step's units, so that a unit costs Temporal nothing.
import { durationMs } from '../../core/domain/duration';
import { MAX_UNITS, parallelOf } from '../../core/domain/pipelines/definition';
import { readJsonRows } from '../../core/store/pipelines/source-sql';
import { readRunInput } from '../../core/store/pipelines/steps';
import { countUnits, insertUnits, readDueUnits, type DueUnit } from '../../core/store/pipelines/units';
import { attemptUnit } from './attempt';
import { recoverUnits } from './recovery';
import type { StepEnd, StepWork } from './step-work';

const PAGE = 100;

async function readRows(work: StepWork, query: string): Promise<string[]> {
  const input = await work.record((db) => readRunInput(db, work.run.id));
  const rows = await work.withRetries(() =>
    work.onSource((connection) => readJsonRows(connection, query, input, MAX_UNITS + 1)),
  );
  if (rows.length > MAX_UNITS) throw new Error(`forEach gives over ${MAX_UNITS} rows. Let each unit do more`);
  return rows;
}

async function* dueUnits(work: StepWork): AsyncGenerator<DueUnit> {
  for (let after = 0; ;) {
    const units = await work.record((db) => readDueUnits(db, work.held, after, PAGE));
    yield* units;
    if (units.length < PAGE) return;
    after = units.at(-1)?.unit ?? after;
  }
}

/** A lane that throws closes the queue, and the others finish what they have begun. */
async function runDueUnits(work: StepWork): Promise<void> {
  const queue = dueUnits(work);
  const lane = async (): Promise<void> => {
    for (let next; !(next = await queue.next()).done;) {
      const unit = next.value;
      try {
        while (await work.withRetries(() => attemptUnit(work, unit)))
          await work.pause(durationMs(work.step.retryDelay));
      } catch (error) {
        await queue.return(undefined);
        throw error;
      }
    }
  };
  const lanes = Array.from({ length: work.held.parallel ?? parallelOf(work.step) }, lane);
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}

export async function runUnits(work: StepWork): Promise<StepEnd> {
  const { core, held, step } = work;
  if (held.expanded) {
    await recoverUnits(work);
  } else {
    const rows = step.forEach ? await readRows(work, step.forEach) : ['{}'];
    await insertUnits(core.slowDb, held, rows);
  }
  for (;;) {
    await runDueUnits(work);
    const counts = (await work.record((db) => countUnits(db, held.run, held.position))).get(held.position) ?? {};
    const { succeeded = 0, failed = 0, unknown = 0, ...open } = counts;
    if (Object.keys(open).length === 0) {
      const troubles = [failed > 0 && `${failed} failed`, unknown > 0 && `${unknown} may have committed`].filter(
        Boolean,
      );
      if (troubles.length === 0) return { status: 'succeeded', message: null };
      return { status: 'failed', message: `Of ${succeeded + failed + unknown}, ${troubles.join(' and ')}` };
    }
    // The last holder claimed one more as the step changed hands, or this one is about to hear that it must stop.
    await work.pause(50);
    await recoverUnits(work);
  }
}
