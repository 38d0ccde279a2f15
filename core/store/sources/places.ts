import { Client } from 'pg';
import { connectionOf, DatabaseUnavailable } from '../database';

/** Gives a place back. */
export type Place = () => void;

interface Session {
  client: Client;
  ready: Promise<unknown>;
  /** By source. A session can take its own lock twice, so it must pass over these. */
  held: Map<string, Set<number>>;
}

/**
 * Makes a source's cap hold over all processes. Each connection to it needs one of its numbered places, which are
 * advisory locks in our own database, so those of a process that dies come free by themselves.
 */
export class Places {
  #session: Session | undefined;

  constructor(
    private readonly databaseUrl: string,
    private readonly name: string,
  ) {}

  /** Undefined when all are taken. Calls for one source must not overlap. */
  async take(source: string, cap: number): Promise<Place | undefined> {
    const session = (this.#session ??= this.#open());
    const held = session.held.get(source) ?? new Set();
    session.held.set(source, held);
    const ask = async (sql: string, value: unknown[]): Promise<number | undefined> => {
      try {
        await session.ready;
        return (await session.client.query<{ place: number }>(sql, [`postrider source ${source}`, ...value])).rows[0]
          ?.place;
      } catch (error) {
        this.#drop(session);
        throw new DatabaseUnavailable(`The database is unavailable: ${(error as Error).message}`, { cause: error });
      }
    };
    const place = await ask(
      `SELECT place FROM generate_series(1, $2::int) place
      WHERE CASE WHEN place <> ALL ($3::int[]) THEN pg_try_advisory_lock(hashtext($1), place) END LIMIT 1`,
      [cap, [...held]],
    );
    if (place === undefined) return undefined;
    held.add(place);
    return () => {
      held.delete(place);
      ask('SELECT pg_advisory_unlock(hashtext($1), $2)', [place]).catch(() => undefined);
    };
  }

  async close(): Promise<void> {
    await this.#session?.client.end();
  }

  #open(): Session {
    const client = new Client({ ...connectionOf(this.databaseUrl, this.name), query_timeout: 5000, pipeline: true });
    const session = { client, ready: client.connect(), held: new Map() };
    client.on('error', () => this.#drop(session));
    return session;
  }

  #drop(session: Session): void {
    if (this.#session === session) this.#session = undefined;
    session.client.connection.stream.destroy();
  }
}
