// A viewer's replies. Routes know nothing of this: JSON and CSV are masked on their way out.
import type { ServerResponse } from 'node:http';
import { maskData, maskText } from '../core/domain/masking';
import { Refusal } from '../core/domain/refusal';
import type { Vault } from '../core/runtime/secrets';
import { CURSOR_ERROR } from './paging';

const SEALED = '~';

/** The responses that go to a viewer. */
export const maskedResponses = new WeakSet<ServerResponse>();

/** A cursor can be a phone number. Masked it would be of no use, so it is sealed. */
export function maskReply(vault: Vault, reply: unknown): unknown {
  const { nextCursor } = (reply ?? {}) as { nextCursor?: string };
  if (nextCursor === undefined || maskText(nextCursor) === nextCursor) return maskData(reply);
  const sealed = Buffer.from(vault.seal(nextCursor), 'base64').toString('base64url');
  return { ...(maskData(reply) as object), nextCursor: SEALED + sealed };
}

export function openCursor(vault: Vault, query: { cursor?: unknown }): object {
  if (typeof query.cursor !== 'string' || !query.cursor.startsWith(SEALED)) return query;
  try {
    return { ...query, cursor: vault.open(query.cursor.slice(SEALED.length)) };
  } catch {
    throw Refusal.of('cursor', CURSOR_ERROR);
  }
}
