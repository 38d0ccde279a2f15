import { Client, Connection, type QueryConfig, type QueryResultRow } from 'pg';
import { connectionOf, type Queryable } from '../database';

const CONNECT_TIMEOUT_MS = 10_000;

/** Makes the server stop the statement of a process that has died. Version 13 and Windows cannot, and are let off. */
const WATCH_CLIENT = `SET client_connection_check_interval = '1s'`;

/** What pg has, and its types leave out. */
type Backend = Client & { processID: number; secretKey: number };
type Canceller = Connection & {
  connect(to: number | string, host?: string): void;
  cancel(id: number, key: number): void;
};

/** One session on a source. Errors are pg's own. */
export class SourceConnection implements Queryable {
  readonly #client: Backend;
  #alive = true;

  constructor(
    readonly url: string,
    name: string,
  ) {
    this.#client = new Client({ ...connectionOf(url, name), connectionTimeoutMillis: CONNECT_TIMEOUT_MS }) as Backend;
    this.#client.on('error', () => (this.#alive = false));
  }

  get alive(): boolean {
    return this.#alive;
  }

  async open(): Promise<void> {
    await this.#client.connect();
    await this.#client.query(WATCH_CLIENT).catch(() => undefined);
  }

  /** With values, the text must be one statement. Without, it may be several, and the rows are those of the last. */
  async query<Row extends QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> {
    const query = { text, values, queryMode: values && 'extended' } as QueryConfig;
    return [await this.#client.query<Row>(query)].flat().at(-1)?.rows ?? [];
  }

  /** Each value as the server writes it, so that 58.20 keeps its zero and a date its day. A null is empty. */
  async queryTexts(text: string): Promise<{ columns: string[]; rows: string[][] }> {
    const types = { getTypeParser: () => String };
    const { fields, rows } = await this.#client.query<(string | null)[]>({ text, types, rowMode: 'array' });
    return { columns: fields.map(({ name }) => name), rows: rows.map((row) => row.map((cell) => cell ?? '')) };
  }

  /** Undoes whatever a job did to the session, such as its temporary tables and settings. */
  async reset(): Promise<void> {
    await this.#client.query('DISCARD ALL');
    await this.#client.query(WATCH_CLIENT).catch(() => undefined);
  }

  /** Stops the running statement, and closes. The protocol's cancel request needs no free session on the server. */
  abort(): void {
    const { host, port, processID, secretKey } = this.#client;
    if (processID) {
      const request = new Connection() as Canceller;
      request.on('error', () => undefined).on('connect', () => request.cancel(processID, secretKey));
      if (host.startsWith('/')) request.connect(`${host}/.s.PGSQL.${port}`);
      else request.connect(port, host);
      setTimeout(() => request.stream.destroy(), CONNECT_TIMEOUT_MS).unref();
    }
    this.#alive = false;
    this.#client.connection.stream.destroy();
  }

  close(): Promise<void> {
    this.#alive = false;
    return this.#client.end();
  }
}
