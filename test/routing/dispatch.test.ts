// The dispatcher on a real pool, with no gateway: the test plays the channels.
import fc from 'fast-check';
import { categorySchema } from '../../core/domain/category';
import { channelSchema } from '../../core/domain/channel';
import { laneKey, parseLane, rankOf } from '../../core/domain/lane';
import { newId } from '../../core/domain/message-id';
import { PRIORITIES } from '../../core/domain/names';
import { Rules } from '../../core/domain/rules';
import { SETTING_KINDS } from '../../core/domain/settings';
import { Zone } from '../../core/domain/zone';
import { Dispatcher } from '../../core/services/dispatch';
import { assignAccount } from '../../core/store/channel-states';
import { Database } from '../../core/store/database';
import { migrate } from '../../core/store/migrate';
import { addTickets } from '../../core/store/pool';
import { freshDatabase } from '../support/servers';

const ZONE = new Zone('Asia/Shanghai');
const LOGIN = { protocol: 'smpp', host: 'localhost', port: 2775, sender: '95598' };

let db: Database;
beforeAll(async () => {
  db = new Database(await freshDatabase(), 'test', 'slow');
  await migrate(db);
  // Counts every write of a channel over another, which is what assigning twice would be.
  await db.query(`CREATE TABLE twice (message_id uuid);
    CREATE FUNCTION note_twice() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN INSERT INTO twice VALUES (new.message_id); RETURN NULL; END';
    CREATE TRIGGER twice AFTER UPDATE ON pool FOR EACH ROW
      WHEN (old.channel IS NOT NULL AND new.channel IS NOT NULL) EXECUTE FUNCTION note_twice()`);
});
afterAll(() => db.close());
afterEach(() => jest.restoreAllMocks());

/** Two gateways' dispatchers over an empty pool. There is a category named after each priority. */
async function setUp(channels: Record<string, object>, categories: Record<string, object> = {}) {
  const settings: any = Object.fromEntries(SETTING_KINDS.map((kind) => [kind, new Map()]));
  for (const priority of PRIORITIES) {
    settings.categories.set(priority, categorySchema.parse({ priority, ...categories[priority] }));
  }
  await db.transaction(async (tx) => {
    tx.send('DELETE FROM pool; DELETE FROM channel_states; DELETE FROM twice');
    for (const [name, channel] of Object.entries(channels)) {
      settings.channels.set(name, channelSchema.parse({ ...LOGIN, account: name, ...channel }));
      assignAccount(tx, name, settings.channels.get(name));
    }
    tx.send(`UPDATE channel_states SET state = 'up', seen_at = 'infinity'`);
  });
  const rules = new Rules(1, settings, ZONE);
  const dispatchers = ['one', 'two'].map((name) => new Dispatcher({ db, rules, name } as any));
  let arrival = Date.now() - 1_000_000;

  const pool = async () => {
    const rows = await db.query('SELECT message_id AS id, lane, channel FROM pool ORDER BY due_at');
    return rows.map(({ id, lane, channel }) => ({ id, channel, ...parseLane(lane) }));
  };
  return {
    pool,
    async add(category: string, count: number, { dueAt, ...fields }: any = {}) {
      const lane = { ...parseLane(`${category}/admin//mobile`), ...fields };
      const ticket = { lane: laneKey(lane), rank: rankOf(lane, category as any), channel: null };
      const tickets = Array.from({ length: count }, () => ({ ...ticket, id: newId(), dueAt: dueAt ?? arrival++ }));
      await db.transaction(async (tx) => addTickets(tx, tickets));
    },
    /** Runs both at once, until neither has more to do. */
    async dispatch() {
      for (let rounds = 0; rounds < 50; rounds++) {
        const results = await Promise.all(dispatchers.map((dispatcher) => dispatcher.round()));
        if (!results.some(({ more }) => more)) return pool();
      }
      throw new Error('the dispatchers never came to rest');
    },
    send: (channel: string, count: number) =>
      db.query(
        `DELETE FROM pool WHERE message_id IN
          (SELECT message_id FROM pool WHERE channel = $1 ORDER BY rank, due_at LIMIT $2)`,
        [channel, count],
      ),
    setState: (name: string, state: string) =>
      db.query('UPDATE channel_states SET state = $2 WHERE name = $1', [name, state]),
  };
}

const placesOf = (pool: { channel: string | null }[]) => pool.map(({ channel }) => channel ?? '-').join('');

test('what is not yet due is neither assigned nor counted', async () => {
  const { add, dispatch } = await setUp({ a: { blockedAt: 3 } });
  await add('low', 5, { dueAt: Date.now() + 3_600_000 });
  await add('low', 2);
  expect(placesOf(await dispatch())).toBe('aa-----');
});

test('behind a blocked channel the rest wait by priority and then arrival, with failing numbers last', async () => {
  const { add, dispatch, send } = await setUp({ a: { blockedAt: 4 } });
  await add('low', 6);
  await dispatch();
  await add('medium', 1, { goesLast: true });
  await add('medium', 1, { carrier: 'unicom' });
  await add('medium', 1);
  await add('high', 1);
  expect(placesOf(await dispatch())).toBe('aaaa-----a');

  await send('a', 2);
  expect(placesOf(await dispatch())).toBe('aaa-----');
  await send('a', 1);
  expect(placesOf(await dispatch())).toBe('aa---aa');
  await send('a', 2);
  expect(placesOf(await dispatch())).toBe('aaa-a');
});

test('a backlog for one carrier does not hold up another', async () => {
  const { add, dispatch } = await setUp({ m: { carriers: ['mobile'], blockedAt: 2 }, u: { carriers: ['unicom'] } });
  await add('medium', 3000);
  await add('low', 2, { carrier: 'unicom' });
  expect(placesOf(await dispatch())).toBe(`mm${'-'.repeat(2998)}uu`);
});

test("a dead channel's waiting attempts move, except the rest of a half-sent text", async () => {
  const { add, dispatch, setState } = await setUp({ a: {}, b: {} }, { low: { channels: ['a'] } });
  await add('low', 3);
  await add('low', 1, { pinnedTo: 'a' });
  expect(placesOf(await dispatch())).toBe('aaaa');
  await setState('a', 'down');
  expect(placesOf(await dispatch())).toBe('bbb-');
  await setState('a', 'up');
  expect(placesOf(await dispatch())).toBe('bbba');
});

test('at closing time a queue leaves its channel, and comes back at the opening', async () => {
  const { add, dispatch } = await setUp({ a: {} }, { low: { hours: ['08:00-21:00'] } });
  await add('low', 2, { dueAt: 0 });
  await add('high', 1, { dueAt: 1 });
  const placesAt = async (time: string) => {
    jest.spyOn(Date, 'now').mockReturnValue(Date.parse(`${time}+08:00`));
    return placesOf(await dispatch());
  };
  expect(await placesAt('2027-03-01T20:59:59.999')).toBe('aaa');
  expect(await placesAt('2027-03-01T21:00:00')).toBe('--a');
  expect(await placesAt('2027-03-02T07:59:59.999')).toBe('--a');
  expect(await placesAt('2027-03-02T08:00:00')).toBe('aaa');
});

test('in any traffic, a blocked channel gets only high priority, and nothing is assigned twice or stranded', async () => {
  const NAMES = ['a', 'b', 'c'];
  const name = fc.constantFrom(...NAMES);
  const channel = fc.record({
    blockedAt: fc.integer({ min: 2, max: 12 }),
    standby: fc.boolean(),
    carriers: fc.constantFrom(undefined, ['mobile'], ['unicom'], ['mobile', 'unicom']),
  });
  const category = fc.record({ channels: fc.oneof(fc.constant([]), fc.subarray(NAMES)) });
  const arriving = fc.record({
    add: fc.constantFrom(...PRIORITIES),
    count: fc.integer({ min: 1, max: 15 }),
    carrier: fc.constantFrom('mobile', 'unicom', null),
    avoid: fc.option(name, { freq: 2 }),
    goesLast: fc.boolean(),
  });
  const step = fc.oneof(
    { weight: 2, arbitrary: arriving },
    fc.record({ send: name, count: fc.nat(10) }),
    fc.record({ name, state: fc.constantFrom('up', 'down', 'faulted') }),
  );

  const property = fc.asyncProperty(
    fc.record({ a: channel, b: channel, c: channel }),
    fc.record({ high: category, medium: category, low: category }),
    fc.array(step, { minLength: 6, maxLength: 12 }),
    async (channels, categories, steps: any[]) => {
      const { add, dispatch, send, setState, pool } = await setUp(channels, categories);
      const up = new Set(NAMES);
      const blocked = new Set<string>();
      const on = (name: string, rows: any[]) => rows.filter((row) => row.channel === name);
      const servers = ({ carrier }: any) => NAMES.filter((name) => channels[name].carriers?.includes(carrier) ?? true);

      for (const { add: category, count, send: sender, name, state, ...lane } of steps) {
        if (category) await add(category, count, lane);
        if (sender) await send(sender, count);
        if (state) await setState(name, state);
        if (state) up[state === 'up' ? 'add' : 'delete'](name);
        const [before, after] = [await pool(), await dispatch()];
        expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));

        for (const name of NAMES) {
          const { blockedAt } = channels[name];
          const [had, has] = [on(name, before), on(name, after)];
          if (!up.has(name)) expect(has).toEqual([]);
          else expect(has).toEqual(expect.arrayContaining(had));
          for (const row of has) expect(servers(row)).toContain(name);

          if (!up.has(name) || had.length <= blockedAt / 2) blocked.delete(name);
          const gotLesser = has.some((row) => row.category !== 'high' && !had.some(({ id }) => id === row.id));
          if (blocked.has(name)) expect(gotLesser).toBe(false);
          if (gotLesser) expect(has.length).toBeLessThanOrEqual(blockedAt);
          if (has.length >= blockedAt) blocked.add(name);
        }
        for (const row of after.filter(({ channel }) => !channel)) {
          const hasRoom = (name: string) =>
            row.category === 'high'
              ? on(name, after).filter(({ category }) => category === 'high').length < 2 * channels[name].blockedAt
              : !blocked.has(name);
          expect(servers(row).filter((name) => up.has(name) && hasRoom(name))).toEqual([]);
        }
      }

      // Once the channels are back and sending, only what none of them serves is left.
      for (const name of NAMES) await setState(name, 'up');
      while ((await dispatch()).some(({ channel }) => channel)) for (const name of NAMES) await send(name, 1000);
      expect((await pool()).flatMap(servers)).toEqual([]);
      expect(await db.query('SELECT * FROM twice')).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 40 });
});
