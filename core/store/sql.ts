// Batches travel as one array a column, and instants as epoch milliseconds.

/** SQL for the instant that some milliseconds stand for. */
export const fromMs = (ms: string): string => `to_timestamp(${ms}::float8 / 1000)`;

/** SQL for an instant as milliseconds. */
export const toMs = (instant: string): string => `round(date_part('epoch', ${instant}) * 1000)`;

/** One array for each of the given fields. */
export function columns<Row>(rows: readonly Row[], ...fields: (keyof Row)[]): unknown[][] {
  return fields.map((field) => rows.map((row) => row[field]));
}
