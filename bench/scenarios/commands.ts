import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { billOf } from '../bills';
import { startCarrier } from '../carrier';
import { startPostrider } from '../postrider';
import type { Scenario } from '../scenario';
import { percentile, perSecond } from '../statistics';
import { BILLS } from '../throughput';
import { fileOf, TEXT } from './campaign';

const REPEATS = 9;

export const commands: Scenario = {
  name: 'commands',
  summary: 'bills through `postrider campaign send`, and a few through `postrider send`',
  defaultCount: 100_000,
  async measure(run) {
    const carrier = await startCarrier(run, { receiptDelayMs: 0 });
    const postrider = await startPostrider(run);
    await postrider.addCategory(BILLS, 'medium');
    await postrider.addChannel('main', carrier);

    const singles: number[] = [];
    for (let serial = run.count; singles.length < REPEATS; serial++) {
      const { to, text } = billOf(serial);
      singles.push(await postrider.timeCommand('send', to, text, '--category', BILLS, '--wait'));
    }
    const list = path.join(run.tempDir(), 'bills.csv');
    await writeFile(list, fileOf(0, run.count));
    const ms = await postrider.timeCommand('campaign', 'send', list, '--category', BILLS, '--text', TEXT, '--yes');
    carrier.checkOnceEach(run.count + REPEATS);
    return [
      { name: 'send --wait, median', value: percentile(singles, 50), unit: 'ms', note: 'from start to exit' },
      {
        name: 'campaign send',
        value: perSecond(run.count, ms),
        unit: '/s',
        note: 'from start to exit, with the import',
      },
    ];
  },
};
