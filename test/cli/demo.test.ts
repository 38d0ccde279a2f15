import { execSync } from 'node:child_process';
import { until } from '../support/until';
import { NOTICE, postrider, scratch } from './helpers';

const make = scratch();

test('the printed curl line delivers, and its workflow shows in the Temporal UI', async () => {
  const demo = await make.platform({ demo: 'lively' });
  const banner = await until('the banner', () => demo.log().includes('Ctrl-C') && demo.log());
  let busiest = 0;
  const livened = until(
    'the live chart to have a past',
    async () => {
      const { items } = await demo.call('GET', '/v1/stats/live');
      busiest = Math.max(busiest, ...items.map(({ parts }: any) => parts));
      return items.length > 100;
    },
    120_000,
  );
  livened.catch(() => undefined);
  const { uiUrl } = demo.running().temporal;
  for (const fact of ['carriers are simulated', demo.url, demo.key, `${demo.url}/temporal/`])
    expect(banner).toContain(fact);

  const [curl] = /curl .* -d .*/.exec(banner)!;
  const { id } = JSON.parse(execSync(curl, { encoding: 'utf8', stdio: 'pipe' }));
  await until('the delivery', async () => (await demo.call('GET', `/v1/messages/${id}`)).status === 'delivered');

  // Mobile, Unicom, Telecom, Broadnet, a range that no table lists, and a number abroad.
  const channels = {
    '13900000002': 'china-mobile',
    '18600000002': 'china-unicom',
    '18900000002': 'china-telecom',
    '19200000002': 'other-carriers',
    '16000000002': 'other-carriers',
    '+447400123456': 'other-carriers',
  };
  for (const [to, channel] of Object.entries(channels)) {
    const sent = await demo.call('POST', '/v1/messages', { ...NOTICE, to });
    await until(`the delivery to ${to}`, async () => {
      expect(await demo.call('GET', `/v1/messages/${sent.id}`)).toMatchObject({
        status: 'delivered',
        attempts: [{ channel }],
      });
      return true;
    });
  }
  await until(
    'the workflow',
    async () => (await fetch(`${uiUrl}/api/v1/namespaces/default/workflows/message-${id}`)).ok,
  );

  // The five queries, over the three Chinese protocols.
  const answers = [
    ['13900000001', 'DF', '用电218度，电费119.22元'],
    ['13900000001', 'dk', '工商银行尾号6021'],
    ['18600000001', '抄表', '每月12日'],
    ['18900000001', 'JT 3700005678', '第2档，每度0.5969元'],
    ['18900000002', 'WT 如何过户', '办理过户'],
  ] as const;
  for (const [from, text, answer] of answers) {
    expect((await postrider(['handset', '--data-dir', demo.dataDir, '--from', from, text])).stdout).toContain(answer);
  }

  // Meanwhile it has made up something for the console to show.
  await livened;
  // The thousands of messages in its history never count as traffic.
  expect(busiest).toBeLessThan(500);
  await until('a history and campaigns', async () => {
    const list = async (route: string) => (await demo.call('GET', route)).items;
    expect((await list('/v1/stats/breakdown?per=day')).length).toBeGreaterThanOrEqual(7);
    expect((await list('/v1/campaigns')).map(({ status }: any) => status)).toEqual(['running', 'draft', 'completed']);
    return true;
  });

  // The console's handset.
  await demo.call('POST', '/v1/demo/texts', { from: '18600000001', text: 'DF 3700005678' });
  await until('its reply', async () => {
    const [text] = (await demo.call('GET', '/v1/inbound?number=18600000001')).items;
    return text.channel === 'china-unicom' && text.reply?.text.includes('436度');
  });
});

test('a second run adds no samples, delivers again, and keeps its directory from real traffic', async () => {
  const dataDir = make.dir();
  for (const delivered of [4, 5]) {
    const demo = await make.platform({ demo: true, dataDir });
    await demo.call('POST', '/v1/messages', { ...NOTICE, to: `1390000000${delivered}` });
    await until('the outcomes', async () => {
      const { byStatus } = await demo.call('GET', '/v1/stats');
      expect(byStatus).toMatchObject({ delivered, failed: 1 });
      return true;
    });
    await demo.stop();
  }

  const { code, stderr } = await postrider(['up', '--data-dir', dataDir, '--port', '0']);
  expect(code).toBe(2);
  expect(stderr).toContain("holds the demo's data");
});

test('the demo refuses a directory that has held real traffic', async () => {
  const dataDir = make.dir();
  await (await make.platform({ dataDir })).stop();
  const { code, stderr } = await postrider(['up', '--demo', '--data-dir', dataDir]);
  expect(code).toBe(2);
  expect(stderr).toContain('holds real traffic');
});

test.each(['DATABASE_URL', 'TEMPORAL_ADDRESS'])('the demo refuses %s', async (name) => {
  const env = { [name]: process.env[`TEST_${name}`]! };
  const { code, stderr } = await postrider(['up', '--demo', '--data-dir', make.dir()], env);
  expect(code).toBe(2);
  expect(stderr).toContain(`${name} is set`);
});
