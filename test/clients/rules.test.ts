import fc from 'fast-check';
import { isLinkLocal, receiverUrlSchema, within } from '../../core/domain/addresses';
import { Allowance } from '../../core/domain/client';
import { retryDelayMs } from '../../core/domain/webhook';
import { Zone } from '../../core/domain/zone';
import { guardedLookup, post } from '../../core/services/http-caller';
import { startReceiver } from './helpers';

describe('addresses', () => {
  test.each(['169.254.0.1', '::ffff:169.254.7.7', '::ffff:a9fe:707', '64:ff9b::a9fe:707', 'fe80::1', 'FEBF::1%eth0'])(
    '%s is link-local',
    (address) => expect(isLinkLocal(address)).toBe(true),
  );

  test.each(['127.0.0.1', '10.1.2.3', '169.253.255.255', '169.255.0.0', '::1', 'fd12::1', 'billing.example'])(
    '%s is not',
    (address) => expect(isLinkLocal(address)).toBe(false),
  );

  test.each([
    ['http://169.254.7.7/', 'link-local'],
    ['http://2851997447/', 'link-local'],
    ['http://0xa9.0xfe.7.7/', 'link-local'],
    ['http://[::ffff:169.254.7.7]/', 'link-local'],
    ['https://[fe80::1]/', 'link-local'],
    ['file:///etc/hosts', 'http or https'],
    ['http://', 'http or https'],
    ['http://me:secret@billing.example/', 'password'],
  ])('%s is refused', (url, why) => expect(receiverUrlSchema.safeParse(url).error?.message).toContain(why));

  test('a name is refused if any of its addresses is link-local', async () => {
    const look = (addresses: string[], all: boolean) =>
      new Promise((resolve) => {
        const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
        guardedLookup(async () => found)('billing.example', { all }, (error, result) =>
          resolve(error?.message ?? result),
        );
      });
    expect(await look(['10.0.0.1'], false)).toBe('10.0.0.1');
    expect(await look(['10.0.0.1'], true)).toEqual([{ address: '10.0.0.1', family: 4 }]);
    expect(await look(['10.0.0.1', '::ffff:169.254.7.7'], true)).toContain('link-local');
    expect(await look(['fe80::1'], false)).toContain('link-local');
  });

  test("a client's list holds blocks, single addresses and their mapped forms", () => {
    const addresses = ['10.20.3.4', '::ffff:10.20.3.4', '10.21.0.0', '2001:db8::1', '2001:db8::2', ''];
    expect(addresses.map(within(['10.20.0.0/16', '2001:db8::1']))).toEqual([true, true, false, true, false, false]);
  });
});

test('a call reads only so much of an endless reply, and gives up on one that stalls', async () => {
  const receiver = await startReceiver();
  const call = (ms: number) =>
    post(`http://localhost:${receiver.port}/`, { headers: {}, body: '{}', signal: AbortSignal.timeout(ms) });
  try {
    receiver.answer = (response) => response.write(Buffer.alloc(1e6));
    expect(await call(20_000)).toMatchObject({ status: 200, truncated: true, body: { length: 65_536 } });
    receiver.answer = (response) => response.write('a');
    await expect(call(200)).rejects.toMatchObject({ message: expect.stringContaining('abort') });
  } finally {
    receiver.stop();
  }
});

describe('limits', () => {
  const zone = new Zone('Asia/Shanghai');
  const morning = Date.parse('2027-03-01T09:00:00+08:00');
  const unused = { day: 0, spent: 0, paidAt: 0 };

  test('the quota starts again at local midnight', () => {
    const client = { categories: [], dailyQuota: 2 };
    const today = new Allowance(client, unused, zone, morning);
    expect(today.spendQuota(3)).toMatchObject({ code: 'quota_exceeded', waitMs: 15 * 3_600_000 });
    expect(today.spendQuota(2)).toBeUndefined();
    const at = (ms: number) => new Allowance(client, today.usage, zone, morning + 15 * 3_600_000 + ms).spendQuota(1);
    expect(at(-1)).toMatchObject({ waitMs: 1 });
    expect(at(0)).toBeUndefined();
  });

  test("no pattern of requests passes the rate by more than a second's worth and one batch", () => {
    const requests = fc.array(fc.tuple(fc.nat(500), fc.integer({ min: 1, max: 30 })), { maxLength: 60 });
    const check = fc.property(fc.integer({ min: 1, max: 50 }), requests, (ratePerSecond, pattern) => {
      let [usage, now, sent] = [unused, morning, 0];
      for (const [gapMs, size] of pattern) {
        const allowance = new Allowance({ categories: [], ratePerSecond }, usage, zone, (now += gapMs));
        const request = {};
        const taken = Array.from({ length: size }, () => allowance.spendMessage(request)).filter((no) => !no).length;
        expect([0, size]).toContain(taken);
        if (taken > 0) expect(sent).toBeLessThanOrEqual(ratePerSecond * ((now - morning) / 1000 + 1) + 0.01);
        else expect(sent).toBeGreaterThanOrEqual(ratePerSecond - 0.01);
        [usage, sent] = [allowance.usage, sent + taken];
      }
    });
    fc.assert(check, { seed: 1, numRuns: 50 });
  });
});

test('retries begin after 5 s, and never stop', () => {
  expect([1, 3, 8, 5000].map(retryDelayMs)).toEqual([5000, 10_000, 300_000, 300_000]);
});
