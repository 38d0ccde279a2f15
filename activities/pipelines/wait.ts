import { durationMs } from '../../core/domain/duration';
import type { Step } from '../../core/domain/pipelines/definition';
import { storableMessage } from '../../core/domain/pipelines/job';
import { allowForWait } from '../../core/store/pipelines/runs';
import { readJsonRows } from '../../core/store/pipelines/source-sql';
import { readRunInput } from '../../core/store/pipelines/steps';
import { callHttp } from './http';
import { describeError, type StepEnd, type StepWork } from './step-work';

type Wait = NonNullable<Step['wait']>;

/** True, or else what there is to say. */
async function look(work: StepWork, { query, http = '' }: Wait, limitMs: number): Promise<true | string | null> {
  const input = await work.record((db) => readRunInput(db, work.run.id));
  try {
    if (query) {
      const [row] = await work.onSource((connection) => readJsonRows(connection, query, input, 1), limitMs);
      const [first] = row ? Object.values(JSON.parse(row) as Record<string, unknown>) : [false];
      return (first !== false && first !== 0 && first !== null) || null;
    }
    const { code, message = null } = await callHttp(work, { url: http, input, key: Date.now(), limitMs });
    return code === 0 || message;
  } catch (error) {
    // The table itself may be what has yet to arrive.
    work.stopped.throwIfAborted();
    return describeError(error);
  }
}

export async function waitForData(work: StepWork, wait: Wait): Promise<StepEnd> {
  const startedAt = work.held.startedAt ?? Date.now();
  const leftMs = (): number => startedAt + durationMs(wait.deadline) - Date.now();
  const [everyMs, timeoutMs] = [durationMs(wait.every), durationMs(work.step.timeout)];
  for (let said; ; await work.pause(Math.min(everyMs, Math.max(leftMs(), 0)))) {
    const found = await look(work, wait, Math.min(timeoutMs, Math.max(leftMs(), everyMs, 5000)));
    if (found === true) {
      await work.record((db) =>
        allowForWait(db, work.run.id, Math.min(Date.now() - startedAt, durationMs(wait.deadline))),
      );
      return { status: 'succeeded', message: null };
    }
    const detail = found ? `: ${storableMessage(found)}` : '';
    if (leftMs() <= 0) return { status: 'failed', message: `The data did not arrive within ${wait.deadline}${detail}` };
    if (detail !== said) await work.say('waiting', `Waits for data${(said = detail)}`);
  }
}
