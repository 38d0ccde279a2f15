// A viewer's replies. Routes know nothing of this: JSON and CSV are masked on their way out.
import type { ServerResponse } from 'node:http';
import { maskData } from '../core/domain/masking';
import { isId } from '../core/domain/message-id';
import { Refusal } from '../core/domain/refusal';
import type { Vault } from '../core/runtime/secrets';
import { CURSOR_ERROR } from './paging';

/** The responses that go to a viewer. */
export const maskedResponses = new WeakSet<ServerResponse>();

/** A cursor that is no id can be a phone number. Masked it would be of no use, so it is sealed. */
export function maskReply(vault: Vault, reply: unknown): unknown {
  const { nextCursor } = (reply ?? {}) as { nextCursor?: string };
  if (nextCursor === undefined || isId(nextCursor)) return maskData(reply);
  const sealed = Buffer.from(vault.seal(nextCursor), 'base64').toString('base64url');
  return { ...(maskData(reply) as object), nextCursor: sealed };
}

/** With cursors of their own making, a viewer could find a masked number's digits by halving. */
export function openCursor(vault: Vault, query: { cursor?: unknown }): object {
  if (typeof query.cursor !== 'string' || isId(query.cursor)) return query;
  try {
    return { ...query, cursor: vault.open(query.cursor) };
  } catch {
    throw Refusal.of('cursor', CURSOR_ERROR);
  }
}
