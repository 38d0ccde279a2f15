// The one interface of all jobs: parameters in, code and message out.
import { z } from 'zod';
import { UNSTORABLE } from '../names';

const MAX_PARAMS_BYTES = 65_536;
const MAX_MESSAGE_LENGTH = 2000;

function isStorable(params: object): boolean {
  let storable = true;
  const json = JSON.stringify(params, (key, value: unknown) => {
    if (UNSTORABLE.test(key) || (typeof value === 'string' && UNSTORABLE.test(value))) storable = false;
    return value;
  });
  return storable && new TextEncoder().encode(json).length <= MAX_PARAMS_BYTES;
}

export const runParamsSchema = z
  .record(z.string().min(1).max(64), z.unknown())
  .refine((params) => !('dataDate' in params), 'must not hold dataDate, which belongs to the run')
  .refine(isStorable, 'must be at most 64 KB, with no NUL or half of a surrogate pair');
export type RunParams = z.output<typeof runParamsSchema>;

/** A job's parameters. Both forms come from PostgreSQL, since JavaScript would round a long number. */
export interface JobInput {
  json: string;
  texts: Record<string, string | null>;
}

export interface JobResult {
  code: number | null;
  message: string | null;
  /** Changes to the parameters, as JSON. */
  updates?: string | null;
}

export const storableMessage = (message: string | null): string | null =>
  message ? message.slice(0, MAX_MESSAGE_LENGTH).replace(new RegExp(UNSTORABLE, 'gu'), '\ufffd') : null;

const BLANK = /\$\{([^${}]{1,64})\}/g;

export const blanksOf = (sql: string): string[] => [...sql.matchAll(BLANK)].map(([, name = '']) => name.trim());

/** Makes each `${name}` a bound value, so that no value is ever read as SQL. */
export function bind(sql: string, texts: JobInput['texts']): { text: string; values: (string | null)[] } {
  const values: (string | null)[] = [];
  const text = sql.replace(BLANK, (_, blank: string) => {
    const name = blank.trim();
    if (!Object.hasOwn(texts, name)) throw new Error(`There is no parameter or column named "${name}"`);
    return `$${values.push(texts[name] ?? null)}`;
  });
  return { text, values };
}

/** A query as it can stand after FROM. */
export const asSubquery = (sql: string): string => `(${sql.trimEnd().replace(/;$/, '')}\n)`;
