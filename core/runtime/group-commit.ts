export interface GroupCommitOptions {
  /** Commits under way at once. With 1, items are committed in the order in which they were added. */
  concurrency: number;
  /** A group takes no more items once it has this many. */
  size: number;
  /** The longest that a commit that is not full is held back after the one before, to let it grow. */
  gapMs: number;
}

/** Waiting pays only in a crowd: a lone caller, sending one item after another, is never held back. */
const GAP_PER_ITEM_MS = 0.15;
const CROWD_DECAY = 0.7;

interface Group<Item> {
  items: Item[];
  committed: Promise<void>;
  settle(outcome: Promise<void>): void;
}

/** Gathers items from many callers into few commits. */
export class GroupCommit<Item> {
  readonly #waiting: Group<Item>[] = [];
  #running = 0;
  #nextAt = 0;
  /** The size of recent groups. */
  #crowd = 0;
  #scheduled = false;
  #latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly options: GroupCommitOptions,
    private readonly commit: (items: Item[]) => Promise<void>,
  ) {}

  /** Resolves when the items, which stay together, are committed. */
  add(...items: Item[]): Promise<void> {
    let group = this.#waiting.at(-1);
    if (!group || group.items.length >= this.options.size) this.#waiting.push((group = this.#newGroup()));
    group.items.push(...items);
    this.#schedule();
    return group.committed;
  }

  /** Resolves when the latest group has ended, well or badly. */
  drained(): Promise<void> {
    return this.#latest;
  }

  #newGroup(): Group<Item> {
    let settle!: Group<Item>['settle'];
    const committed = new Promise<void>((resolve) => (settle = resolve));
    this.#latest = committed.catch(() => undefined);
    return { items: [], committed, settle };
  }

  #schedule(): void {
    const [next] = this.#waiting;
    if (!next || this.#scheduled || this.#running >= this.options.concurrency) return;
    this.#scheduled = true;
    const earlyMs = this.#nextAt - performance.now();
    if (earlyMs >= 1 && next.items.length < this.options.size) setTimeout(this.#start, earlyMs);
    else setImmediate(this.#start);
  }

  #start = (): void => {
    this.#scheduled = false;
    const group = this.#waiting.shift();
    if (!group) return;
    this.#running++;
    this.#crowd = Math.max(group.items.length, this.#crowd * CROWD_DECAY);
    this.#nextAt = performance.now() + Math.min(this.options.gapMs, this.#crowd * GAP_PER_ITEM_MS);
    group.settle(
      this.commit(group.items).finally(() => {
        this.#running--;
        this.#schedule();
      }),
    );
    this.#schedule();
  };
}
