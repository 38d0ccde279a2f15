// The batch workload, on a fresh platform each time: with no receiver, and with one that checks every signature.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { LOOPBACK } from '../../cli/processes/ports';
import type { PublicEvent } from '../../core/domain/event';
import { startCarrier } from '../carrier';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';
import { mean } from '../statistics';
import { BILLS, timeBills } from '../throughput';

/** With a receiver or without, in an order that cancels a drift in the machine's speed. */
const TURNS = [false, true, true, false];

interface Heard {
  delivered: Set<string>;
  /** From an event's transaction to its arrival. */
  worstLagMs: number;
}

async function attachReceiver(run: Run, { api }: Postrider): Promise<Heard> {
  const heard: Heard = { delivered: new Set(), worstLagMs: 0 };
  const server = createServer();
  await once(server.listen(0, LOOPBACK), 'listening');
  run.defer(() => server.close().closeAllConnections());
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  const { secret } = await api.call<{ secret: string }>('PUT', '/v1/webhooks/bench', {
    url,
    events: ['message.status'],
  });
  const verifier = new Webhook(secret);
  server.on('request', (request, response) => {
    buffer(request)
      .then((body) => {
        const { events } = verifier.verify(body, request.headers as Record<string, string>) as {
          events: PublicEvent[];
        };
        for (const at of new Set(events.map((event) => event.at))) {
          heard.worstLagMs = Math.max(heard.worstLagMs, Date.now() - Date.parse(at));
        }
        for (const { type, data } of events) {
          if (type === 'message.status' && data.status === 'delivered') heard.delivered.add(data.id);
        }
        response.end();
      })
      .catch(() => response.writeHead(400).end());
  });
  return heard;
}

async function timeRun(run: Run, withReceiver: boolean): Promise<{ rate: number; lagMs?: number }> {
  const carrier = await startCarrier(run);
  const postrider = await startPostrider(run);
  await postrider.addCategory(BILLS, 'medium');
  await postrider.addChannel('main', carrier);
  const heard = withReceiver ? await attachReceiver(run, postrider) : undefined;
  const { receipts } = await timeBills(run, carrier, () => postrider.sendBatches(BILLS, run.count));
  if (heard) await run.reach('statuses at the receiver', run.count, () => heard.delivered.size);
  await run.clear();
  return { rate: receipts, lagMs: heard?.worstLagMs };
}

export const webhook: Scenario = {
  name: 'webhook',
  summary: 'the batch workload without a webhook receiver, and with one',
  defaultCount: 100_000,
  async measure(run) {
    const [without, attached]: [number[], number[]] = [[], []];
    let worstLagMs = 0;
    for (const withReceiver of TURNS) {
      const { rate, lagMs = 0 } = await timeRun(run, withReceiver);
      (withReceiver ? attached : without).push(rate);
      worstLagMs = Math.max(worstLagMs, lagMs);
    }
    const figureOf = (name: string, rates: number[]): Figure => ({
      name: `to recorded receipt, ${name}`,
      value: mean(rates),
      unit: '/s',
      note: `mean of ${rates.map(Math.round).join(', ')}`,
    });
    return [
      figureOf('no receiver', without),
      figureOf('with a receiver', attached),
      { name: 'rate kept', value: (100 * mean(attached)) / mean(without), unit: '%', target: { atLeast: 80 } },
      { name: "the receiver's worst lag", value: worstLagMs, unit: 'ms', target: { atMost: 2000 } },
    ];
  },
};
