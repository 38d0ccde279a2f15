// Looking ahead in a stream, and then reading it from its start.

/** The first items of a stream, until `enough` or its end. The stream stays open for the rest. */
export async function peek<Item>(items: AsyncIterator<Item>, enough: (latest: Item) => boolean): Promise<Item[]> {
  const taken: Item[] = [];
  for (let next = await items.next(); !next.done; next = await items.next()) {
    taken.push(next.value);
    if (enough(next.value)) break;
  }
  return taken;
}

export async function* resume<Item>(taken: Item[], rest: AsyncIterable<Item>): AsyncGenerator<Item, void> {
  yield* taken;
  yield* rest;
}
