import { billOf } from '../bills';
import { RECEIPT_DELAY_MS, startCarrier } from '../carrier';
import { flood } from '../load';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';
import { BILLS, timeBills } from '../throughput';

const SENDERS = 10;
const TARGET = { count: 36_000, ms: 10_000 };

type Send = (postrider: Postrider, messages: Record<string, string>[]) => Promise<void>;

const asJson: Send = (postrider, messages) =>
  messages.length === 1
    ? postrider.post('/v1/messages', messages[0] as object)
    : postrider.post('/v1/messages/batch', { messages });

const element = (name: string, content: string): string => `<${name}>${content}</${name}>`;

const asSoap: Send = (postrider, messages) => {
  const fields = messages.map((message) => Object.entries(message).map(([name, value]) => element(name, value)));
  const call = element(
    messages.length === 1 ? 'p:Send' : 'p:SendBatch',
    fields.map((ofOne) => element('message', ofOne.join(''))).join(''),
  );
  const names =
    'xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:p="urn:postrider:v1" xmlns="urn:postrider:v1"';
  return postrider.post('/soap', `<s:Envelope ${names}>${element('s:Body', call)}</s:Envelope>`);
};

async function timeSenders(run: Run, send: Send, size: number): Promise<number> {
  const carrier = await startCarrier(run);
  const postrider = await startPostrider(run);
  await postrider.addCategory(BILLS, 'medium');
  await postrider.addChannel('main', carrier);
  const request = (index: number): Promise<void> => {
    const length = Math.min(size, run.count - index * size);
    const messages = Array.from({ length }, (_, place) => ({ ...billOf(index * size + place), category: BILLS }));
    return send(postrider, messages);
  };
  const { receipts } = await timeBills(run, carrier, () => flood(run, Math.ceil(run.count / size), request, SENDERS));
  await run.reach('delivered messages', run.count, () => postrider.countOf('delivered'), 200);
  await run.clear();
  return (1000 * run.count) / receipts + RECEIPT_DELAY_MS;
}

export const senders: Scenario = {
  name: 'senders',
  summary: `bills from ${SENDERS} senders at once, until every receipt is on record, the carrier's 1 s included`,
  defaultCount: TARGET.count,
  async measure(run) {
    const figures: Figure[] = [];
    for (const size of [100, 1]) {
      for (const [name, send] of Object.entries({ JSON: asJson, SOAP: asSoap })) {
        figures.push({
          name: `${name}, ${size} a request`,
          value: await timeSenders(run, send, size),
          unit: 'ms',
          target: run.count === TARGET.count ? { atMost: TARGET.ms } : undefined,
        });
      }
    }
    return figures;
  },
};
