// Settles the units that another worker, dead or alive, has left in flight.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../../core/domain/pipelines/definition';
import { endTransaction, readFate, type SourceTransaction } from '../../core/store/pipelines/source-sql';
import { endAttempt, markSucceeded, readUnitsInFlight, type Ending } from '../../core/store/pipelines/units';
import { describeError, type StepWork } from './step-work';

const ASK_FOR_MS = 60_000;
const ASK_EVERY_MS = 100;
const STOPPED = 'Its worker stopped';

export const IN_DOUBT: Ending = {
  status: 'unknown',
  code: null,
  message: 'The source cannot tell whether this committed: it has crashed or been replaced since',
};

export const cutOff = ({ commitsItself }: Step, why: string): Ending =>
  commitsItself
    ? { status: 'unknown', code: null, message: `${why}. It commits by itself, so some or all of it may be done` }
    : { status: 'pending', code: null, message: why };

/**
 * Whether a transaction that had leave to commit did. A job with no transaction of ours had finished by then.
 * This goes on after a cancel, so that the record is true. If it throws, the unit stays `committing` for a resume.
 */
export async function askFate(
  work: StepWork,
  begun: SourceTransaction | null | undefined,
): Promise<'committed' | 'aborted' | null> {
  if (!begun) return 'committed';
  const deadline = performance.now() + ASK_FOR_MS;
  for (let why = 'it is still in progress'; ; await sleep(ASK_EVERY_MS, undefined, { signal: work.closing })) {
    try {
      const fate = await work.sources.use(work.source, work.closing, async (connection) => {
        await endTransaction(connection, begun);
        return readFate(connection, begun);
      });
      if (fate !== 'in progress') return fate;
    } catch (error) {
      why = describeError(error);
    }
    if (performance.now() > deadline) throw new Error(`Could not learn whether a unit committed: ${why}`);
  }
}

/**
 * The ending of an attempt that broke off without leave to commit, if some of its work may stand all the same.
 * A procedure cannot commit within our transaction, but plain SQL can.
 */
export async function findDoubt(
  work: StepWork,
  begun: SourceTransaction | null | undefined,
  why: string,
): Promise<Ending | undefined> {
  const { commitsItself, sql = '' } = work.step;
  if (commitsItself) return cutOff(work.step, why);
  if (!begun || !/\b(commit|end)\b/i.test(sql)) return undefined;
  // After a rollback of its own, what it commits is a transaction whose id we do not have.
  if ((await askFate(work, begun)) === 'aborted' && !/\b(rollback|abort)\b/i.test(sql)) return undefined;
  return { status: 'unknown', code: null, message: `${why}. Its SQL may have committed, which needs commitsItself` };
}

export async function recoverUnits(work: StepWork): Promise<void> {
  const interrupted = cutOff(work.step, STOPPED);
  for (let units; (units = await work.record((db) => readUnitsInFlight(db, work.held))).length > 0;) {
    for (const unit of units) {
      const { status, begun } = unit;
      if (status === 'running') {
        const ending = (await findDoubt(work, begun, STOPPED)) ?? interrupted;
        const taken = await work.record((db) => endAttempt(db, unit, status, ending));
        // It can no longer commit, but its locks would hold up the next attempt.
        if (taken && begun)
          await work.sources.use(work.source, work.closing, (connection) => endTransaction(connection, begun));
        continue;
      }
      const fate = await askFate(work, begun);
      if (fate === 'committed') await work.record((db) => markSucceeded(db, unit));
      else await work.record((db) => endAttempt(db, unit, status, fate ? interrupted : IN_DOUBT));
    }
  }
}
