// What a check or a back-up needs to know of a database that may be empty, or of another version.
import type { Queryable } from './database';
import { toMs } from './sql';

export interface ServerFacts {
  major: number;
  encoding: string;
  isStandby: boolean;
  /** Those of the settings that a durable commit needs which are off. */
  unsafe: string[];
  maxConnections: number;
  /** In the schema that Postrider's tables go in. */
  tables: number;
  bytes: number;
  clock: number;
  hasMigrations: boolean;
}

/** The role of each process that is connected, from the names that they give their sessions. */
export async function readConnectedRoles(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ role: string }>(
    `SELECT substring(application_name FROM '^postrider-(\\w+)@') AS role FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'postrider-%@%' GROUP BY application_name`,
  );
  return rows.map(({ role }) => role);
}

export async function readServerFacts(db: Queryable): Promise<ServerFacts> {
  const [facts] = await db.query<ServerFacts>(
    `SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding,
      pg_is_in_recovery() AS "isStandby", current_setting('max_connections')::int AS "maxConnections",
      ARRAY(
        SELECT name FROM unnest(ARRAY['fsync', 'synchronous_commit', 'full_page_writes']) AS name
        WHERE current_setting(name) = 'off'
      ) AS unsafe,
      (SELECT count(*)::int FROM pg_tables WHERE schemaname = current_schema()) AS tables,
      pg_database_size(current_database())::float8 AS bytes, ${toMs('clock_timestamp()')} AS clock,
      to_regclass('migrations') IS NOT NULL AS "hasMigrations"`,
  );
  return facts as ServerFacts;
}
