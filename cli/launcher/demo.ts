import { randomInt } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Running } from '../../core/runtime/settings';
import type { ApiClient } from '../client';
import { CliError } from '../exit';
import { readIfPresent, writePrivate } from '../files';
import { LOOPBACK, reserveFreePort } from '../processes/ports';

const CHANNEL = '/v1/channels/simulated';
const BIND_TIMEOUT_MS = 60_000;
const VACANT_NUMBER = '13900000404';

/** Its category is of high priority and open all day, so it is delivered whenever the demo is tried. */
export const TRIAL_MESSAGE = { to: '13900000001', category: 'power-restored', text: 'Power is back on in your area.' };

/** Their references keep a restart from sending them again. */
const SAMPLES = [
  { to: '13900000101', text: '尊敬的客户，您所在区域已恢复供电，感谢您的理解。' },
  { to: '18600000102', text: 'Power is back on in Riverside. Thank you for your patience.' },
  {
    to: '18900000103',
    text: '尊敬的客户，因线路检修造成的停电已经结束，您所在的滨江小区已于今日恢复供电。如您家中仍然没有电，请先检查室内的空气开关是否跳闸，再拨打供电服务热线95598，我们会尽快安排人员上门处理。',
  },
  { to: VACANT_NUMBER, text: 'This number is vacant, so this message fails.' },
].map((sample, index) => ({ ...sample, category: TRIAL_MESSAGE.category, reference: `demo-${index + 1}` }));

export async function startDemoCarrier(dataDir: string): Promise<Running & { port: number }> {
  // The gateway dials the port that the last run stored, before the channel can be set up again.
  const portFile = path.join(dataDir, 'demo-carrier-port');
  const port = await reserveFreePort(Number(readIfPresent(portFile)) || undefined);
  writePrivate(portFile, `${port}\n`);
  const { startSimulator } = await import('../../core/carriers/simulator/simulator');
  return startSimulator({
    host: LOOPBACK,
    port,
    seed: randomInt(2 ** 31),
    faults: { receiptDelayMs: 300, deadNumbers: [VACANT_NUMBER] },
    keepLog: false,
  });
}

/** Sets the demo up through the API, as an operator would, and resolves once its channel is bound. */
export async function configureDemo(client: ApiClient, carrierPort: number, signal: AbortSignal): Promise<void> {
  await client.call('PUT', CHANNEL, {
    protocol: 'smpp',
    host: LOOPBACK,
    port: carrierPort,
    account: 'demo',
    password: 'demo',
    sender: '95598',
    ratePerSecond: 1000,
    window: 64,
  });
  await client.call('PUT', '/v1/receipt-codes/simulated', { codes: { '001': 'vacant' }, channels: ['simulated'] });
  await client.call('POST', '/v1/messages/batch', { messages: SAMPLES });

  const deadline = performance.now() + BIND_TIMEOUT_MS;
  for (;;) {
    const { state } = await client.call<{ state: string }>('GET', CHANNEL);
    // Not only `up`: an operator may have paused it in an earlier run.
    if (state !== 'down') return;
    if (performance.now() > deadline) throw new CliError('The gateway did not bind to the simulated carrier.');
    await sleep(100, undefined, { signal });
  }
}
