// One turn at one webhook: its next events, a few deliveries in order, and the record of them.
import { hash } from 'node:crypto';
import { Webhook as Signer } from 'standardwebhooks';
import { durationMs, SECOND_MS } from '../../domain/duration';
import type { PublicEvent } from '../../domain/event';
import { retryDelayMs, type Webhook } from '../../domain/webhook';
import { log } from '../../runtime/log';
import { logDeliveries, releaseHold, type Delivery, type Hold, type Standing } from '../../store/webhooks';
import type { Core } from '../core';
import { post } from '../http-caller';
import { positionOf, readEvents } from '../read-events';

/** Deliveries share one read of the log and one commit. After a crash, this many may be repeated. */
const DELIVERIES_PER_TURN = 5;
const LOGGED_REPLY_BYTES = 200;
const TOO_LARGE = 413;

export interface Turn {
  hold: Hold;
  webhook: Webhook;
  /** Lowered when the receiver finds a delivery too large. */
  size: { events: number };
  signal: AbortSignal;
}

function describe(error: unknown): string {
  // A name with several addresses fails with all their errors, and no message of its own.
  return error instanceof AggregateError ? error.errors.map(describe).join('; ') : (error as Error).message;
}

async function send({ vault }: Core, { hold, webhook, signal }: Turn, events: PublicEvent[]): Promise<Delivery> {
  const now = new Date();
  const body = Buffer.from(JSON.stringify({ events }));
  // The same events make the same id, so a retry has the id of its first try.
  const webhookId = `msg_${hash('sha256', body, 'base64url').slice(0, 27)}`;
  const timeout = AbortSignal.timeout(durationMs(webhook.timeout));
  let status: number | undefined;
  let error: string | undefined;
  try {
    const signatures = hold.sealedSecrets.map((sealed) => new Signer(vault.open(sealed)).sign(webhookId, now, body));
    const headers = {
      'content-type': 'application/json',
      'webhook-id': webhookId,
      'webhook-timestamp': String(Math.floor(now.getTime() / SECOND_MS)),
      'webhook-signature': signatures.join(' '),
    };
    const reply = await post(webhook.url, { headers, body, signal: AbortSignal.any([signal, timeout]) });
    status = reply.status;
    if (status < 200 || status > 299) {
      const said = status >= 300 && status < 400 ? 'a redirect, which is not followed' : reply.body;
      error = `HTTP ${status}: ${said.toString('utf8', 0, LOGGED_REPLY_BYTES).replace(/\p{Cc}+/gu, ' ')}`.trim();
    }
  } catch (thrown) {
    error = timeout.aborted ? `No answer within ${webhook.timeout}` : describe(thrown);
  }
  return {
    at: now.getTime(),
    outcome: error === undefined ? 'delivered' : 'failed',
    webhookId,
    first: positionOf(events[0] as PublicEvent),
    last: positionOf(events.at(-1) as PublicEvent),
    events: events.length,
    status,
    error,
    durationMs: Date.now() - now.getTime(),
  };
}

/** Sends in order up to the first failure, and adds each delivery to `deliveries`. */
async function sendAll(core: Core, turn: Turn, events: PublicEvent[], deliveries: Delivery[]): Promise<Standing> {
  const { hold, size, signal } = turn;
  let { cursor, failures } = hold;
  for (let next = 0; next < events.length;) {
    // A retry holds the events of the delivery that failed, and no newer ones.
    const last = (hold.retryLast ?? 0) >= positionOf(events[next] as PublicEvent) ? hold.retryLast : null;
    const batch = events.slice(next, next + size.events).filter((event) => positionOf(event) <= (last ?? Infinity));
    const delivery = await send(core, turn, batch);
    // We are stopping, or the webhook has changed: that is no fault of the receiver's.
    if (signal.aborted && delivery.status === undefined) break;
    deliveries.push(delivery);
    if (delivery.error === undefined) {
      [cursor, failures] = [delivery.last, 0];
      next += batch.length;
    } else if (delivery.status === TOO_LARGE && batch.length > 1) {
      size.events = Math.ceil(batch.length / 2);
    } else {
      const retry = { inMs: retryDelayMs(++failures), last: delivery.last, error: delivery.error };
      return { cursor, failures, retry };
    }
  }
  return { cursor, failures };
}

/** True if more events are waiting. */
export async function deliver(core: Core, turn: Turn): Promise<boolean> {
  const { hold, webhook, size } = turn;
  const filter = { types: webhook.events, client: webhook.client };
  const limit = size.events * (hold.failures > 0 ? 1 : DELIVERIES_PER_TURN);
  const { events, cursor, forgotten, head } = await readEvents(core, filter, hold.cursor, limit);

  const deliveries: Delivery[] = [];
  if (hold.cursor < forgotten) {
    const error = 'The log forgot these positions before they were delivered';
    deliveries.push({ at: Date.now(), outcome: 'expired', first: hold.cursor + 1, last: forgotten, error });
    log.warn({ webhook: hold.name }, 'events expired before a webhook took them');
  }
  const standing = await sendAll(core, turn, events, deliveries);
  // What lies before the first undelivered event is not this webhook's.
  const left = events.find((event) => positionOf(event) > standing.cursor);
  standing.cursor = left ? positionOf(left) - 1 : cursor;
  if (events.length === 0) standing.failures = 0;

  await core.db.transaction((tx) => {
    releaseHold(tx, hold, standing);
    logDeliveries(tx, hold.name, deliveries);
    return Promise.resolve();
  });
  if (standing.retry && standing.failures === 1) {
    log.warn({ webhook: hold.name, status: deliveries.at(-1)?.status }, 'a webhook delivery failed, and is retried');
  }
  return !standing.retry && standing.cursor < head;
}
