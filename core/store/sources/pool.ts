import { SourceConnection } from './connection';
import type { Place, Places } from './places';

/** An idle connection holds a place that another process may be waiting for. */
const IDLE_MS = 2000;
/** How often a waiter asks whether another process has given up a place. */
const ASK_EVERY_MS = 100;

export interface Target {
  url: string;
  cap: number;
}

export interface Lease {
  connection: SourceConnection;
  place: Place;
  idleTimer?: NodeJS.Timeout;
}

/** This process's connections to one source, handed out in the order of asking. */
export class SourcePool {
  readonly #idle: Lease[] = [];
  #open = 0;
  #line: Promise<unknown> = Promise.resolve();
  #onReturn: (() => void) | undefined;

  constructor(
    private readonly source: string,
    private readonly places: Places,
    private readonly sessionName: string,
    private readonly target: () => Target,
  ) {}

  async acquire(signal: AbortSignal): Promise<Lease> {
    signal.throwIfAborted();
    const turn = this.#line.then(() => this.#next(signal));
    this.#line = turn.catch(() => undefined);
    const { lease, fresh } = await new Promise<Awaited<typeof turn>>((resolve, reject) => {
      const leave = (): void => {
        turn.then(({ lease }) => this.release(lease, false)).catch(() => undefined);
        reject(signal.reason as Error);
      };
      signal.addEventListener('abort', leave);
      void turn.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
    });
    if (!fresh) return lease;

    const stop = (): void => lease.connection.abort();
    signal.addEventListener('abort', stop);
    try {
      await lease.connection.open();
      return lease;
    } catch (error) {
      this.release(lease, false);
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  release(lease: Lease, reusable: boolean): void {
    if (!reusable || !lease.connection.alive) return void this.#discard(lease);
    lease.idleTimer = setTimeout(() => {
      this.#idle.splice(this.#idle.indexOf(lease), 1);
      void this.#discard(lease);
    }, IDLE_MS);
    this.#idle.push(lease);
    this.#onReturn?.();
  }

  async close(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map((lease) => this.#discard(lease)));
  }

  async #next(signal: AbortSignal): Promise<{ lease: Lease; fresh: boolean }> {
    for (;;) {
      signal.throwIfAborted();
      const { url, cap } = this.target();
      const lease = this.#idle.pop();
      if (lease) {
        clearTimeout(lease.idleTimer);
        if (lease.connection.alive && lease.connection.url === url && this.#open <= cap) return { lease, fresh: false };
        await this.#discard(lease);
        continue;
      }
      // Made first, since a certificate file that cannot be read makes it throw.
      const connection = this.#open < cap && new SourceConnection(url, this.sessionName);
      const place = connection && (await this.places.take(this.source, cap));
      if (place) {
        this.#open++;
        return { lease: { connection, place }, fresh: true };
      }
      if (this.#idle.length > 0) continue;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.#onReturn = resolve), ASK_EVERY_MS)));
      clearTimeout(timer);
    }
  }

  async #discard({ connection, place, idleTimer }: Lease): Promise<void> {
    clearTimeout(idleTimer);
    const impatience = setTimeout(() => connection.abort(), IDLE_MS);
    await connection.close();
    clearTimeout(impatience);
    place();
    this.#open--;
    this.#onReturn?.();
  }
}
