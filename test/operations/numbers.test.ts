import { readAnswer } from '../../core/domain/carrier-answer';
import { Zone } from '../../core/domain/zone';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';

const zone = new Zone('Asia/Shanghai');
const OFF = { delivery: 'failed' } as const;
let s: Scenario;
let channel: TestChannel;
let notice: string;
let legal: string;

beforeAll(async () => {
  s = await startScenario();
  channel = await s.addChannel({ carriers: ['mobile'] });
  await call('PUT', '/v1/receipt-codes/ours', { codes: { '027': 'handset_off' }, channels: [channel.name] });
  notice = await s.addCategory({ resend: { max: 0 } });
  legal = await s.addCategory({ legallyRequired: true, cap: { max: 1, per: '1h' } });
});
afterAll(() => s.stop());

const call = (method: string, route: string, body?: unknown) => s.platform.call(method, route, body);
const read = (number: string) => call('GET', `/v1/numbers/${number}`);
const review = () => call('POST', '/v1/numbers/review');
const monthAgo = (months: number) => zone.startOf('month', Date.now(), -months);

async function sendUntil(to: string, category: string, fields: Record<string, unknown>) {
  return s.untilMessage((await s.send({ to, category })).id, fields);
}

/** A number that failed on the second day of each of these months ago. */
async function failing(months: number[], number = s.number(), cause = 'vacant') {
  await s.sql('INSERT INTO numbers (number, failed_at) VALUES ($1, now()) ON CONFLICT DO NOTHING', [number]);
  for (const month of months.map(monthAgo)) {
    const values = [number, new Date(month), cause, new Date(month + 86_400_000)];
    await s.sql('INSERT INTO number_failures VALUES ($1, $2, $3, 2, $4)', values);
  }
  return number;
}

describe('the report', () => {
  test('covers six months by cause, as JSON and CSV', async () => {
    const one = await failing([6, 5, 1]);
    await failing([1]);
    await failing([2], one, 'suspended');
    const { byCause, months } = await call('GET', '/v1/numbers/report');
    expect(byCause).toEqual({
      vacant: { numbers: 2, failures: 6 },
      suspended: { numbers: 1, failures: 2 },
      handset_off: { numbers: 0, failures: 0 },
    });
    const names = [5, 4, 3, 2, 1, 0].map((ago) => zone.format(monthAgo(ago)).slice(0, 7));
    expect(months.map(({ month }: any) => month)).toEqual(names);
    expect(months.map(({ byCause }: any) => byCause.vacant.numbers)).toEqual([1, 0, 0, 0, 2, 0]);
    const lines = (await call('GET', '/v1/numbers/report.csv')).trim().split('\r\n');
    expect(lines).toHaveLength(5);
    expect(lines[2]).toContain(`${one.slice(3)},mobile,${names[3]},suspended,2,`);
  });
});

describe('carriers', () => {
  test.concurrent('a message with no channel goes once its number has an override', async () => {
    const { id } = await s.send({ to: '13000000001', category: notice });
    await s.untilMessage(id, { reason: 'no_channel' });
    const put = await call('PUT', '/v1/numbers/130 0000 0001', { carrier: 'mobile', note: 'Ported' });
    expect(put).toMatchObject({ number: '+8613000000001', carrier: 'mobile', servedBy: 'mobile', note: 'Ported' });
    await s.untilMessage(id, { status: 'delivered', carrier: 'mobile' });
    await call('DELETE', '/v1/numbers/13000000001');
    expect(await read('13000000001')).toEqual({
      number: put.number,
      servedBy: 'unicom',
      blocked: false,
      barred: false,
      failures: [],
    });
  });

  test.concurrent('waiting messages follow a new prefix, over several pages, and overrides still win', async () => {
    const category = await s.addCategory();
    await call('PUT', '/v1/numbers/14400000000', { carrier: 'telecom' });
    const [ported] = await s.sendMany(1051, (index) => ({ category, to: String(14400000000 + index) }));
    expect(await s.counts(category)).toEqual({ queued: 1051 });
    await call('PUT', '/v1/prefixes/144', { carrier: 'mobile' });
    await s.untilCounts({ delivered: 1050 }, category);
    expect(await s.read(ported!.id)).toMatchObject({ carrier: 'telecom', reason: 'no_channel' });
  });

  test.concurrent('bad input names its field', async () => {
    const fieldOf = async (method: string, route: string, body?: unknown) =>
      (await s.platform.request(method, route, body)).body.errors[0].field;
    expect(await fieldOf('GET', '/v1/numbers/123')).toBe('number');
    expect(await fieldOf('PUT', '/v1/numbers/13900000001', { carrier: 'other' })).toBe('carrier');
    expect(await fieldOf('GET', '/v1/numbers?cursor=x')).toBe('cursor');
    expect(await fieldOf('PUT', '/v1/prefixes/20', { carrier: 'mobile' })).toBe('name');
  });
});

describe('blocks, caps and causes', () => {
  test.concurrent('a block stops even a legally required notice, until it is removed in so many words', async () => {
    const to = s.number();
    await call('PUT', `/v1/numbers/${to}`, { blocked: true });
    await call('PUT', `/v1/numbers/${to}`, { note: 'Asked by phone' });
    await sendUntil(to, notice, { status: 'failed', reason: 'blocked' });
    await sendUntil(to, legal, { status: 'failed', reason: 'blocked' });
    expect(channel.submitsTo(to)).toEqual([]);
    await call('PUT', `/v1/numbers/${to}`, { blocked: false });
    await sendUntil(to, notice, { status: 'delivered' });
  });

  test.concurrent('a block list is imported, and listed in pages', async () => {
    const file =
      '退订名单\n姓名,手机号\n甲,188 0000 0001\n乙,+8618800000002\n丙,1880000\n丁,18800000003\n戊,18800000001\n';
    const imported = await call('POST', '/v1/numbers/block-list?note=Opt-outs', file);
    expect(imported).toMatchObject({ accepted: 3, blocked: 3, rejected: [{ row: 5 }], rejectedCount: 1 });
    expect(await call('POST', '/v1/numbers/block-list', file)).toMatchObject({ accepted: 3, blocked: 0 });
    const first = await call('GET', '/v1/numbers?list=blocked&limit=2&cursor=8618');
    const second = await call('GET', `/v1/numbers?list=blocked&limit=2&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items]).toMatchObject(
      [1, 2, 3].map((n) => ({ number: `+861880000000${n}`, note: 'Opt-outs' })),
    );
    expect(second.nextCursor).toBeUndefined();
  });

  test.concurrent('a cap holds for each number and category, but not for a legally required one', async () => {
    const category = await s.addCategory({ cap: { max: 2, per: '1h' } });
    const to = s.number();
    await s.sendMany(3, (index) => ({ to, category, text: `Reminder ${index}` }));
    await s.send({ category });
    await s.untilCounts({ delivered: 3, failed: 1 }, category);
    await sendUntil(to, category, { status: 'failed', reason: 'capped' });
    for (const other of [legal, legal, notice]) await sendUntil(to, other, { status: 'delivered' });
  });

  test.concurrent('an unlisted receipt code has no cause, until a table lists it', async () => {
    const to = s.number();
    s.script(to, () => ({ delivery: 'vacant' }));
    await sendUntil(to, notice, { status: 'failed', reason: 'undeliverable' });
    expect((await read(to)).failures).toEqual([]);
    await call('PUT', '/v1/receipt-codes/more', { codes: { 'UNDELIV/001': 'vacant' } });
    await sendUntil(to, notice, { status: 'failed', reason: 'vacant' });
    expect((await read(to)).failures).toMatchObject([{ cause: 'vacant', failures: 1 }]);
  });
});

describe('failing numbers', () => {
  test('go last, until a delivery', async () => {
    const [to, category] = [s.number(), await s.addCategory()];
    await s.untilStatus((await s.send({ to, category: notice, script: [OFF] })).id, 'failed');
    const failingNow = async () =>
      (await call('GET', '/v1/numbers?list=failing')).items.map(({ number }: any) => number);
    expect(await failingNow()).toContain(to);
    await call('PUT', '/v1/holds/wait', { category });
    const held = [await s.send({ to, category }), ...(await s.sendMany(5, { category }))];
    // A claim passes over rows that the relay has locked for a moment.
    for (const { id } of held) await s.untilRelayed(id);
    await call('DELETE', '/v1/holds/wait');
    await s.untilCounts({ delivered: 6 }, category);
    expect(`+${channel.log.at(-1)!.to}`).toBe(to);
    expect(await failingNow()).not.toContain(to);
  });

  test('are barred after three months running, whatever the handset cause, and not after two or with a gap', async () => {
    const mixed = await failing([2], await failing([3, 1]), 'suspended');
    const numbers = [await failing([3, 2, 1]), mixed, await failing([2, 1]), await failing([4, 2, 1])];
    await s.send({ to: mixed, category: notice, sendAt: new Date(Date.now() + 86_400_000).toISOString() });
    expect(await call('POST', '/v1/numbers/review?dryRun=true')).toMatchObject({ barred: 2, waiting: 1 });
    expect((await read(mixed)).barred).toBe(false);
    await review();
    expect((await Promise.all(numbers.map(read))).map(({ barred }) => barred)).toEqual([true, true, false, false]);
    await sendUntil(mixed, notice, { status: 'failed', reason: 'barred' });
    await sendUntil(mixed, legal, { status: 'delivered' });
  });

  test('are not barred if a delivery came between the failures', async () => {
    const [reached, dead] = [s.number(), s.number()];
    await sendUntil(reached, notice, { status: 'delivered' });
    for (const to of [reached, dead]) {
      await s.untilStatus((await s.send({ to, category: notice, script: [OFF] })).id, 'failed');
      await failing([2, 1], to);
    }
    await review();
    expect([(await read(reached)).barred, (await read(dead)).barred]).toEqual([false, true]);
  });

  test('are not barred again by the months before a lift', async () => {
    const to = await failing([3, 2, 1]);
    await review();
    expect(await call('POST', `/v1/numbers/${to}/lift`)).toMatchObject({ barred: false, liftedAt: expect.any(String) });
    await s.untilMessage((await s.send({ to, category: notice, script: [OFF] })).id, { reason: 'undeliverable' });
    await review();
    expect((await read(to)).barred).toBe(false);
    const log = await s.sql('SELECT action FROM audit_log WHERE subject = $1 ORDER BY id', [to]);
    expect(log).toEqual([{ action: 'numbers.bar' }, { action: 'numbers.lift' }]);
  });
});

describe("the carrier's check", () => {
  test('an export is filled in and imported, and in service lifts the bar', async () => {
    const numbers = ['+8613300000001', '+8613300000002', '+8613300000003', '+8613900009999'];
    for (const number of numbers) await failing([3, 2, 1], number);
    await call('PUT', `/v1/numbers/${numbers[3]}`, { carrier: 'telecom' });
    await review();
    const [head, ...rows] = (await call('GET', '/v1/numbers/barred.csv?carrier=telecom')).trim().split('\r\n');
    expect(rows.map((row: string) => `+86${row.slice(0, 11)}`)).toEqual(numbers);

    const words = ['正常', '空号', '不详', 'In Service'];
    const file = [head, ...rows.map((row: string, place: number) => row + words[place])].join('\r\n');
    expect(await call('POST', '/v1/numbers/answers', file)).toMatchObject({
      accepted: 3,
      lifted: 2,
      rejected: [{ row: 4, reason: expect.stringContaining('"不详" is not a known word') }],
    });
    expect(await Promise.all(numbers.map(read))).toMatchObject([
      { barred: false, answer: 'in_service' },
      { barred: true, answer: 'vacant' },
      { barred: true },
      { barred: false },
    ]);
    const left = await call('GET', '/v1/numbers/barred.csv?carrier=telecom&unanswered=true');
    expect(left.match(/^\d+/gm)).toEqual(['13300000003']);
  });

  test('rows that disagree are rejected, and so is a file whose status column is in doubt', async () => {
    const to = await failing([3, 2, 1]);
    await review();
    const twice = await call('POST', '/v1/numbers/answers', `号码,号码状态\n${to},正常\n${to},停机\n`);
    expect(twice).toMatchObject({ accepted: 0, lifted: 0, rejected: [{ row: 2 }, { row: 3 }] });
    const file = `号码,状态,核查结果\n${to},停机,正常\n`;
    expect((await s.platform.request('POST', '/v1/numbers/answers', file)).body.errors).toMatchObject([
      { field: 'statusColumn' },
    ]);
    expect((await s.platform.request('POST', '/v1/numbers/answers', `号码\n${to}\n`)).body.detail).toContain(
      'no status column',
    );
    expect((await read(to)).barred).toBe(true);
    expect(await call('POST', '/v1/numbers/answers?statusColumn=核查结果', file)).toMatchObject({ lifted: 1 });
  });

  test.each(['不正常', '非正常', 'inactive', '正常?', '正常/停机', '1', '是', ''])('%j is never guessed', (word) => {
    expect(readAnswer(word)).toHaveProperty('reason');
  });
});
