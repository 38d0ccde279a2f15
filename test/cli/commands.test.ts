import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { launch, startPlatform, type Launched, type Platform } from '../support/platform';
import { until } from '../support/until';
import { listenOnFreePort, postrider, scratch } from './helpers';

const make = scratch();
const VACANT = '13900000404';
const TOMORROW = new Date(Date.now() + 86_400_000).toISOString();

let platform: Platform;
let carrier: Launched;

const local = (...args: string[]) => postrider([...args, '--data-dir', platform.dataDir]);
const send = (to: string, ...args: string[]) => local('send', to, '已恢复供电', '-c', 'power-restored', ...args);

beforeAll(async () => {
  carrier = launch(['simulate', '--port', '0', '--json', '--fault', `deadNumbers=${VACANT}`]);
  platform = await startPlatform();
  const { port } = await until('the simulator', () => JSON.parse(carrier.log().split('\n')[0]));
  const channel = { protocol: 'smpp', host: '127.0.0.1', port, account: 'cli', password: 'cli', sender: '95598' };
  await platform.call('PUT', '/v1/channels/main', channel);
  await platform.call('PUT', '/v1/receipt-codes/simulator', { codes: { '001': 'vacant' }, channels: ['main'] });
});

afterAll(async () => {
  await platform?.stop();
  await carrier.stop();
});

describe('send', () => {
  test('--wait ends with the delivery, which the simulator and status both show', async () => {
    const sent = await send('139 0000 0001', '--wait', '--json');
    expect(sent.code).toBe(0);
    const { id, status } = JSON.parse(sent.stdout);
    expect(status).toBe('delivered');
    expect(carrier.log()).toContain('13900000001');

    const { stdout } = await local('status', id);
    for (const fact of [`${id} delivered`, '+8613900000001', '已恢复供电', 'on main']) expect(stdout).toContain(fact);
    expect((await local('cancel', id)).code).toBe(1);
  });

  test('a repeated reference prints the same id', async () => {
    const idOf = async () => (await send('13900000002', '--reference', 'bill-7')).stdout.split(' ')[0];
    const id = await idOf();
    expect(await idOf()).toBe(id);
    expect(await platform.call('GET', `/v1/messages/${id}`)).toMatchObject({ reference: 'bill-7' });
  });

  test('--wait exits with 4 when the message fails', async () => {
    expect(await send(VACANT, '--wait')).toMatchObject({ code: 4, stdout: expect.stringContaining('failed (vacant)') });
  });

  test('--wait exits with 5 when time runs out, and the message can then be canceled', async () => {
    const { code, stdout } = await send('13900000003', '--send-at', TOMORROW, '--wait', '--timeout', '200ms');
    const [id, status] = stdout.trim().split(' ');
    expect({ code, status }).toEqual({ code: 5, status: 'scheduled' });
    expect(await local('cancel', id)).toMatchObject({ code: 0, stdout: expect.stringContaining(`${id} canceled`) });
    expect(JSON.parse((await local('status', id, '--json')).stdout).status).toBe('canceled');
  });

  test('a refusal names the field, and --json prints the problem', async () => {
    const { code, stdout, stderr } = await send('not-a-number', '--json');
    expect(code).toBe(1);
    expect(stderr).toMatch(/^postrider: to must be .* \(invalid\)\n$/);
    expect(JSON.parse(stdout).errors).toMatchObject([{ field: 'to' }]);
  });
});

describe('finding the API', () => {
  test('by flags, or by the environment', async () => {
    const { url, key } = platform;
    expect((await postrider(['status', '--url', `${url}/`, '--key', key])).code).toBe(0);
    const { stdout } = await postrider(['status', '--json'], { POSTRIDER_URL: url, POSTRIDER_KEY: key });
    expect(JSON.parse(stdout)).toHaveProperty('byStatus');
    expect((await postrider(['status', '--url', url, '--key', 'not-the-key'])).code).toBe(1);
  });

  test('in the working directory, unless that is ambiguous', async () => {
    const cwd = make.dir();
    expect(await postrider(['status'], {}, cwd)).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/not running/),
    });
    mkdirSync(path.join(cwd, '.postrider'));
    symlinkSync(platform.dataDir, path.join(cwd, '.postrider/demo'));
    expect((await postrider(['status'], {}, cwd)).code).toBe(0);
    symlinkSync(platform.dataDir, path.join(cwd, '.postrider/data'));
    expect((await postrider(['status'], {}, cwd)).code).toBe(2);
  });

  test('the local key is not used for --url', async () => {
    expect(await local('status', '--url', platform.url)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--key/),
    });
  });

  test('an API that does not answer is exit code 3', async () => {
    const { port, close } = await listenOnFreePort();
    await close();
    expect((await postrider(['status', '--url', `http://127.0.0.1:${port}`, '--key', 'any'])).code).toBe(3);
  });
});

test.each(['up', 'send', 'status', 'cancel', 'simulate', 'api'])('%s has help, with the exit codes', async (name) => {
  const { code, stdout } = await postrider([name, '--help']);
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`^Usage: postrider ${name}[^]*Exit codes:`));
});

test.each([
  ['send 13900000001 hello', '--category'],
  ['send 13900000001 hello -c any --timeout soon', '--timeout must be a duration'],
  ['cancel', 'missing required argument'],
  ['up --port 70000', 'from 0 to 65535'],
  ['simulate --fault errors=2', 'errors: '],
  ['simulate --fault gremlins=1', 'gremlins'],
  ['sned', 'Did you mean send?'],
])('`%s` is exit code 2', async (line, advice) => {
  expect(await postrider(line.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
});

test('simulate lists its faults', async () => {
  expect((await postrider(['simulate', '--list-faults'])).stdout).toMatch(/^lostReceipts +Share of receipts/m);
});
