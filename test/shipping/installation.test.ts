// One platform that serves HTTPS, as its operator and its monitoring see it.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { parse } from 'yaml';
import { startSimulator, type Simulator } from '../../core/carriers/simulator/simulator';
import { checkClock } from '../../dist/cli/doctor/database';
import { checkNode, checkValidity } from '../../dist/cli/doctor/machine';
import { ApiClient } from '../../cli/client';
import { copyOf, writeTuning } from '../../cli/embedded/postgres-cluster';
import { listenOnFreePort, NOTICE, postrider } from '../cli/helpers';
import { startPlatform, tempDir, type Platform } from '../support/platform';
import { query } from '../support/servers';
import { until } from '../support/until';
import { makeCertificate } from './certificates';

const dir = tempDir();
const authority = makeCertificate(dir, 'authority');
const served = makeCertificate(dir, 'sms.test', authority);
const other = makeCertificate(dir, 'other.test', authority);
let platform: Platform;
let carrier: Simulator;
let api: ApiClient;

beforeAll(async () => {
  carrier = await startSimulator();
  platform = await startPlatform({ env: { POSTRIDER_TLS_CERT: served.cert, POSTRIDER_TLS_KEY: served.key } });
  api = new ApiClient(platform.url, platform.key, served.cert);
  const login = { account: 'utility', password: 'secret', sender: '10690001', ratePerSecond: 100, window: 8 };
  await api.call('PUT', '/v1/channels/main', { protocol: 'smpp', host: '127.0.0.1', port: carrier.port, ...login });
  await until('the channel', async () => (await api.call<any>('GET', '/v1/channels/main')).state === 'up');
});

afterAll(async () => {
  await platform?.stop();
  await carrier?.stop();
  fs.rmSync(dir, { recursive: true, force: true });
});

/** As an ordinary client that trusts the authority sees it. */
async function servedSerial() {
  const port = Number(new URL(platform.url).port);
  const socket = tls.connect({ host: '127.0.0.1', port, servername: 'sms.test', ca: fs.readFileSync(authority.cert) });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerCertificate();
  socket.destroy();
  return serialNumber;
}

async function doctor(env: Record<string, string> = {}, dataDir = platform.dataDir) {
  const { code, stdout } = await postrider(['doctor', '--json', '--data-dir', dataDir], env);
  const { items } = JSON.parse(stdout);
  expect(code).toBe(items.some(({ level }: any) => level === 'failure') ? 1 : 0);
  // How full the disk is does not depend on us.
  const troubles = items.filter(({ level, check }: any) => level !== 'ok' && check !== 'disk');
  for (const { advice } of troubles) expect(advice).toBeTruthy();
  return { items, troubles: troubles.map(({ level, check }: any) => `${check} ${level}`) };
}

test('the command trusts the local certificate, and no other', async () => {
  const { to, category, text } = NOTICE;
  const send = ['send', to, text, '--category', category, '--wait', '--data-dir', platform.dataDir];
  expect(await postrider(send)).toMatchObject({ code: 0, stdout: expect.stringContaining('delivered') });
  await expect(new ApiClient(platform.url, platform.key, other.cert).call('GET', '/readyz')).rejects.toThrow(
    'No answer',
  );
});

test('the WSDL gives the address with HTTPS', async () => {
  const file = path.join(dir, 'wsdl');
  await api.download('/soap?wsdl', () => fs.createWriteStream(file));
  expect(fs.readFileSync(file, 'utf8')).toContain(`location="https://${new URL(platform.url).host}/soap"`);
});

test('a fresh copy of a cluster is told from it once, and not again at its next start', async () => {
  const controlOf = (name: string) => path.join(dir, name, 'global/pg_control');
  for (const name of ['cluster', 'copy']) {
    fs.mkdirSync(path.dirname(controlOf(name)), { recursive: true });
    // Born and changed in one tick of the clock, as a small file is by cp.
    fs.writeFileSync(controlOf(name), '');
  }
  const start = async (name: string) => {
    await sleep(30);
    writeTuning({ dir: path.join(dir, name), binDir: '', account: undefined });
    const copy = copyOf(path.join(dir, name));
    fs.appendFileSync(controlOf(name), 'checkpoint');
    return copy;
  };
  const first = await start('copy');
  expect(await start('copy')).toBe(first);
  expect(await start('cluster')).not.toBe(first);
});

test('the doctor finds nothing wrong with a sound installation', async () => {
  const { items, troubles } = await doctor();
  expect(troubles).toEqual([]);
  const checks = ['node', 'disk', 'certificate', 'database', 'durability', 'clock', 'migrations', 'secret', 'roles'];
  expect(items.map(({ check }: any) => check)).toEqual(
    expect.arrayContaining([...checks, 'channels', 'workers', 'api']),
  );
});

test('a renewed certificate is served without a restart, and half a renewal is not', async () => {
  const before = await servedSerial();
  const renewed = makeCertificate(fs.mkdtempSync(path.join(dir, 'renewed')), 'sms.test', authority, { days: 3 });
  fs.copyFileSync(renewed.key, served.key);
  await until('a warning', () => platform.log().includes('reading the certificate again failed'));
  expect(await servedSerial()).toBe(before);
  fs.copyFileSync(renewed.cert, served.cert);
  const { serialNumber } = new X509Certificate(fs.readFileSync(renewed.cert));
  await until('the new certificate', async () => (await servedSerial()) === serialNumber);
});

test('the doctor names each fault', async () => {
  const DATABASE_URL = platform.databaseUrl;
  await query(DATABASE_URL, `ALTER DATABASE ${new URL(DATABASE_URL).pathname.slice(1)} SET synchronous_commit = off`);
  const closed = await listenOnFreePort();
  await closed.close();
  const nowhere = `127.0.0.1:${closed.port}`;
  const [wrong, absent] = await Promise.all([
    doctor({ POSTRIDER_SECRET: 'not-the-secret-at-all' }),
    doctor({ DATABASE_URL: `postgresql://postrider@${nowhere}/postrider`, TEMPORAL_ADDRESS: nowhere }, dir),
  ]);
  expect(wrong.troubles).toEqual(['certificate warning', 'durability failure', 'secret failure']);
  expect(absent.troubles).toEqual(['database failure', 'temporal failure']);

  expect([checkNode('20.9.0').level, checkNode('22.0.0').level]).toEqual(['failure', 'ok']);
  expect([5000, 9000, -3000].map((theirs) => checkClock(0, theirs, 6000).level)).toEqual(['ok', 'failure', 'failure']);
  expect(checkValidity('It', fs.readFileSync(served.cert), Date.now() + 4 * 86_400_000).found).toContain('expired');
});

test('a wrong certificate setting is named before anything starts', async () => {
  const env = { DATABASE_URL: 'unused', TEMPORAL_ADDRESS: 'unused', POSTRIDER_SECRET: 'x'.repeat(16) };
  const start = (cert: string, key: string) =>
    postrider(['api'], { ...env, POSTRIDER_TLS_CERT: cert, POSTRIDER_TLS_KEY: key });
  const refusal = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });
  expect(
    await Promise.all([start(served.cert, other.key), start(served.key, served.key), start(served.cert, '')]),
  ).toMatchObject([
    refusal('POSTRIDER_TLS_KEY is not the key'),
    refusal('POSTRIDER_TLS_CERT is not a PEM certificate'),
    refusal('go together'),
  ]);
});

test('a role answers a health check', async () => {
  const free = await listenOnFreePort();
  await free.close();
  await platform.startRole('gateway', { POSTRIDER_HEALTH_PORT: String(free.port) });
  expect(await until('health', async () => (await fetch(`http://127.0.0.1:${free.port}`)).ok)).toBe(true);
});

test('the alert rules and the dashboard name only metrics and labels that are served', async () => {
  const file = path.join(dir, 'metrics');
  await api.download('/metrics', () => fs.createWriteStream(file));
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  const read = (name: string) => parse(fs.readFileSync(path.join(__dirname, '../../monitoring', name), 'utf8'));
  const queries: string[] = [
    ...read('alerts.yaml').groups.flatMap(({ rules }: any) => rules),
    ...read('dashboard.json').panels.flatMap(({ targets }: any) => targets),
  ].map(({ expr }) => expr);
  const selectors = queries.flatMap((expr) => [
    ...expr.matchAll(/\b((?:postrider|process|nodejs)_\w+)(?:\{(.*?)\})?/g),
  ]);
  expect(selectors.length).toBeGreaterThan(20);
  const unserved = selectors.filter(([, name, labels = '']) => {
    // Prometheus itself adds the job.
    const wanted = labels.match(/\b(?!job)\w+="[^"]*"/g) ?? [];
    return !lines.some((line) => line.split(/[{ ]/)[0] === name && wanted.every((label) => line.includes(label)));
  });
  expect(unserved.map(([whole]) => whole)).toEqual([]);
});
