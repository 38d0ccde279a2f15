import { validityMs } from '../../core/domain/attempt';
import { HOUR_MS, MINUTE_MS } from '../../core/domain/duration';
import { cancel, sendAgain } from '../../core/domain/message';
import { describeStory, storyOf } from '../../core/domain/story';
import { ACCEPTED, at, Life, neighbour } from './life';

const THROTTLED = { kind: 'throttled', code: '0x58' } as const;

describe('resends, with the default figures', () => {
  test('a silent carrier gets 3 resends 2 hours apart, and the message ends unconfirmed', () => {
    const life = new Life(at('09:30'));
    expect(life.run()).toEqual([at('09:30'), at('11:30'), at('13:30'), at('15:30')]);
    expect([life.state, life.now]).toEqual(['failed unconfirmed', at('17:30')]);
  });

  test('a failure is resent 2 hours after its submit, and the last one ends the message at once', () => {
    const life = new Life(at('09:30'));
    expect(life.run('failed')).toEqual([at('09:30'), at('11:30'), at('13:30'), at('15:30')]);
    expect([life.state, life.now]).toEqual(['failed undeliverable', at('15:30')]);
  });

  test.each([
    ['18:59:59.999', [at('20:59:59.999'), at('09:00', 2), at('11:00', 2)]],
    ['19:00', [at('09:00', 2), at('11:00', 2), at('13:00', 2)]],
    ['02:00', [at('09:00'), at('11:00'), at('13:00')]],
  ])('after a first attempt at %s, resends keep to 09:00-21:00', (time, resends) => {
    expect(new Life(at(time)).run('failed')).toEqual([at(time), ...resends]);
  });

  test("resends keep to the category's own hours too", () => {
    const life = new Life(at('06:00'), { hours: ['08:00-12:00'] });
    expect([life.state, life.wait]).toEqual(['scheduled', { for: 'send_time', until: at('08:00') }]);
    expect(life.run('failed')).toEqual([at('08:00'), at('10:00'), at('09:00', 2), at('11:00', 2)]);
  });

  test('a workflow that is late does not resend after closing time', () => {
    const life = new Life(at('18:00'));
    life.receipt(life.submit()[0], 'failed');
    expect(life.queueResend(at('21:05'))).toEqual({ for: 'resend', until: at('09:00', 2) });
    expect(life.claim()).toEqual([]);
  });

  test.each([
    [true, 500_000, [at('12:00'), at('14:00'), at('16:00')]],
    [true, 500_001, [at('09:00', 2), at('11:00', 2), at('13:00', 2)]],
    [false, 900_000, [at('12:00'), at('14:00'), at('16:00')]],
  ])('with nextDayWhenBusy %s and %i messages today', (nextDayWhenBusy, volume, resends) => {
    const life = new Life(at('10:00'), { resend: { nextDayWhenBusy } });
    life.volumeToday = volume;
    expect(life.run('failed').slice(1)).toEqual(resends);
  });

  test('resend.unconfirmed false resends failures, and not silence', () => {
    const settings = { resend: { unconfirmed: false } };
    expect(new Life(at('10:00'), settings).run()).toHaveLength(1);
    expect(new Life(at('10:00'), settings).run('failed')).toHaveLength(4);
  });

  test('the timeout runs from the submit, not from intake', () => {
    const life = new Life(at('09:00'));
    life.now = at('10:30');
    life.submit();
    expect(life.review(at('12:29:59.999'))).toEqual({ for: 'receipt', until: at('12:30') });
    expect(life.review(at('12:30'))).toEqual({ for: 'resend', until: at('12:30') });
  });
});

describe('outcomes', () => {
  test('throttling backs off up to a minute, and spends no attempt', () => {
    const life = new Life(at('10:00'));
    const gaps = Array.from({ length: 11 }, () => {
      life.submit(THROTTLED);
      const before = life.now;
      life.now = life.message.progress.dueAt!;
      return life.now - before;
    });
    expect(gaps).toEqual([200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 51_200, 60_000, 60_000]);
    expect(life.state).toBe('queued');
    expect(life.run('failed')).toHaveLength(4);
  });

  test('a refused number fails at once', () => {
    const life = new Life(at('10:00'));
    life.submit({ kind: 'refused', code: '0xb' });
    expect([life.state, life.wait]).toEqual(['failed refused', undefined]);
  });

  test.each(['vacant', 'blacklisted'] as const)('a %s number gets no resend', (cause) => {
    const life = new Life(at('10:00'));
    life.receipt(life.submit()[0], 'failed', { cause });
    expect(life.state).toBe(`failed ${cause}`);
  });

  test('a vague error waits for a receipt as if accepted', () => {
    const life = new Life(at('10:00'));
    life.submit({ kind: 'unknown', code: '0x8' });
    expect([life.state, life.wait]).toEqual(['sent', { for: 'receipt', until: at('12:00') }]);
  });

  test.each([
    ['unknown', {}],
    ['failed', { conflict: true }],
  ] as const)('a receipt that says %s %j causes no resend', (state, more) => {
    const life = new Life(at('10:00'));
    life.receipt(life.submit()[0], state, more);
    expect([life.run(), life.state]).toEqual([[], 'failed unconfirmed']);
  });

  test('delivery needs every part of one attempt', () => {
    const life = new Life(at('10:00'));
    life.parts = 2;
    const first = life.submit();
    life.receipt(first[0], 'delivered');
    life.receipt(first[1], 'failed');
    life.step();
    const second = life.submit();
    life.receipt(second[1], 'delivered');
    expect(life.state).toBe('sent');
    life.receipt(second[0], 'delivered');
    expect(life.state).toBe('delivered');
  });

  test('a text whose last part never leaves is resent whole', () => {
    const life = new Life(at('10:00'));
    life.parts = 2;
    life.submit(ACCEPTED, THROTTLED);
    life.listener = { receivingSince: null };
    life.review(at('12:00'));
    life.queueResend();
    expect(life.claim().map(({ attempt, part }) => `${attempt}.${part}`)).toEqual(['1.0', '1.1']);
  });
});

describe('expiry', () => {
  test('comes a lifetime after the message first falls due', () => {
    const life = new Life(at('22:00'), { hours: ['08:00-21:00'] });
    while (life.step());
    expect([life.state, life.now]).toEqual(['failed expired', at('08:00', 5)]);
  });

  test('cuts the resends short', () => {
    const life = new Life(at('18:00'), { lifetime: '6h' });
    expect(life.run('failed')).toEqual([at('18:00'), at('20:00')]);
    expect([life.state, life.now]).toEqual(['failed expired', at('00:00', 2)]);
  });

  test('bounds the validity, which is otherwise 90% of the timeout', () => {
    const { message, category } = new Life(at('10:00'), { lifetime: '3h' });
    expect(validityMs(message, category, at('10:00'))).toBe(108 * MINUTE_MS);
    expect(validityMs(message, category, at('12:00'))).toBe(HOUR_MS);
  });

  test('is the reason when a submit under way turns out not to have been taken', () => {
    const life = new Life(at('10:00'), { lifetime: '1s' });
    const [claim] = life.claim();
    life.step();
    expect(life.state).toBe('failed unconfirmed');
    life.answer(claim, THROTTLED);
    expect(life.state).toBe('failed expired');
  });
});

describe('a late receipt', () => {
  test.each([
    ['waits for its resend', (life: Life) => life.step()],
    ['has its resend in the pool', (life: Life) => [life.step(), life.step()]],
    ['has its resend with the carrier', (life: Life) => [life.step(), life.step(), life.submit()]],
    ['has failed', (life: Life) => life.run()],
    ['was canceled', (life: Life) => cancel(life.message)],
    ['is being sent again', (life: Life) => [life.run(), sendAgain(life.message, life.category, life.now)]],
  ])('delivers a message that %s, and nothing more leaves', (_, advance) => {
    const life = new Life(at('10:00'));
    const [first] = life.submit();
    advance(life);
    life.receipt(first, 'delivered');
    expect([life.state, life.wait, life.claim()]).toEqual(['delivered', undefined, []]);
  });

  test('turns unconfirmed into a known failure', () => {
    const life = new Life(at('10:00'), { resend: { max: 0 } });
    const [claim] = life.submit();
    life.run();
    life.receipt(claim, 'failed');
    expect(life.state).toBe('failed undeliverable');
  });
});

describe('silence counts only while we are listening', () => {
  function sentAtTen(settings: object = {}) {
    const life = new Life(at('10:00'), settings);
    life.submit();
    return life;
  }
  const silent = (count: number, sentAt = at('10:00')) => Array.from({ length: count }, () => neighbour(sentAt));
  const delivered = (count: number) => Array.from({ length: count }, () => neighbour(at('10:00'), at('10:01')));

  test('after an outage, the link must be up for 12 minutes', () => {
    const life = sentAtTen();
    life.listener = { receivingSince: null, heardAt: null };
    expect(life.review(at('15:00'))?.for).toBe('listening');
    life.listener = { receivingSince: at('16:00') };
    expect([life.review(at('16:11:59'))?.for, life.state]).toEqual(['listening', 'sent']);
    expect(life.review(at('16:12'))?.for).toBe('resend');
  });

  test('a link that is bound but has said nothing is not listening', () => {
    const life = sentAtTen();
    life.listener = { heardAt: at('11:00') };
    expect(life.review(at('12:00'))?.for).toBe('listening');
  });

  test.each([
    ["the account's backlog", (life: Life) => (life.listener = { backlogAt: at('16:30') })],
    ['an older neighbour', (life: Life) => (life.neighbours = [neighbour(at('09:59'), at('16:30'))])],
  ])('a receipt from %s starts the 12 minutes again', (_, hear) => {
    const life = sentAtTen();
    hear(life);
    expect(life.review(at('16:41'))?.for).toBe('listening');
    expect(life.review(at('16:42'))?.for).toBe('resend');
  });

  test('a link that drops between the timeout and the resend stops the resend', () => {
    const life = sentAtTen({ resend: { every: '5h' } });
    life.step();
    life.listener = { heardAt: at('13:00') };
    expect([life.step()?.for, life.claim()]).toEqual(['listening', []]);
  });

  test('a workflow that is slow to read the answer to a probe still resends', () => {
    const life = sentAtTen({ resend: { every: '5h' } });
    life.step();
    life.listener = { heardAt: at('15:00') };
    expect(life.queueResend(at('15:30'))?.for).toBe('channel');
  });

  test('an outage of 6 hours costs a message few timers', () => {
    const life = sentAtTen();
    life.listener = { receivingSince: null };
    let timers = 0;
    for (let now = at('12:00'); now < at('18:00'); timers++) now = life.review(now)!.until;
    expect(timers).toBeLessThan(20);
  });

  test.each([
    [49, 'scheduled'],
    [50, 'scheduled receipts_broken'],
  ])('with %i of 100 neighbours silent, it is %s', (count, state) => {
    const life = sentAtTen();
    life.neighbours = [...silent(count), ...delivered(100 - count)];
    life.step();
    expect(life.state).toBe(state);
  });

  test('neighbours that have only just left prove nothing, until the resend is due and they are silent still', () => {
    const life = sentAtTen({ resend: { every: '5h' } });
    life.neighbours = silent(60, at('11:30'));
    expect(life.step()).toEqual({ for: 'resend', until: at('15:00') });
    expect([life.step()?.for, life.state, life.claim()]).toEqual(['operator', 'scheduled receipts_broken', []]);
  });

  test('a hold ends with its own receipt, an operator or expiry', () => {
    const held = () => {
      const life = new Life(at('10:00'));
      const [claim] = life.submit();
      life.neighbours = silent(100);
      life.step();
      return { life, claim };
    };
    const [heard, released, left] = [held(), held(), held()];
    heard.life.receipt(heard.claim, 'failed');
    released.life.message.progress.hold = 'released';
    for (const { life } of [heard, released]) expect([life.step()?.for, life.state]).toEqual(['channel', 'queued']);
    expect([left.life.run(), left.life.state, left.life.now]).toEqual([[], 'failed unconfirmed', at('10:00', 4)]);
  });
});

test('the story names the category, each attempt and the timer', () => {
  const life = new Life(at('10:00'));
  life.receipt(life.submit()[0], 'failed', { cause: 'handset_off' });
  expect(describeStory('bill', storyOf(life.message, life.wait)).split('\n\n')).toEqual([
    '**scheduled**, in category `bill`',
    'Attempt 1 on `main`: failed (handset_off)',
    'Timer until 2027-03-01T04:00:00.000Z: Resend period and hours before attempt 2',
  ]);
});
