import { MINUTE_MS } from '../../domain/duration';
import type { Webhook } from '../../domain/webhook';
import { log } from '../../runtime/log';
import { Loop } from '../../runtime/loop';
import { forgetEvents, hasNewEvents, sequenceEvents } from '../../store/event-log';
import { purgeDeliveries, renewHold, takeDueWebhooks, type Hold } from '../../store/webhooks';
import type { Core } from '../core';
import { EVENTS_KEPT_MS } from '../read-events';
import { deliver, type Turn } from './deliver';

/** Long enough for a burst's events to gather into few deliveries, which is most of what keeps them cheap. */
const LOOK_EVERY_MS = 200;

/** A process that dies while it delivers holds its webhooks up for `ms`. */
const HOLD = { ms: 5000, renewEveryMs: 1000 };

/**
 * Puts new events in order and delivers them. Each webhook has its own place in the log and its own turns, so one that
 * hangs delays no other. Any number of processes can run one.
 */
export class Courier {
  readonly #turns = new Map<AbortController, Promise<void>>();
  /** By setting, so that a change of settings tries the full size again. */
  readonly #sizes = new WeakMap<Webhook, Turn['size']>();
  readonly #looking = new Loop('delivering events', { everyMs: LOOK_EVERY_MS }, () => this.#look());
  readonly #forgetting = new Loop('forgetting old events', { everyMs: MINUTE_MS, gapMs: 100 }, () => this.#forget());

  constructor(private readonly core: Core) {}

  async stop(): Promise<void> {
    await Promise.all([this.#looking.stop(), this.#forgetting.stop()]);
    for (const turn of this.#turns.keys()) turn.abort();
    await Promise.all(this.#turns.values());
  }

  async #look(): Promise<boolean> {
    const { db, rules } = this.core;
    const more = (await hasNewEvents(db)) && (await sequenceEvents(db));
    for (const hold of rules.settings.webhooks.size > 0 ? await takeDueWebhooks(db, HOLD.ms) : []) {
      const turn = new AbortController();
      const ended = this.#take(hold, turn)
        .catch((err: unknown) => log.warn({ err, webhook: hold.name }, 'a webhook was cut short, and is tried again'))
        .finally(() => this.#turns.delete(turn));
      this.#turns.set(turn, ended);
    }
    return more;
  }

  async #take(hold: Hold, turn: AbortController): Promise<void> {
    const { core } = this;
    // Events must not go to an address that another process has just replaced.
    if (core.rules.version < hold.version) await core.cache.refresh();
    const webhook = core.rules.settings.webhooks.get(hold.name);
    if (!webhook) return;
    const size = this.#sizes.get(webhook) ?? { events: webhook.batchSize };
    this.#sizes.set(webhook, size);

    const renew = async (): Promise<void> => {
      if (!(await renewHold(core.db, hold, HOLD.ms).catch(() => true))) turn.abort();
    };
    const renewing = setInterval(() => void renew(), HOLD.renewEveryMs);
    try {
      if (await deliver(core, { hold, webhook, size, signal: turn.signal })) this.#looking.wake();
    } finally {
      clearInterval(renewing);
    }
  }

  async #forget(): Promise<boolean> {
    const { db } = this.core;
    const before = Date.now() - EVENTS_KEPT_MS;
    const more = [await db.transaction((tx) => forgetEvents(tx, before)), await purgeDeliveries(db, before)];
    return more.includes(true);
  }
}
