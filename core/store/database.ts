import { DatabaseError, Pool, type ClientConfig, type PoolClient, type QueryConfig, type QueryResultRow } from 'pg';
import { log } from '../runtime/log';
import { valueEncoder } from './array-values';

/** A pool or a transaction. */
export interface Queryable {
  query<Row extends QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]>;
}

/** The database could not be reached, or did not answer in time. A commit that was under way may have happened. */
export class DatabaseUnavailable extends Error {}

/** Connection faults, exhausted resources, shutdowns and cancelled statements, a read-only standby, an idle timeout. */
const UNAVAILABLE = /^(08|53|57|58|25006|25P03|28|3D)/;
const DEADLOCK = '40P01';

function rethrow(error: unknown): never {
  if (error instanceof DatabaseError && !UNAVAILABLE.test(error.code ?? '')) throw error;
  throw new DatabaseUnavailable(`The database is unavailable: ${(error as Error).message}`, { cause: error });
}

/** Short statements that follow keys. They are planned once, so the plan must not depend on how small a table was. */
const QUICK = {
  timeoutMs: 5000,
  prepared: true,
  // The idle timeout frees the locks of a process that froze. Without the statement timeout, a session that we have
  // given up on would go on waiting for its lock, and such sessions would fill the server.
  setUp: `SET jit = off; SET plan_cache_mode = force_generic_plan; SET idle_in_transaction_session_timeout = '5s';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET enable_memoize = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET statement_timeout = '5s'`,
};

/** Searches, reports and upkeep, planned for their values. */
const SLOW = { timeoutMs: 600_000, prepared: false, setUp: `SET jit = off; SET statement_timeout = '10min'` };

export const connectionOf = (url: string, name: string): ClientConfig => ({
  connectionString: url,
  application_name: name,
  connectionTimeoutMillis: 2000,
  keepAlive: true,
});

interface Statement {
  name?: string;
  encode: (values: unknown[]) => unknown[];
}

const preparedStatements = new Map<string, Statement>();

function prepare(sql: string): Statement {
  let statement = preparedStatements.get(sql);
  if (!statement)
    preparedStatements.set(sql, (statement = { name: `s${preparedStatements.size}`, encode: valueEncoder(sql) }));
  return statement;
}

function toQuery(prepared: boolean, text: string, values?: unknown[]): QueryConfig {
  const statement: Statement | undefined = values && (prepared ? prepare(text) : { encode: valueEncoder(text) });
  return { name: statement?.name, text, values: values && statement?.encode(values) };
}

async function run<Row extends QueryResultRow>(runner: Pool | PoolClient, query: QueryConfig): Promise<Row[]> {
  return (await runner.query<Row>(query).catch(rethrow)).rows;
}

export class Transaction implements Queryable {
  readonly #sent: Promise<unknown>[] = [];

  constructor(
    private readonly client: PoolClient,
    private readonly prepared: boolean,
  ) {}

  query<Row extends QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]> {
    // Statements that are sent together leave in one write, which wakes the server once.
    const { stream } = this.client.connection;
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    // Values that cannot be encoded throw here and now: the server would never learn of them, and commit the rest.
    const rows = run<Row>(this.client, toQuery(this.prepared, sql, values));
    this.#sent.push(rows);
    rows.catch(() => undefined);
    return rows;
  }

  /** Sends a statement without waiting for its answer. If it fails, so does the commit. */
  send(sql: string, values?: unknown[]): void {
    void this.query(sql, values);
  }

  /** Waits for all that was sent, and throws the first failure: those after it only say that there was one. */
  async finish(): Promise<void> {
    for (const statement of this.#sent.splice(0)) await statement;
  }
}

export class Database implements Queryable {
  readonly #pool: Pool;
  readonly #prepared: boolean;

  /** `first` is SQL that each new connection runs before it is used. */
  constructor(url: string, name: string, use: 'quick' | 'slow', first = '') {
    const { timeoutMs, prepared, setUp } = use === 'quick' ? QUICK : SLOW;
    this.#prepared = prepared;
    this.#pool = new Pool({
      ...connectionOf(url, name),
      max: use === 'quick' ? 10 : 15,
      idleTimeoutMillis: 300_000,
      query_timeout: timeoutMs,
      pipeline: true,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- pg awaits it, whatever its types say
      onConnect: (client) => {
        // A lost connection also fails its statements, which is where it is handled.
        client.on('error', () => undefined);
        return client.query(first + setUp);
      },
    });
    this.#pool.on('error', (err) => log.debug({ err }, 'an idle database connection was lost'));
  }

  async query<Row extends QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]> {
    return run<Row>(this.#pool, toQuery(this.#prepared, sql, values));
  }

  /** `work` runs again after a deadlock, so it must keep no state of its own from one run to the next. */
  async transaction<Result>(work: (tx: Transaction) => Promise<Result>, triesLeft = 3): Promise<Result> {
    const client = await this.#pool.connect().catch(rethrow);
    const tx = new Transaction(client, this.#prepared);
    try {
      tx.send('BEGIN');
      const result = await work(tx);
      tx.send('COMMIT');
      await tx.finish();
      client.release();
      return result;
    } catch (thrown) {
      const error = await tx.finish().then(
        () => thrown,
        (first: unknown) => first,
      );
      const broken = error instanceof DatabaseUnavailable || !(await client.query('ROLLBACK').catch(() => false));
      client.release(broken);
      if (error instanceof DatabaseError && error.code === DEADLOCK && triesLeft > 1) {
        return this.transaction(work, triesLeft - 1);
      }
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
