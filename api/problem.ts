import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { OverLimit } from '../core/domain/client';
import { Refusal, type RefusalCode } from '../core/domain/refusal';
import { log } from '../core/runtime/log';
import { DatabaseUnavailable } from '../core/store/database';

/** RFC 9457. */
export const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable, for programs'),
  detail: z.string().describe('For people'),
  retryAfter: z.int().optional().describe('Seconds to wait, after a limit has been reached'),
  errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
});
export type Problem = z.output<typeof problemSchema>;

/** A fault in a request's HTTP, rather than in what it asks for. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

const REFUSAL_STATUS: Record<RefusalCode, number> = {
  invalid: 422,
  unknown_category: 422,
  reference_conflict: 409,
  category_not_allowed: 403,
  rate_limited: 429,
  quota_exceeded: 429,
  name_taken: 409,
  wrong_password: 401,
  too_many_attempts: 429,
  link_expired: 410,
  cursor_expired: 410,
  already_ended: 409,
  not_found: 404,
  unknown_template: 422,
  template_not_approved: 422,
  wrong_state: 409,
  archive_unavailable: 503,
  already_run: 409,
  approval_required: 409,
  second_person_required: 403,
};

function problem(status: number, code: string, detail: string, errors?: Problem['errors']): Problem {
  return { title: STATUS_CODES[status] ?? '', status, code, detail, errors };
}

export function problemOf(error: unknown): Problem {
  if (error instanceof OverLimit) {
    return { ...problem(429, error.code, error.message), retryAfter: Math.floor(error.waitMs / 1000) + 1 };
  }
  if (error instanceof Refusal) return problem(REFUSAL_STATUS[error.code], error.code, error.message, error.errors);
  if (error instanceof HttpError) return problem(error.status, error.code, error.message);
  if (error instanceof URIError) return problem(400, 'bad_request', 'The address is not properly encoded');
  if (error instanceof DatabaseUnavailable) {
    return problem(503, 'database_unavailable', 'The database is unavailable. Try again, with the same reference');
  }
  log.error({ err: error }, 'a request failed');
  return problem(500, 'internal', 'Something went wrong on our side; the log says what');
}
