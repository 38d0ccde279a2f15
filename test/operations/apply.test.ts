import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { reserveFreePort } from '../../cli/processes/ports';
import { SETTING_KINDS } from '../../core/domain/settings';
import { postrider } from '../cli/helpers';
import { tempDir } from '../support/platform';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';

const dir = tempDir();
let s: Scenario;
let carrier: TestChannel;

beforeAll(async () => {
  s = await startScenario();
  carrier = await s.addChannel({ name: 'first', password: '007100' }, { password: '007100' });
});
afterAll(async () => {
  await s.stop();
  rmSync(dir, { recursive: true });
});

const run = (args: string[], env = {}) =>
  postrider(args, { POSTRIDER_URL: s.platform.url, POSTRIDER_KEY: s.platform.key, ...env }, dir);
const get = (route: string) => s.platform.call('GET', `/v1/${route}`);

function apply(text: string | Buffer, flags: string[] = [], env = {}) {
  writeFileSync(path.join(dir, 'settings.yaml'), text);
  return run(['apply', 'settings.yaml', ...flags], env);
}

const channel = (name: string, password: string) => `channels:
  ${name}:
    protocol: smpp
    host: 127.0.0.1
    port: ${carrier.port}
    account: 000123
    sender: 0106900000000000001
    password: ${password}
`;

test('YAML is read as it was typed', async () => {
  const text = `${channel('typed', '007100')}categories:
  day: &day
    priority: low
    description: 电费 1.10
    hours: 09:00-21:00
  2027: { <<: *day, description: 1.10 }
forbidden-periods:
  new-year: { dates: [01-01, 05], from: 2027-01-01T00:00:00+08:00, categories: day }
prefixes:
  144: { carrier: mobile }
receipt-codes:
  ours:
    codes: { 001: vacant, 1e3: carrier, MK:0005: suspended }
alert-rules:
  default:
    duty: { numbers: [+8613800000001, 13800000002], kinds: [] }
`;
  expect(await apply(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toMatchObject({ code: 0, stderr: '' });
  expect(await s.untilChannel('typed', 'up')).toMatchObject({ account: '000123', sender: '0106900000000000001' });
  expect(await get('settings')).toMatchObject({
    categories: { day: { description: '电费 1.10' }, 2027: { description: '1.10', hours: ['09:00-21:00'] } },
    'forbidden-periods': { 'new-year': { dates: ['01-01', '05'], categories: ['day'] } },
    prefixes: { 144: { carrier: 'mobile' } },
    'receipt-codes': { ours: { codes: { '001': 'vacant', '1e3': 'carrier', 'MK:0005': 'suspended' } } },
    'alert-rules': { default: { duty: { numbers: ['+8613800000001', '+8613800000002'] } } },
  });
  expect((await apply(text)).stdout).toBe('Nothing to change.\n');
});

test('an export has no password, and applying it neither restores nor lifts a brake', async () => {
  await s.platform.call('PUT', '/v1/holds/old', {});
  await s.platform.call('POST', '/v1/channels/first/pause');
  const { stdout: exported } = await run(['export']);
  expect(Object.keys(parse(exported))).toEqual([...SETTING_KINDS.filter((kind) => kind !== 'holds'), 'templates']);
  expect(exported).not.toContain('007100');

  await s.platform.call('DELETE', '/v1/holds/old');
  await s.platform.call('PUT', '/v1/holds/new', { category: 'bill' });
  await s.platform.call('POST', '/v1/channels/first/resume');
  await s.platform.call('POST', '/v1/channels/typed/pause');
  expect(JSON.parse((await apply(exported, ['--prune', '--json'])).stdout)).toEqual({ dryRun: false, changes: [] });
  expect((await apply(exported.replaceAll(/window: \d+$/gm, 'window: 5'), ['--prune'])).stdout).toContain(
    '2 changes made',
  );
  expect((await get('holds')).items).toMatchObject([{ name: 'new' }]);
  expect((await get('channels')).items).toMatchObject([
    { paused: false, window: 5 },
    { paused: true, window: 5 },
  ]);
});

test('a password can come from the environment, and is never shown', async () => {
  const text = channel('third', '${SMS_PASSWORD}');
  expect((await apply(text)).stderr).toContain('settings.yaml:8: channels.third.password needs SMS_PASSWORD');
  await apply(text, [], { SMS_PASSWORD: 'wrong' });
  const { stdout } = await apply(text, [], { SMS_PASSWORD: '007100' });
  expect(stdout).toBe('update channels/third\n  password: changed\n1 change made.\n');
  await s.untilChannel('third', 'up');
  expect(JSON.stringify(await s.sql('SELECT * FROM audit_log'))).not.toMatch(/"007100"|wrong/);
});

test("a source's password is compared, and never exported", async () => {
  const env = { PASSWORD: 'p@ss', URL: 'postgres://me:p%40ss@127.0.0.1:1/billing' };
  expect((await apply('sources:\n  billing:\n    url: ${URL}\n', [], env)).stdout).toContain('create sources/billing');
  const text = 'sources:\n  billing:\n    url: postgres://me@127.0.0.1:1/billing\n    password: ${PASSWORD}\n';
  expect((await apply(text, [], env)).stdout).toBe('Nothing to change.\n');
  expect((await apply(text.replace('me@', 'me:${PASSWORD}@'), [], env)).stderr).toContain(
    ':3: sources.billing.url can have',
  );
  expect((await get('settings')).sources).toEqual({
    billing: { url: 'postgres://me@127.0.0.1:1/billing', maxConnections: 20 },
  });
});

test('a dry run shows the differences, and pruning keeps to the sections of the file', async () => {
  const text = 'receipt-codes:\n  ours:\n    codes: { 001: suspended }\n';
  const before = await get('settings');
  const { stdout } = await apply(text, ['--dry-run', '--prune']);
  expect(stdout).toContain('  codes.001: "vacant" -> "suspended"\n');
  expect(stdout).toContain('remove receipt-codes/standard\n');
  expect(await get('settings')).toEqual(before);
  await apply(text, ['--prune']);
  expect(await get('settings')).toEqual({ ...before, 'receipt-codes': { ours: { codes: { '001': 'suspended' } } } });
});

test.each([
  ['categories:\n  a.b:\n    priority: low\n    hours:\n      - 9-21\n', ':7: categories.a.b.hours.0 must be a range'],
  ['categorys: {}\n', ':3: categorys is not a known field'],
  ['categories:\n', ':3: categories must be'],
  ['  149: { carrier: unicom }\n', ':3: "149" is given twice'],
  [
    'forbidden-periods:\n  x:\n    hours: 01:00-02:00\n    categories: [bil]\n',
    ':6: forbidden-periods.x.categories names "bil"',
  ],
  ['holds:\n  all: {}\n', ':3: holds is live state'],
  [
    'channels:\n  first: {protocol: smpp, host: 127.0.0.1, port: 1, account: a, sender: 1,\n    paused: false}\n',
    ':5: channels.first.paused is live state',
  ],
  ['channels:\n  x:\n    password: !hunter2\n', ':5: a value that begins with ! needs quotes'],
  ['categories:\n\tx: {}\n', ':4: is indented with a tab'],
  ['categories:\r  x:\r    priority:\xc2\xa0low\r    lifetime: 1h\r', ':5: has a no-break'],
  ['# \xb5\xe7\xb7\xd1\n', ':3: is not UTF-8'],
])('a mistake is located, and nothing changes: %j', async (bad, message) => {
  const { code, stderr } = await apply(Buffer.from(`prefixes:\n  149: { carrier: telecom }\n${bad}`, 'latin1'));
  expect(stderr).toContain(`settings.yaml${message}`);
  expect(stderr).not.toContain('hunter2');
  expect(code).toBe(1);
  expect((await get('settings')).prefixes).not.toHaveProperty('149');
});

test('pruning refuses to remove a category that another setting names', async () => {
  const { errors } = JSON.parse((await apply('categories: {}\n', ['--prune', '--json'])).stdout);
  expect(errors.map(({ field }: any) => field)).toEqual([
    'forbidden-periods.new-year.categories',
    'alert-rules.default.duty.category',
    'holds.new.category',
    'inbound-rules.default.category',
  ]);
});

test('a field that is text in one protocol and a number in another keeps its type', async () => {
  const common = `host: 127.0.0.1, port: ${carrier.port}, account: 012345, password: x, sender: 95598`;
  const text = `channels:
  by-cmpp: { protocol: cmpp3, ${common}, feeType: 01 }
  by-sgip: { protocol: sgip, ${common}, feeType: 1 }
`;
  expect(await apply(text)).toMatchObject({ code: 0, stderr: '' });
  expect((await get('settings')).channels).toMatchObject({ 'by-cmpp': { feeType: '01' }, 'by-sgip': { feeType: 1 } });
  expect((await apply((await run(['export'])).stdout)).stdout).toBe('Nothing to change.\n');
});

test("SGIP's second password is sealed, kept and hidden like the first", async () => {
  const sgip = { protocol: 'sgip', host: '127.0.0.1', port: carrier.port, account: '012345', sender: '95598' };
  await s.platform.call('PUT', '/v1/channels/two-ways', { ...sgip, password: 'way-there', listenPassword: 'way-back' });
  await s.platform.call('PUT', '/v1/channels/two-ways', { ...sgip, password: 'way-there-2' });
  const [{ sealed }] = await s.sql(`SELECT sealed FROM settings WHERE name = 'two-ways'`);
  expect(Object.keys(sealed).sort()).toEqual(['listenPassword', 'password']);
  const seen = [sealed, await get('channels/two-ways'), await get('settings'), await get('audit'), s.platform.log()];
  expect(JSON.stringify(seen)).not.toMatch(/way-(back|there)/);
});

test('SGIP channels share a port only on one address, with a login each', async () => {
  const listen = { host: '127.0.0.1', port: await reserveFreePort() };
  const sgip = {
    protocol: 'sgip',
    host: '127.0.0.1',
    port: carrier.port,
    account: 'one',
    password: 'x',
    sender: '1',
    listen,
  };
  const faultOf = async (name: string, fields: object) =>
    (await s.platform.request('PUT', `/v1/channels/${name}`, { ...sgip, ...fields })).body.errors?.[0].field;
  for (let times = 0; times < 2; times++) expect(await faultOf('back-1', {})).toBeUndefined();
  expect(await faultOf('back-2', {})).toBe('listen.account');
  expect(await faultOf('back-2', { account: 'two', listen: { ...listen, account: 'one' } })).toBe('listen.account');
  expect(await faultOf('back-2', { account: 'two', listen: { ...listen, host: '0.0.0.0' } })).toBe('listen.host');
  expect(await faultOf('back-2', { listen: { ...listen, account: 'two' } })).toBeUndefined();
});
