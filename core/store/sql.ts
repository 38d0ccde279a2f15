// Batches travel as one array a column, and instants as epoch milliseconds.

/** SQL for the instant that some milliseconds stand for. */
export const fromMs = (ms: string): string => `to_timestamp(${ms}::float8 / 1000)`;

/** SQL for an instant as milliseconds. */
export const toMs = (instant: string): string => `round(date_part('epoch', ${instant}) * 1000)`;

/** SQL for the rows of `idsAndRange`. The range leaves out the other months' partitions, which the list alone would not. */
export const AMONG_IDS = 'id = ANY($1::uuid[]) AND id BETWEEN $2 AND $3';

export function idsAndRange(ids: string[]): unknown[] {
  const sorted = ids.toSorted();
  return [sorted, sorted[0], sorted.at(-1)];
}

/** One array for each of the given fields. */
export function columns<Row>(rows: readonly Row[], ...fields: (keyof Row)[]): unknown[][] {
  return fields.map((field) => rows.map((row) => row[field]));
}

/**
 * SQL for a table of array parameters from $1 on, given as `id uuid, rank int2`. With `unnest` in FROM, the server
 * would first copy each array to a store of its own, which takes a fifth as long as inserting the rows.
 */
export function rowsOf(fields: string): string {
  const arrays = fields.split(',').map((field, index) => {
    const [name, type] = field.trim().split(' ');
    return `unnest($${index + 1}::${type}[]) AS ${name}`;
  });
  return `(SELECT ${arrays.join(', ')}) AS t`;
}
