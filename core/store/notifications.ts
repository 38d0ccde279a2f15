import { Client } from 'pg';
import { Loop } from '../runtime/loop';
import { connectionOf, type Transaction } from './database';

/** Notifications only save time: whoever listens for one also looks now and then. */
export type Topic = 'settings' | 'pool' | 'assigned' | 'relay' | 'probe' | 'campaigns' | 'runs' | 'inbound';

export function notify(tx: Transaction, ...topics: Topic[]): void {
  if (topics.length > 0) tx.send(topics.map((topic) => `NOTIFY postrider_${topic}`).join(';'));
}

const CROWD_GAP_MS = 30;
let crowdNotifiedAt = -Infinity;

/** For a stream of large commits. Each notification wakes every listener, and makes commits wait for one another. */
export function notifyNowAndThen(tx: Transaction, ...topics: Topic[]): void {
  const now = performance.now();
  if (topics.length === 0 || now - crowdNotifiedAt < CROWD_GAP_MS) return;
  crowdNotifiedAt = now;
  notify(tx, ...topics);
}

export class Notifications {
  readonly #handlers = new Map<string, () => void>();
  readonly #loop = new Loop('listening to the database', { everyMs: 5000 }, () => this.#listen());
  #client: Client | undefined;

  constructor(
    private readonly url: string,
    private readonly name: string,
  ) {}

  /** A topic has one handler. */
  on(topic: Topic, handler: () => void): void {
    this.#handlers.set(`postrider_${topic}`, handler);
    this.#loop.wake();
  }

  async close(): Promise<void> {
    await this.#loop.stop();
    await this.#client?.end();
  }

  /** Listening again is harmless, and finds a dead connection. */
  async #listen(): Promise<void> {
    try {
      if (!this.#client) {
        this.#client = new Client({ ...connectionOf(this.url, this.name), query_timeout: 5000 });
        this.#client.on('error', this.#loop.wake);
        this.#client.on('notification', ({ channel }) => this.#handlers.get(channel)?.());
        await this.#client.connect();
      }
      await this.#client.query([...this.#handlers.keys()].map((topic) => `LISTEN ${topic}`).join(';'));
    } catch (error) {
      void this.#client?.end();
      this.#client = undefined;
      throw error;
    }
  }
}
