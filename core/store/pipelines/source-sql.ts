// All that a pipeline says to a source. It needs no table there.
import { DatabaseError, type QueryResultRow } from 'pg';
import type { Step } from '../../domain/pipelines/definition';
import { asSubquery, bind, type JobInput, type JobResult } from '../../domain/pipelines/job';
import type { Queryable } from '../database';
import type { SourceConnection } from '../sources/connection';

export interface SourceTransaction {
  xid: string;
  life: string | null;
}

/**
 * After a crash or a failover, an id that never reached the log can be given to another transaction. Both reset the
 * server's statistics, and anyone may read when that last was.
 */
const LIFE = `extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time())::text`;

const SHOW_PARAMS = `set_config('postrider.params', $1, false)`;

export async function beginJob(source: Queryable, { json }: JobInput): Promise<SourceTransaction> {
  await source.query('BEGIN');
  const rows = await source.query<SourceTransaction>(
    `SELECT pg_current_xact_id()::text AS xid, ${LIFE} AS life, ${SHOW_PARAMS} IS NULL`,
    [json],
  );
  return rows[0] as SourceTransaction;
}

export async function showParams(source: Queryable, { json }: JobInput): Promise<void> {
  await source.query(`SELECT ${SHOW_PARAMS}`, [json]);
}

/** Runs a step's procedure or SQL. `xid` is the transaction that the session is in afterwards. */
export async function runJob(
  source: Queryable,
  { call, sql = '' }: Step,
  input: JobInput,
): Promise<JobResult & { xid: string | null }> {
  let result: JobResult = { code: 0, message: null };
  if (call) {
    const [row = {}] = await source.query(`CALL ${call}($1::jsonb, 0, '')`, [input.json]);
    const [code = null, message = null] = Object.values(row).slice(-2) as [number | null, string | null];
    result = { code, message };
  } else {
    const { text, values } = bind(sql, input.texts);
    const [row] = await source.query<Partial<JobResult>>(text, values.length > 0 ? values : undefined);
    if (typeof row?.code === 'number' && 'message' in row)
      result = { code: row.code, message: String(row.message ?? '') };
  }
  const [after] = await source.query<{ xid: string | null; updates: string | null }>(
    `SELECT pg_current_xact_id_if_assigned()::text AS xid,
      nullif(current_setting('postrider.set', true), '')::jsonb::text AS updates`,
  );
  return { ...result, xid: after?.xid ?? null, updates: after?.updates };
}

/** Ends the session of a transaction that is still open, as that of a frozen worker is. */
export async function endTransaction(source: Queryable, { xid, life }: SourceTransaction): Promise<void> {
  await source.query(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE backend_xid = $1::xid8::xid AND usename = session_user AND application_name LIKE 'postrider-%'
      AND ${LIFE} IS NOT DISTINCT FROM $2`,
    [xid, life],
  );
}

/** Null if the source cannot tell. */
export async function readFate(
  source: Queryable,
  { xid, life }: SourceTransaction,
): Promise<'committed' | 'aborted' | 'in progress' | null> {
  const [row] = await source.query<{ fate: Awaited<ReturnType<typeof readFate>> }>(
    `SELECT CASE WHEN ${LIFE} IS NOT DISTINCT FROM $2 THEN pg_xact_status($1::xid8) END AS fate`,
    [xid, life],
  );
  return row?.fate ?? null;
}

/** Runs `work` where it can read the parameters and change nothing. */
export async function reading<Result>(
  source: Queryable,
  input: JobInput,
  work: () => Promise<Result>,
): Promise<Result> {
  await source.query('BEGIN READ ONLY');
  await showParams(source, input);
  const result = await work();
  await source.query('ROLLBACK');
  return result;
}

function queryOver<Row extends QueryResultRow>(
  source: Queryable,
  query: string,
  input: JobInput,
  around: (subquery: string) => string,
): Promise<Row[]> {
  const { text, values } = bind(query, input.texts);
  return source.query<Row>(around(asSubquery(text)), values);
}

export async function readJsonRows(
  source: Queryable,
  query: string,
  input: JobInput,
  limit: number,
): Promise<string[]> {
  const rows = await reading(source, input, () =>
    queryOver<{ json: string }>(
      source,
      query,
      input,
      (rows) => `SELECT to_json(t.*)::text AS json FROM ${rows} t LIMIT ${limit}`,
    ),
  );
  return rows.map(({ json }) => json);
}

const FETCH = 'FETCH 2000 FROM postrider_rows';

/** A query's rows, a page at a time. It must be read within a transaction. */
export async function openTable(
  source: SourceConnection,
  query: string,
  input: JobInput,
): Promise<{ columns: string[]; pages: AsyncGenerator<string[][]> }> {
  // All the rows are wanted, which the planner does not assume of a cursor.
  await source.query('SET LOCAL cursor_tuple_fraction = 1');
  await queryOver(
    source,
    query,
    input,
    (rows) => `DECLARE postrider_rows NO SCROLL CURSOR FOR SELECT * FROM ${rows} t`,
  );
  const { columns, rows: first } = await source.queryTexts(FETCH);
  async function* pages(): AsyncGenerator<string[][]> {
    for (let rows = first; rows.length > 0; rows = (await source.queryTexts(FETCH)).rows) yield rows;
  }
  return { columns, pages: pages() };
}

const SYNTAX_ERROR = '42601';

/** What is wrong with some SQL's grammar. Within a failed transaction the server parses it, and runs nothing. */
export async function findSyntaxFault(
  source: Queryable,
  sql: string,
  mayBeSeveral: boolean,
): Promise<string | undefined> {
  await source.query('BEGIN; SELECT 1 / 0').catch((error: unknown) => {
    if (!(error instanceof DatabaseError && error.code === '22012')) throw error;
  });
  const error = await source.query(sql, []).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  await source.query('ROLLBACK');
  if (!(error instanceof DatabaseError) || error.code !== SYNTAX_ERROR) return undefined;
  if (error.routine !== 'exec_parse_message') return `has bad SQL: ${error.message}`;
  return mayBeSeveral
    ? undefined
    : "must be one statement; several can read current_setting('postrider.params') in place of ${name}";
}

export async function hasProcedure(source: Queryable, name: string): Promise<boolean> {
  const rows = await source.query(
    `SELECT FROM pg_proc, parse_ident($1) id
    WHERE proname = id[cardinality(id)] AND prokind = 'p' AND cardinality(proallargtypes) = 3
      AND CASE cardinality(id) WHEN 1 THEN pg_function_is_visible(oid) ELSE pronamespace::regnamespace::text = quote_ident(id[1]) END`,
    [name],
  );
  return rows.length > 0;
}
