import { Client, type QueryResultRow } from 'pg';
import { valueEncoder } from '../array-values';
import { connectionOf, type Queryable } from '../database';
import { lockKey } from '../locks';

/** The idle timeout frees the lock of a process that froze. No other session may change the audit log. */
const SET_UP = `SET jit = off; SET idle_session_timeout = '5min'; SET postrider.amends_audit = on;
  SET statement_timeout = '10min'; SET TimeZone = 'UTC'; SET DateStyle = ISO; SET max_parallel_workers_per_gather = 0`;

/**
 * The one connection, of all workers, that may archive, restore or erase. The work goes through the connection that
 * holds the lock, so a worker that has lost the lock can commit nothing more.
 */
export class Session implements Queryable {
  private constructor(
    private readonly client: Client,
    private readonly beat: () => void,
  ) {}

  /** Undefined while another has it. `beat` is called before each statement, and stops the work by throwing. */
  static async take(url: string, name: string, beat: () => void): Promise<Session | undefined> {
    const client = new Client({ ...connectionOf(url, name), pipeline: true });
    // A lost connection also fails its statements.
    client.on('error', () => undefined);
    let taken = false;
    try {
      await client.connect();
      await client.query(SET_UP);
      const { rows } = await client.query<{ taken: boolean }>('SELECT pg_try_advisory_lock($1) AS taken', [
        lockKey('archives'),
      ]);
      taken = rows[0]?.taken ?? false;
      return taken ? new Session(client, beat) : undefined;
    } finally {
      if (!taken) await client.end();
    }
  }

  async query<Row extends QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]> {
    this.beat();
    return (await this.client.query<Row>(sql, values && valueEncoder(sql)(values))).rows;
  }

  /** Throws unless this is still the one. */
  async confirm(): Promise<void> {
    await this.query('SELECT');
  }

  close(): Promise<void> {
    return this.client.end();
  }
}
