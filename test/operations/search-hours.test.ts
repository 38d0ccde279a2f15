// The roll-ups choose which hours a search reads, so its results are compared with a plain look at every message.
import fc from 'fast-check';
import { v7 } from 'uuid';
import { DAY_MS, HOUR_MS } from '../../core/domain/duration';
import { cancel, type Message } from '../../core/domain/message';
import type { MessageFilter } from '../../core/domain/message-filter';
import { timeOfId } from '../../core/domain/message-id';
import { draftMessage } from '../../core/domain/new-message';
import type { Settings } from '../../core/runtime/settings';
import { Core } from '../../core/services/core';
import { findIds } from '../../core/store/search';
import { foldTallies } from '../../core/store/tallies';
import { freshDatabase } from '../support/servers';

const CATEGORIES = ['bill', 'arrears', 'power-restored'];
const TOP = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;

let core: Core;
beforeAll(async () => {
  const settings = { databaseUrl: await freshDatabase(), timeZone: 'Asia/Kolkata', secret: 'secret' };
  core = await Core.open(settings as Settings, 'test');
});
afterAll(() => core?.close());

/** On and beside the edges of hours, in this month's partition and the last. */
const instants = fc
  .tuple(fc.constantFrom(1, 2, 3, 30, 600), fc.constantFrom(-1, 0, 1, HOUR_MS / 2))
  .map(([hoursAgo, offsetMs]) => TOP - hoursAgo * HOUR_MS + offsetMs);
const maybe = <Value>(values: fc.Arbitrary<Value>) => fc.option(values, { nil: undefined, freq: 2 });

test('a search finds just what fits, however long after its creation a message falls due', async () => {
  const plans = fc.tuple(instants, fc.constantFrom(...CATEGORIES), fc.constantFrom(0, 1, 300), fc.boolean());
  const messages: Message[] = [];
  for (const seed of [1, 2]) {
    // The first half is folded, and the second is not.
    await foldTallies(core.slowDb);
    await core.changeMessages(async (changes) => {
      for (const [msecs, category, days, canceled] of fc.sample(plans, { seed, numRuns: 20 })) {
        const sendAt = new Date(TOP + days * DAY_MS).toISOString();
        const input = { to: '+8613900000001', text: 'Hello', category, sendAt };
        const message = { ...(draftMessage(input, 'admin', core.rules, changes.now) as Message), id: v7({ msecs }) };
        if (canceled) cancel(message);
        messages.push(message);
        changes.add({ message, content: { ...input, account: null, reference: null, topic: null } });
      }
    });
  }
  messages.sort((a, b) => (a.id < b.id ? 1 : -1));

  const filters = fc.record({
    category: maybe(fc.constantFrom(...CATEGORIES)),
    status: maybe(fc.subarray(['scheduled', 'queued', 'canceled'] as const, { minLength: 1 })),
    from: maybe(instants),
    until: maybe(instants),
  });
  const cursors = maybe(fc.constantFrom(...messages.map(({ id }) => id)));
  const property = fc.asyncProperty(filters, cursors, async (filter: MessageFilter, cursor) => {
    const found: string[] = [];
    for await (const ids of findIds(core.slowDb, filter, 3, cursor)) found.push(...ids);
    const { category, status, from = 0, until = Infinity } = filter;
    const fitting = messages
      .filter((message) => (category ?? message.category) === message.category)
      .filter((message) => status?.includes(message.status) ?? true)
      .filter(({ id }) => timeOfId(id) >= from && timeOfId(id) < until && (!cursor || id < cursor));
    expect(found).toEqual(fitting.map(({ id }) => id));
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});
