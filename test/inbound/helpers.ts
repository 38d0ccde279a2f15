import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Scenario, TestChannel } from '../support/scenario';
import { until } from '../support/until';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- it has no types
const smpp = require('smpp');

export const inboundFrom = async (scenario: Scenario, number: string) =>
  (await scenario.platform.call('GET', `/v1/inbound?number=${encodeURIComponent(number)}`)).items.reverse();

/** Waits until a number's first `count` texts have their outcomes, and returns all of its texts, oldest first. */
export const untilAnswered = (scenario: Scenario, number: string, count: number) =>
  until(
    `${count} outcomes for ${number}`,
    async () => {
      const items = await inboundFrom(scenario, number);
      return items.filter(({ outcome }: any) => outcome).length >= count && items;
    },
    40_000,
  );

export function handsetOf(scenario: Scenario, channel: TestChannel, number = scenario.number()) {
  const text = (words: string) => channel.sendInbound({ from: number, to: '95598', text: words });
  return {
    number,
    text,
    /** Texts, and returns what the handset gets next. */
    ask(words: string) {
      const had = channel.handset(number).length;
      text(words);
      return until(`a reply to ${words}`, () => channel.handset(number)[had]);
    },
    bind: (account: string, category = 'bill') =>
      scenario.platform.call('POST', '/v1/subscriptions', { number, account, category }),
  };
}

/** A carrier on another SMPP implementation, which delivers single parts of a long text as it is told to. */
export async function addPartCarrier(scenario: Scenario) {
  let link: any;
  const server = smpp.createServer((session: any) => {
    link = session.on('error', () => undefined);
    session.on('pdu', (pdu: any) => pdu.isResponse() || session.send(pdu.response({ message_id: randomUUID() })));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await scenario.addChannel({ port: server.address().port, carriers: ['broadnet'] });
  return {
    /** Resolves once the part is acknowledged. */
    deliver(from: string, text: string, number: number) {
      const bytes = Buffer.from(text, 'utf16le').swap16();
      const header = Buffer.from([5, 0, 3, 9, Math.ceil(bytes.length / 134), number]);
      const short_message = Buffer.concat([header, bytes.subarray((number - 1) * 134, number * 134)]);
      const fields = { source_addr: from, destination_addr: '95598', esm_class: 0x40, data_coding: 8, short_message };
      return new Promise((resolve) => link.deliver_sm(fields, resolve));
    },
    stop: () => void server.close(),
  };
}

export async function startBusinessSystem(answer: (body: any, response: http.ServerResponse, call: number) => unknown) {
  const calls: { headers: http.IncomingHttpHeaders; body: any }[] = [];
  const server = http.createServer(async (request, response) => {
    const body: any = await json(request);
    calls.push({ headers: request.headers, body });
    answer(body, response, calls.filter((call) => call.body.id === body.id).length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/texts`,
    callsFrom: (number: string) => calls.filter(({ body }) => body.from === number),
    stop: () => server.close().closeAllConnections(),
  };
}
