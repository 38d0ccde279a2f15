import { isFinal, type Status } from '../domain/message';
import { firstIdAt } from '../domain/message-id';
import {
  deleteCarrierChanges,
  readAddressedPage,
  readAddressedTo,
  readCarrierChanges,
  type Addressed,
} from '../store/carrier-changes';
import type { MessageChanges } from '../store/message-changes';
import { readNumberFacts } from '../store/numbers';
import type { Core } from './core';

const PAGE = 1000;
/** In the order of the walk: those that are due come first. */
const UNFINISHED: readonly Status[] = ['queued', 'scheduled', 'sent'];

/** Looks up the carriers of locked messages afresh. Under the locks, or a slow caller could undo a newer override. */
export async function updateCarriers(changes: MessageChanges, addressed: { id: string; to: string }[]): Promise<void> {
  const facts = await readNumberFacts(
    changes.tx,
    addressed.map(({ to }) => to),
  );
  for (const { id, to } of addressed) {
    const message = changes.get(id);
    if (message && !isFinal(message)) message.carrier = facts.get(to)?.carrier ?? changes.rules.carrierOf(to);
  }
}

/** Gives unfinished messages the carrier that an override or the prefix table now names. */
export class CarrierFollower {
  /** A walk over all unfinished messages. Its notes stay until it ends, so a crash only starts it again. */
  #sweep: AsyncGenerator<void> | undefined;

  constructor(private readonly core: Core) {}

  /** Does a page of work, with overrides first so that none waits for a sweep. True if there is more. */
  async round(): Promise<boolean> {
    const { db, slowDb, cache } = this.core;
    const changes = await readCarrierChanges(db, PAGE);
    if (changes.length === 0 && !this.#sweep) return false;
    await cache.refresh();
    const ids = (ofTable: boolean): string[] =>
      changes.filter(({ number }) => (number === null) === ofTable).map(({ id }) => id);

    const numbers = changes.flatMap(({ number }) => number ?? []);
    if (numbers.length > 0) {
      await this.#correct(await readAddressedTo(slowDb, numbers, UNFINISHED));
      await deleteCarrierChanges(db, ids(false));
    }
    if (numbers.length < changes.length) this.#sweep ??= this.#walk(ids(true));
    if ((await this.#sweep?.next())?.done) this.#sweep = undefined;
    return true;
  }

  async *#walk(changeIds: string[]): AsyncGenerator<void> {
    for (const status of UNFINISHED) {
      for (let after: string | undefined = firstIdAt(0); after;) {
        const page = await readAddressedPage(this.core.db, status, after, PAGE);
        await this.#correct(page);
        after = page[PAGE - 1]?.id;
        yield;
      }
    }
    await deleteCarrierChanges(this.core.db, changeIds);
  }

  async #correct(rows: Addressed[]): Promise<void> {
    const stale = rows.filter(({ to, carrier, override }) => carrier !== (override ?? this.core.rules.carrierOf(to)));
    for (let from = 0; from < stale.length; from += PAGE) {
      const page = stale.slice(from, from + PAGE);
      await this.core.changeMessages(async (changes) => {
        await changes.lock(page.map(({ id }) => id));
        await updateCarriers(changes, page);
      });
    }
  }
}
