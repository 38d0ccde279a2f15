import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { postrider } from '../../cli/helpers';
import { startPlatform } from '../../support/platform';
import { startScenario } from '../../support/scenario';
import { until } from '../../support/until';
import { makeCertificate } from '../certificates';
import { ROOT, sh, testWith, workDir } from './helpers';

const dir = workDir();

testWith('promtool')('the alert rules are valid, and fire when they should', async () => {
  const script = 'promtool check rules monitoring/alerts.yaml; promtool test rules test/shipping/alerts.promtool.yaml';
  expect((await sh(script, ROOT)).match(/SUCCESS/g)).toHaveLength(2);
});

testWith('promtool')("the dashboard's queries parse", async () => {
  const { panels } = JSON.parse(fs.readFileSync(path.join(ROOT, 'monitoring/dashboard.json'), 'utf8'));
  const rules = panels
    .flatMap(({ targets }: any) => targets)
    .map(({ expr }: any, index: number) => ({ record: `query${index}`, expr: expr.replace(/\$__\w+/, '5m') }));
  fs.writeFileSync(path.join(dir, 'queries.yaml'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  expect(await sh('promtool check rules queries.yaml', dir)).toContain(`SUCCESS: ${rules.length} rules`);
});

testWith('haproxy')("the balancer's configuration is valid", async () => {
  await expect(sh('haproxy -c -f temporal-docker/haproxy.cfg', ROOT)).resolves.toBeDefined();
});

testWith('docker-compose')('Compose wants every password, and publishes only on loopback', async () => {
  const config = (env: Record<string, string>) =>
    sh('docker-compose --env-file /dev/null -f temporal-docker/compose.yaml config --format json', ROOT, env);
  const passwords = { POSTGRES_PASSWORD: 'one', POSTRIDER_SECRET: 'two', POSTRIDER_ADMIN_KEY: 'three' };
  for (const name of Object.keys(passwords)) await expect(config({ ...passwords, [name]: '' })).rejects.toThrow(name);
  const { services } = JSON.parse(await config(passwords));
  const ports = Object.values<any>(services).flatMap(({ ports = [] }) => ports);
  expect(new Set(ports.map(({ host_ip }) => host_ip))).toEqual(new Set(['127.0.0.1']));
  expect(['api', 'worker', 'gateway'].map((role) => services[role].deploy.replicas)).toEqual([2, 2, 2]);
});

// The development server has no TLS, so a proxy in front of it has.
test('the roles and the doctor reach Temporal over mutual TLS', async () => {
  const authority = makeCertificate(dir, 'authority');
  const [server, client] = ['localhost', 'postrider'].map((name) => makeCertificate(dir, name, authority));
  const lender = await startPlatform({ embedded: true, env: { TEMPORAL_NAMESPACE: 'lender' } });
  const [host, port] = lender.running().temporal.address.split(':');
  const [ca, cert, key] = [authority.cert, server.cert, server.key].map((file) => fs.readFileSync(file));
  const proxy = tls.createServer({ ca, cert, key, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, net.connect(port, host), socket, () => {}),
  );
  await once(proxy.listen(0, 'localhost'), 'listening');
  const env = {
    TEMPORAL_ADDRESS: `localhost:${(proxy.address() as net.AddressInfo).port}`,
    TEMPORAL_TLS_CA: authority.cert,
    TEMPORAL_TLS_CERT: client.cert,
    TEMPORAL_TLS_KEY: client.key,
  };
  const scenario = await startScenario({ embedded: true, env });
  try {
    await scenario.addChannel();
    const { id } = await scenario.send({ category: await scenario.addCategory(), script: [{ delivery: 'failed' }] });
    expect((await scenario.untilStatus(id, 'delivered')).attempts).toHaveLength(2);
    const doctor = (given: Record<string, string>) =>
      postrider(['doctor', '--data-dir', scenario.platform.dataDir], given);
    await until('a clean bill', async () => (await doctor(env)).stdout.includes('A gateway polls'));
    expect((await doctor({ TEMPORAL_TLS_CA: authority.cert })).stdout).toMatch(/FAIL +temporal/);
  } finally {
    await scenario.stop();
    await lender.stop();
    proxy.close();
  }
});
