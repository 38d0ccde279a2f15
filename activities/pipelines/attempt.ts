// One attempt at one unit.
import { randomUUID } from 'node:crypto';
import { DatabaseError } from 'pg';
import { runParamsSchema, type JobResult } from '../../core/domain/pipelines/job';
import { check, Refusal } from '../../core/domain/refusal';
import { beginJob, runJob, showParams, type SourceTransaction } from '../../core/store/pipelines/source-sql';
import {
  claimUnit,
  endAttempt,
  markCommitting,
  markSucceeded,
  type Attempt,
  type DueUnit,
  type Ending,
} from '../../core/store/pipelines/units';
import { callHttp } from './http';
import { askFate, cutOff, findDoubt, IN_DOUBT } from './recovery';
import { describeError, type StepWork } from './step-work';

class UnitAttempt {
  readonly #key: Attempt;
  /** Where this attempt has put the unit. */
  #status: 'running' | 'committing' | undefined;
  #begun: SourceTransaction | undefined;

  constructor(
    private readonly work: StepWork,
    private readonly unit: DueUnit,
  ) {
    this.#key = { run: work.held.run, position: work.held.position, unit: unit.unit, token: randomUUID() };
  }

  async run(): Promise<boolean> {
    const { work, unit } = this;
    const ending = await (work.step.http ? this.#overHttp(work.step.http) : this.#onSource()).catch((error: unknown) =>
      this.#afterError(error),
    );
    const seen = this.#status;
    if (!ending || !seen) return false;
    const spent = ending.status === 'failed';
    const again = spent && unit.failures++ < work.step.retries;
    const ended = await work.record((db) =>
      endAttempt(db, this.#key, seen, { ...ending, spent, status: again ? 'pending' : ending.status }),
    );
    return ended && again;
  }

  async #overHttp(url: string): Promise<Ending | undefined> {
    if (!(await this.#claim())) return undefined;
    const { code, message = null, params } = await callHttp(this.work, { url, input: this.unit, key: this.unit.unit });
    if (code !== 0) return { status: 'failed', code, message };
    await this.#commit({ code, message, updates: params && JSON.stringify(params) });
    return undefined;
  }

  #onSource(): Promise<Ending | undefined> {
    const { step } = this.work;
    return this.work.onSource(async (connection) => {
      if (step.commitsItself) await showParams(connection, this.unit);
      else this.#begun = await beginJob(connection, this.unit);
      const ending = (await this.#claim())
        ? await this.#conclude(await runJob(connection, step, this.unit), () => connection.query('COMMIT'))
        : undefined;
      if (this.#status !== 'committing') await connection.query('ROLLBACK');
      return ending;
    });
  }

  async #conclude(
    { xid, ...result }: JobResult & { xid: string | null },
    commit: () => Promise<unknown>,
  ): Promise<Ending | undefined> {
    if (this.#begun && xid !== this.#begun.xid) {
      return { status: 'unknown', code: null, message: 'It ended its own transaction, which needs commitsItself' };
    }
    // Without a transaction of ours, there is nothing to roll back.
    const status = this.#begun ? 'failed' : 'unknown';
    if (result.code !== 0) return { status, ...result };
    const updates = result.updates && check(runParamsSchema, JSON.parse(result.updates), 'postrider.set');
    if (updates instanceof Refusal) return { status, code: null, message: updates.message };
    await this.#commit(result, commit);
    return undefined;
  }

  async #claim(): Promise<boolean> {
    const claimed = await this.work.record((db) => claimUnit(db, this.work.held, this.#key, this.#begun));
    if (claimed) this.#status = 'running';
    return claimed;
  }

  async #commit(result: JobResult, commit?: () => Promise<unknown>): Promise<void> {
    if (!(await this.work.record((db) => markCommitting(db, this.#key, result)))) return;
    this.#status = 'committing';
    await commit?.();
    await this.work.record((db) => markSucceeded(db, this.#key));
  }

  async #afterError(error: unknown): Promise<Ending | undefined> {
    const { work } = this;
    // The source could not be reached, which is the step's trouble and not this unit's.
    if (!this.#status) throw error;
    const message = describeError(error);
    // The source can refuse the commit of a transaction that a job which commits by itself has left open.
    if (this.#status === 'running' || (work.step.commitsItself && error instanceof DatabaseError)) {
      const doubt = await findDoubt(work, this.#begun, message);
      if (doubt) return doubt;
    } else {
      const fate = await askFate(work, this.#begun);
      if (fate === 'committed') return void (await work.record((db) => markSucceeded(db, this.#key)));
      if (fate === null) return IN_DOUBT;
    }
    return work.stopped.aborted ? cutOff(work.step, message) : { status: 'failed', code: null, message };
  }
}

/** True if the unit has failed, and is to be tried again. Throws if it could not be begun. */
export const attemptUnit = (work: StepWork, unit: DueUnit): Promise<boolean> => new UnitAttempt(work, unit).run();
