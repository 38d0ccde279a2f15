// Reading changes nothing, but who looked a customer up, or took a list away, goes on record all the same.
import { MINUTE_MS } from '../core/domain/duration';
import { maskData, maskText } from '../core/domain/masking';
import type { Core } from '../core/services/core';
import { auditAlone } from '../core/store/audit';
import type { Caller } from './access';
import type { Route } from './route';

type Fields = Record<string, unknown>;

const CUSTOMER_FIELDS = ['to', 'number', 'account'];
const RECORD_PATHS = ['/v1/messages/{id}', '/v1/inbound/{id}', '/v1/inbound/{id}/conversation'];

/** A page that keeps itself fresh asks again every few seconds. */
const REPEAT_MS = 10 * MINUTE_MS;
/** When each recent look-up was recorded, oldest first. */
const recorded = new Map<string, number>();

/** Programs follow their messages by id or reference, which is no look-up. */
function customerOf({ path }: Route, { isUser }: Caller, asked: Fields): unknown {
  if (RECORD_PATHS.includes(path)) return isUser ? asked.id : undefined;
  const fields = isUser && path === '/v1/messages' ? [...CUSTOMER_FIELDS, 'reference', 'id'] : CUSTOMER_FIELDS;
  return fields.map((field) => asked[field]).find(Boolean);
}

/** Comes before the read, so that nothing is shown unrecorded. The log gets no whole number. */
export async function auditRead(core: Core, caller: Caller, route: Route, asked: Fields): Promise<void> {
  const actor = caller.name;
  if (route.produces && route.path.startsWith('/v1/')) {
    return auditAlone(core.db, { actor, action: 'exports', subject: route.path, after: maskData(asked) });
  }
  const customer = customerOf(route, caller, asked) as string | string[] | undefined;
  if (!customer) return;
  const subject = [...new Set([customer].flat())].join().slice(0, 255);
  const [key, now] = [`${actor} ${route.path} ${subject}`, Date.now()];
  for (const [old, at] of recorded) {
    if (at > now - REPEAT_MS) break;
    recorded.delete(old);
  }
  if (recorded.has(key)) return;
  const shown = maskText(subject).replace(/\p{Cc}/gu, '');
  await auditAlone(core.db, { actor, action: 'look-ups', subject: shown, after: { in: route.path } });
  recorded.set(key, now);
}
