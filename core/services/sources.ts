import type { QueryResultRow } from 'pg';
import { connectionUrl } from '../domain/source';
import { secretKey } from '../store/settings';
import type { SourceConnection } from '../store/sources/connection';
import { Places } from '../store/sources/places';
import { SourcePool, type Target } from '../store/sources/pool';
import { noSuchSetting } from './change-settings';
import type { Core } from './core';

/** Hands out connections to the named sources, under their caps. Nothing connects until it is first asked. */
export class Sources {
  readonly #places: Places;
  readonly #pools = new Map<string, SourcePool>();

  constructor(private readonly core: Core) {
    this.#places = new Places(core.settings.databaseUrl, core.name);
  }

  /**
   * Lends a connection to `work`, which must end any transaction that it begins, or throw. The signal ends the wait
   * for a connection or cancels the running statement, and its reason is then thrown.
   */
  async use<Result>(
    source: string,
    signal: AbortSignal,
    work: (connection: SourceConnection) => Promise<Result>,
  ): Promise<Result> {
    const pool = this.#poolOf(source);
    const lease = await pool.acquire(signal);
    const stop = (): void => lease.connection.abort();
    signal.addEventListener('abort', stop);
    let reusable = false;
    try {
      signal.throwIfAborted();
      const result = await work(lease.connection);
      reusable = true;
      return result;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', stop);
      pool.release(lease, reusable);
    }
  }

  /** One statement with its values, in a read-only transaction. */
  read<Row extends QueryResultRow>(
    source: string,
    signal: AbortSignal,
    sql: string,
    values: unknown[],
  ): Promise<Row[]> {
    return this.use(source, signal, async (connection) => {
      await connection.query('BEGIN READ ONLY');
      const rows = await connection.query<Row>(sql, values);
      await connection.query('ROLLBACK');
      return rows;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#pools.values()].map((pool) => pool.close()));
    await this.#places.close();
  }

  #poolOf(source: string): SourcePool {
    let pool = this.#pools.get(source);
    if (!pool) {
      pool = new SourcePool(source, this.#places, this.core.name, () => this.#targetOf(source));
      this.#pools.set(source, pool);
    }
    return pool;
  }

  #targetOf(name: string): Target {
    const { settings, secrets } = this.core.cache.stored;
    const [source, sealed] = [settings.sources.get(name), secrets.get(secretKey('sources', name))];
    if (!source) throw noSuchSetting('sources', name);
    const url = connectionUrl({ url: source.url, password: sealed && this.core.vault.open(sealed) });
    return { url, cap: source.maxConnections };
  }
}
