import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { maskNumbers } from '../../core/runtime/log';
import { freeAddress } from '../support/free-port';
import { cleanEnv, MAIN } from '../support/platform';
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';

describe('metrics', () => {
  let s: Scenario;
  beforeAll(async () => void (s = await startScenario()));
  afterAll(() => s.stop());

  async function scrape(url = s.platform.url) {
    const reply = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${s.platform.key}` } });
    expect(reply.headers.get('content-type')).toContain('text/plain; version=0.0.4');
    const samples = [...(await reply.text()).matchAll(/^(?:postrider_)?(\w\S*) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, name, value]) => [name!, Number(value)]));
  }

  test('need a key', async () => {
    expect((await fetch(`${s.platform.url}/metrics`)).status).toBe(401);
  });

  test('give the same figures from any copy of the API', async () => {
    await s.addChannel({ name: 'main', carriers: ['mobile'] });
    const category = await s.addCategory();
    await s.send({ category, script: [{ delivery: 'failed' }] });
    await s.send({ category, text: '电'.repeat(100) });
    await s.send({ category, to: '13000000001' });
    await s.untilCounts({ delivered: 2 });
    await until('the relay', async () => (await scrape()).workflow_backlog === 0);

    const { port } = await freeAddress();
    await s.platform.startRole('api', { POSTRIDER_PORT: String(port) });
    for (const figures of [await scrape(), await scrape(`http://127.0.0.1:${port}`)]) {
      expect(figures).toMatchObject({
        messages_accepted_total: 3,
        messages_delivered_total: 2,
        parts_total: 4,
        resends_total: 1,
        'messages{status="queued"}': 1,
        'queue{priority="medium"}': 1,
        'channel_state{channel="main",state="up"}': 1,
        'channel_state{channel="main",state="down"}': 0,
        'channel_links{channel="main"}': 1,
        'channel_queue{channel="main",priority="medium"}': 0,
        'alerts_open{kind="channel_down"}': 0,
      });
      expect(figures.process_resident_memory_bytes).toBeGreaterThan(0);
    }
  });

  test('have counters that do not fall when a claimed part is handed back', async () => {
    const slow = await s.addChannel({ carriers: ['telecom'] }, { faults: { latencyMs: 1500, throttles: 1 } });
    await s.send({ category: await s.addCategory(), to: '13300000001' });
    await until('the claim to be counted', async () => (await scrape()).parts_total === 5);
    await s.platform.call('POST', `/v1/channels/${slow.name}/pause`);
    await until('the hand-back', async () => (await s.sql('SELECT sum(parts)::int FROM tallies'))[0].sum === 4);
    expect((await scrape()).parts_total).toBe(5);
  });
});

describe('logs', () => {
  test.each([
    ['to 13912345678.', 'to 139****5678.'],
    ['+8613912345678', '+86139****5678'],
    ['008613912345678', '0086139****5678'],
    ['+86-13912345678', '+86-139****5678'],
    ['to_13912345678', 'to_139****5678'],
    ['139 1234 5678', '139 **** 5678'],
    ['139-1234-5678', '139-****-5678'],
    ['+85291234567', '+852****4567'],
    ['message-01945678-1234-7123-8123-139123456789', 'message-01945678-1234-7123-8123-139123456789'],
    ['2027-01-31T09:00:00.000Z', '2027-01-31T09:00:00.000Z'],
  ])('%s is written as %s', (text, masked) => expect(maskNumbers(text)).toBe(masked));

  test('are JSON lines, with numbers masked wherever they stand', async () => {
    const script = `const { log } = require(process.argv[1]);
      const err = Object.assign(new Error('No route to\\n13912345678'), { detail: 'Your bill' });
      log.warn({ err, to: '+8613912345678', deep: [{ cell: 'a\\t13912345678' }], at: 1798880000000 }, 'for 13912345678');
      log.info('second');`;
    const args = ['-e', script, path.join(MAIN, '../../core/runtime/log.js')];
    const { stderr } = await promisify(execFile)(process.execPath, args, { env: cleanEnv() });
    expect(stderr).not.toMatch(/13912345678|Your bill/);
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      {
        level: 'warn',
        to: '+86139****5678',
        deep: [{ cell: 'a\t139****5678' }],
        at: 1798880000000,
        msg: 'for 139****5678',
      },
      { level: 'info', msg: 'second' },
    ]);
  });
});
