import { randomInt } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Simulator } from '../../core/carriers/simulator/simulator';
import type { Running } from '../../core/runtime/settings';
import type { ApiClient } from '../client';
import { CliError } from '../exit';
import { readIfPresent, writePrivate } from '../files';
import { LOOPBACK, reserveFreePort } from '../processes/ports';
import { DemoHandsets } from './demo-handset';

/** A message goes to one of the channels that serve its number. The standby takes the numbers that no other does. */
const CHANNELS = [
  { name: 'china-mobile', protocol: 'cmpp3', carriers: ['mobile'] },
  { name: 'china-unicom', protocol: 'sgip', carriers: ['unicom'] },
  { name: 'china-telecom', protocol: 'smgp', carriers: ['telecom'] },
  { name: 'other-carriers', protocol: 'smpp', standby: true },
] as const;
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

/** The simulated carriers, and the settings of a channel to each, by its name. */
export type DemoCarriers = Running & { channels: Map<string, object>; simulatorOf(carrier?: string): Simulator };

/** The gateway uses the ports that the last run stored, before the channels can be set up again. */
async function keptPort(dataDir: string, name: string): Promise<number> {
  const file = path.join(dataDir, `demo-${name}-port`);
  const port = await reserveFreePort(Number(readIfPresent(file)) || undefined);
  writePrivate(file, `${port}\n`);
  return port;
}

export async function startDemoCarriers(dataDir: string): Promise<DemoCarriers> {
  const { startSimulator } = await import('../../core/carriers/simulator/simulator');
  const handsets = new DemoHandsets();
  const simulators: Simulator[] = [];
  const channels = new Map<string, object>();
  for (const { name, ...settings } of CHANNELS) {
    const { protocol } = settings;
    const address = { host: LOOPBACK, port: await keptPort(dataDir, name) };
    const listen = protocol === 'sgip' ? { host: LOOPBACK, port: await keptPort(dataDir, 'listen') } : undefined;
    const faults = { receiptDelayMs: 300, deadNumbers: [VACANT_NUMBER] };
    simulators.push(
      await startSimulator({
        protocol,
        ...address,
        callBack: listen,
        seed: randomInt(2 ** 31),
        faults,
        keepLog: false,
        onEvent: handsets.hear,
      }),
    );
    const login = { account: 'demo', password: 'demo', sender: '95598' };
    channels.set(name, { ...settings, ...address, listen, ...login, ratePerSecond: 1000, window: 64 });
  }
  // The standby is the last.
  const simulatorOf = (carrier?: string): Simulator =>
    simulators.at(CHANNELS.findIndex(({ name }) => name === `china-${carrier}`)) as Simulator;
  const control = await handsets.listen(dataDir, simulatorOf);
  return {
    channels,
    simulatorOf,
    stop: async () => void (await Promise.all([control, ...simulators].map((one) => one.stop()))),
  };
}

/** Sets the demo up through the API, as an operator would, and resolves once its channels are bound. */
export async function configureDemo(client: ApiClient, { channels }: DemoCarriers, signal: AbortSignal): Promise<void> {
  for (const [name, settings] of channels) await client.call('PUT', `/v1/channels/${name}`, settings);
  await client.call('PUT', '/v1/receipt-codes/simulated', { codes: { '001': 'vacant' }, channels: ['other-carriers'] });

  const deadline = performance.now() + BIND_TIMEOUT_MS;
  for (const name of channels.keys()) {
    // Not only `up`: an operator may have paused it in an earlier run.
    while ((await client.call<{ state: string }>('GET', `/v1/channels/${name}`)).state === 'down') {
      if (performance.now() > deadline) throw new CliError(`The gateway did not bind to the simulated ${name}.`);
      await sleep(100, undefined, { signal });
    }
  }
  // Only now, or the first channel to bind could take them all.
  await client.call('POST', '/v1/messages/batch', { messages: SAMPLES });
}
