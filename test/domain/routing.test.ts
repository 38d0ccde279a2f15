import fc from 'fast-check';
import { channelSchema } from '../../core/domain/channel';
import { laneKey, parseLane, priorityOfRank, rankOf, type Lane } from '../../core/domain/lane';
import { CARRIERS, PRIORITIES, type Priority } from '../../core/domain/names';
import { assign, blockedAtOf, chooseRoute, isBlocked, serves, type Route } from '../../core/domain/routing';

const SEEDED = { seed: 3, numRuns: 2000 };

const lane = (fields: Partial<Lane> = {}): Lane => ({
  category: 'bill',
  client: 'admin',
  campaign: null,
  carrier: 'mobile',
  resend: false,
  goesLast: false,
  pinnedTo: null,
  avoid: null,
  ...fields,
});

function route(name: string, { high = 0, medium = 0, low = 0, ...fields }: Partial<Route & Route['waiting']> = {}) {
  const made: Route = {
    name,
    standby: false,
    state: 'up',
    blockedAt: 100,
    blocked: false,
    waiting: { high, medium, low },
    turn: 0,
    ...fields,
  };
  return { ...made, blocked: isBlocked(made) };
}

const choose = (routes: Route[], priority: Priority, channels: string[] = [], fields: Partial<Lane> = {}) =>
  chooseRoute(routes, lane(fields), { priority, channels })?.name;

/** The channels that some attempts go to, in order, with a dash for each that waits. */
function assignMany(routes: Route[], count: number, priority: Priority, channels: string[] = []) {
  return Array.from({ length: count }, (_, turn) => {
    const chosen = chooseRoute(routes, lane(), { priority, channels });
    if (chosen) assign(chosen, priority, turn + 1);
    return chosen?.name ?? '-';
  }).join('');
}

describe('blocking', () => {
  test('starts at blockedAt attempts of any priority, and ends at half of that', () => {
    expect(route('a', { high: 1, medium: 1, low: 97 }).blocked).toBe(false);
    expect(route('a', { high: 1, medium: 1, low: 98 }).blocked).toBe(true);
    expect(route('a', { low: 51, blocked: true }).blocked).toBe(true);
    expect(route('a', { low: 50, blocked: true }).blocked).toBe(false);
  });

  test.each([
    [{ ratePerSecond: 50 }, 500],
    [{ ratePerSecond: 0.5 }, 20],
    [{ ratePerSecond: 100_000 }, 2000],
    [{ ratePerSecond: 50, blockedAt: 7 }, 7],
  ])('a channel with %j is blocked at %i', (settings, expected) => {
    const channel = { protocol: 'smpp', host: 'localhost', port: 2775, account: 'a', sender: '95598', ...settings };
    expect(blockedAtOf(channelSchema.parse(channel))).toBe(expected);
  });

  test('when every channel is blocked, only high priority is assigned', () => {
    const routes = [route('a', { low: 100, high: 2 }), route('b', { low: 150, high: 1 })];
    expect(PRIORITIES.map((priority) => choose(routes, priority))).toEqual(['b', undefined, undefined]);
  });

  test('a flood of high priority waits unassigned too, so that a queue stays small', () => {
    expect(assignMany([route('a', { blockedAt: 2 })], 6, 'high')).toBe('aaaa--');
  });
});

test('a channel gets only the carriers that it serves, and an unknown carrier needs one that serves any', () => {
  const routes = [route('m', { carriers: ['mobile'] }), route('u', { carriers: ['unicom', 'broadnet'] })];
  const byCarrier = [...CARRIERS, null].map((carrier) => [carrier, choose(routes, 'high', ['m'], { carrier })]);
  expect(Object.fromEntries(byCarrier)).toEqual({ mobile: 'm', unicom: 'u', broadnet: 'u' });
  expect(choose([...routes, route('any')], 'low', [], { carrier: null })).toBe('any');
});

describe.each(PRIORITIES)('a %s category with planned channels', (priority) => {
  test('uses them, though another is idle', () => {
    expect(assignMany([route('a'), route('b'), route('c')], 4, priority, ['b', 'c'])).toBe('bcbc');
  });

  test.each([{ low: 100 }, { state: 'down' }, { state: 'draining' }] as const)('overflows from %j', (trouble) => {
    const others = [route('b', { high: 9 }), route('c', { high: 8 }), route('d', { low: 100 })];
    expect(choose([route('a', trouble), ...others], priority, ['a'])).toBe('c');
  });

  test('overflows when they have been removed', () => {
    expect(choose([route('b')], priority, ['a'])).toBe('b');
  });
});

describe('without planned channels', () => {
  test('low priority takes turns, whatever waits', () => {
    expect(assignMany([route('a', { low: 50 }), route('b'), route('c', { high: 9 })], 6, 'low')).toBe('abcabc');
  });

  test('high and medium go where the fewest of at least their priority wait', () => {
    const routes = [route('a', { medium: 30 }), route('b', { high: 1, low: 90 }), route('c', { high: 2 })];
    expect(choose(routes, 'high')).toBe('a');
    expect(choose(routes, 'medium')).toBe('b');
  });

  test('high priority takes a blocked channel that has fewer of its kind, but not one that has as many', () => {
    expect(choose([route('a', { low: 100 }), route('b', { high: 1 })], 'high')).toBe('a');
    expect(choose([route('a', { low: 100 }), route('b', { turn: 9 })], 'high')).toBe('b');
  });
});

test.each(PRIORITIES)('a standby takes %s priority only while the others are down or blocked', (priority) => {
  const standby = route('s', { standby: true });
  expect(choose([standby, route('a', { high: 99 })], priority)).toBe('a');
  expect(choose([standby, route('a', { state: 'down' }), route('b')], priority, ['a', 's'])).toBe('b');
  expect(choose([standby, route('a', { state: 'down' }), route('b', { low: 100 })], priority)).toBe('s');
  expect(choose([standby, route('a', { carriers: ['unicom'] })], priority)).toBe('s');
});

test('a resend after a carrier fault prefers another channel, and takes the same one rather than wait', () => {
  expect(choose([route('a'), route('b', { medium: 50 })], 'medium', ['a'], { avoid: 'a' })).toBe('b');
  expect(choose([route('a'), route('b', { medium: 100 })], 'medium', [], { avoid: 'a' })).toBe('a');
});

test('the rest of a half-sent text keeps its channel', () => {
  const pinned = { pinnedTo: 'a' };
  expect(choose([route('a', { state: 'draining', low: 100 }), route('b')], 'low', ['b'], pinned)).toBe('a');
  expect(choose([route('a', { state: 'down' }), route('b')], 'low', [], pinned)).toBeUndefined();
});

describe('a faulted channel that wants a probe', () => {
  const probing = () => route('p', { state: 'probing' });

  test('gets one attempt, and an urgent one only if that has no other way', () => {
    expect(assignMany([probing(), route('a')], 3, 'low')).toBe('paa');
    expect(assignMany([probing(), route('a')], 2, 'high')).toBe('aa');
    expect(assignMany([probing()], 2, 'high')).toBe('p-');
  });

  test('gets one that is planned elsewhere only when that overflows', () => {
    expect(choose([probing(), route('a')], 'low', ['a'])).toBe('a');
    expect(choose([probing(), route('a', { low: 100 })], 'low', ['a'])).toBe('p');
  });

  test('does not get the resend of what it has just failed', () => {
    expect(choose([probing(), route('a')], 'low', [], { avoid: 'p' })).toBe('a');
  });
});

test('inside a channel, priority comes first, then half-sent texts, and failing numbers last', () => {
  const lanes = [lane({ pinnedTo: 'a', goesLast: true }), lane(), lane({ goesLast: true })];
  const ranks = PRIORITIES.flatMap((priority) => lanes.map((one) => rankOf(one, priority)));
  expect(ranks).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
  expect(ranks.map(priorityOfRank)).toEqual(PRIORITIES.flatMap((priority) => [priority, priority, priority]));
});

describe('for any channels', () => {
  const NAMES = ['a', 'b', 'c', 'd'];
  const name = fc.constantFrom(...NAMES);
  const waiting = fc.oneof(fc.constant(0), fc.nat(8));
  const anyRoute = fc.record({
    carriers: fc.option(fc.subarray([...CARRIERS], { minLength: 1 }), { nil: undefined, freq: 2 }),
    standby: fc.boolean(),
    state: fc.constantFrom('up', 'up', 'up', 'probing', 'draining', 'down'),
    blockedAt: fc.integer({ min: 1, max: 16 }),
    blocked: fc.boolean(),
    high: waiting,
    medium: waiting,
    low: waiting,
    turn: fc.nat(3),
  });
  const anyCase = fc.record({
    routes: fc.array(anyRoute, { maxLength: 4 }).map((all) => all.map((fields, at) => route(NAMES[at], fields))),
    lane: fc
      .record({ carrier: fc.option(fc.constantFrom(...CARRIERS)), avoid: fc.option(name, { freq: 2 }) })
      .map(lane),
    priority: fc.constantFrom(...PRIORITIES),
    channels: fc.oneof(fc.constant([]), fc.subarray(NAMES)),
  });

  /** `free` are the channels that are up, unblocked and serve the number. */
  function holds(check: (found: any) => void) {
    const property = fc.property(anyCase, ({ routes, lane, ...category }) => {
      const up = routes.filter((one) => one.state === 'up' && serves(one, lane.carrier));
      const free = up.filter(({ blocked }) => !blocked);
      check({ ...category, lane, up, free, chosen: chooseRoute(routes, lane, category) });
    });
    fc.assert(property, SEEDED);
  }

  test('the chosen one serves the number, and is up or wants a probe', () =>
    holds(({ chosen, lane }) => {
      if (!chosen) return;
      expect(['up', 'probing']).toContain(chosen.state);
      if (chosen.carriers) expect(chosen.carriers).toContain(lane.carrier);
    }));

  test('a blocked one gets only high priority', () =>
    holds(({ chosen, priority }) => {
      if (priority !== 'high') expect(chosen?.blocked).not.toBe(true);
    }));

  test('nothing waits while one could take it', () =>
    holds(({ chosen, priority, up, free }) => {
      const takers = priority === 'high' ? up.filter((one) => one.waiting.high < 2 * one.blockedAt) : free;
      if (takers.length > 0) expect(chosen).toBeDefined();
    }));

  test('a standby gets nothing but a probe while another is free', () =>
    holds(({ chosen, free }) => {
      if (chosen?.standby && chosen.state === 'up') expect(free.filter(({ standby }) => !standby)).toEqual([]);
    }));

  test('a free planned channel is used, unless it is on standby or to be avoided', () =>
    holds(({ chosen, free, channels, lane }) => {
      const usable = free.some(({ name, standby }) => channels.includes(name) && !standby && name !== lane.avoid);
      if (usable) expect(channels).toContain(chosen.name);
    }));

  test('a resend avoids the channel that failed it while another is free', () =>
    holds(({ chosen, free, lane }) => {
      if (free.some(({ name, standby }) => !standby && name !== lane.avoid)) expect(chosen.name).not.toBe(lane.avoid);
    }));

  test('a lane is read back from its key', () => {
    const word = fc.stringMatching(/^[a-z0-9][a-z0-9._-]{0,8}$/);
    const anyLane = fc.record({
      category: word,
      client: word,
      campaign: fc.option(fc.uuid()),
      carrier: fc.option(fc.constantFrom(...CARRIERS)),
      resend: fc.boolean(),
      goesLast: fc.boolean(),
      pinnedTo: fc.option(word),
      avoid: fc.option(word),
    });
    fc.assert(
      fc.property(anyLane, (one) => void expect(parseLane(laneKey(one))).toEqual({ ...one })),
      SEEDED,
    );
  });
});
