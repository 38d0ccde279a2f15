import type { z } from 'zod';

export interface FieldError {
  field: string;
  message: string;
}

export type RefusalCode =
  | 'invalid'
  | 'unknown_category'
  | 'reference_conflict'
  | 'category_not_allowed'
  | 'rate_limited'
  | 'quota_exceeded'
  | 'name_taken'
  | 'wrong_password'
  | 'too_many_attempts'
  | 'link_expired'
  | 'cursor_expired'
  | 'already_ended'
  | 'not_found'
  | 'unknown_template'
  | 'template_not_approved'
  | 'wrong_state'
  | 'archive_unavailable'
  | 'already_run'
  | 'approval_required'
  | 'second_person_required';

/** A request that we will not carry out, with a stable code and words for whoever sent it. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    detail: string,
    readonly errors?: FieldError[],
  ) {
    super(detail);
  }

  static of(field: string, message: string, code: RefusalCode = 'invalid'): Refusal {
    return new Refusal(code, `${field} ${message}`, [{ field, message }]);
  }

  static ofAll(errors: FieldError[]): Refusal {
    return new Refusal('invalid', errors.map(({ field, message }) => `${field} ${message}`).join('; '), errors);
  }
}

export const MAX_ERRORS = 20;

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? 'is required' : `must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_key') return 'is not a valid key';
  if (issue.code !== 'too_big' && issue.code !== 'too_small') return undefined;
  const bound = issue.code === 'too_big' ? `at most ${issue.maximum}` : `at least ${issue.minimum}`;
  if (issue.origin === 'string') return `must have ${bound} characters`;
  return issue.origin === 'array' ? `must have ${bound} items` : `must be ${bound}`;
}

/** The value that the schema makes of the input, or a refusal that names each bad field. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole = 'body',
): z.output<Schema> | Refusal {
  const quick = schema.safeParse(input);
  if (quick.success) return quick.data;
  const errors = (schema.safeParse(input, { error: wording }).error ?? quick.error).issues
    .flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, MAX_ERRORS)
            .map((key) => ({ path: [...issue.path, key.slice(0, 100)], message: 'is not a known field' }))
        : issue,
    )
    .slice(0, MAX_ERRORS)
    .map(({ path, message }) => ({ field: path.join('.') || whole, message }));
  return Refusal.ofAll(errors);
}

export function checked<Schema extends z.ZodType>(schema: Schema, input: unknown, whole?: string): z.output<Schema> {
  const result = check(schema, input, whole);
  if (result instanceof Refusal) throw result;
  return result;
}
