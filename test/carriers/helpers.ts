import { once } from 'node:events';
import { createRequire } from 'node:module';
import net from 'node:net';
import { Framer } from '../../core/carriers/framing';
import { openLine } from '../../core/carriers/line';
import type { LineEvents } from '../../core/carriers/line-types';
import { type SimulatorOptions, startSimulator } from '../../core/carriers/simulator/simulator';
import { SMPP_FRAMING } from '../../core/carriers/smpp/pdu';
import { channelSchema, type ProtocolName } from '../../core/domain/channel';
import { splitText } from '../../core/domain/text';
import type { Inbound, Receipt, Submit, SubmitResult } from '../../core/domain/wire';
import { log } from '../../core/runtime/log';
import { freeAddress } from '../support/free-port';
import { until as waitFor } from '../support/until';

log.level = 'silent';

/** The library itself, as a second opinion on our bytes. */
export const smpp = createRequire(__filename)('smpp');
export const pdu = (command: string, fields: object = {}): Buffer => new smpp.PDU(command, fields).toBuffer();

export const TO = '+8613900000001';

const cleanups: (() => unknown)[] = [];
export const cleanUp = (cleanup: () => unknown) => cleanups.push(cleanup);
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

export const until = (condition: () => unknown) => waitFor(String(condition), condition);

export const settingsOf = (settings: object = {}): any =>
  channelSchema.parse({
    protocol: 'smpp',
    host: '127.0.0.1',
    port: 2775,
    account: 'utility',
    password: 'secret',
    sender: '95598',
    ratePerSecond: 100_000,
    ...settings,
  });

export function partsOf(text: string, fields: Partial<Submit> = {}): Submit[] {
  const { encoding, parts } = splitText(text, 'gsm');
  return parts.map((data, index) => ({
    to: TO,
    encoding,
    data,
    concat: parts.length > 1 ? { reference: 7, total: parts.length, number: index + 1 } : undefined,
    priority: 'low',
    validityMs: 60_000,
    ...fields,
  }));
}

export async function simulate(options: SimulatorOptions = {}) {
  const simulator = await startSimulator(options);
  cleanUp(() => simulator.stop());
  return simulator;
}

/** A line, and everything that it has reported. */
export function watchLine(port: number, settings: object = {}, events: Partial<LineEvents> = {}, open = openLine) {
  const results: SubmitResult[] = [];
  const receipts: Receipt[] = [];
  const inbound: Inbound[] = [];
  const line = open(settingsOf({ port, ...settings }), {
    onReceipt: async (receipt) => void receipts.push(receipt),
    onInbound: async (message) => void inbound.push(message),
    onRoom() {},
    onStatus() {},
    ...events,
  });
  cleanUp(() => line.close());
  const send = (text = 'Hello', fields: Partial<Submit> = {}, withinMs = 20_000) => {
    for (const part of partsOf(text, fields)) {
      line.submit(part, performance.now() + withinMs, (result) => results.push(result));
    }
  };
  return { line, results, receipts, inbound, send, kinds: () => results.map((result) => result.kind) };
}

export async function boundLine(...parameters: Parameters<typeof watchLine>) {
  const watched = watchLine(...parameters);
  await until(() => watched.line.status().links > 0);
  return watched;
}

export async function connect(settings: object = {}, options: SimulatorOptions = {}, events: Partial<LineEvents> = {}) {
  const simulator = await simulate(options);
  return { simulator, ...(await boundLine(simulator.port, settings, events)) };
}

/** As `connect`, in any protocol. */
export async function connectIn(
  protocol: ProtocolName,
  settings: object = {},
  options: SimulatorOptions = {},
  events: Partial<LineEvents> = {},
) {
  const listen = protocol === 'sgip' ? await freeAddress() : undefined;
  const all = { protocol, account: '901234', ...(listen && { listen }), ...settings };
  const connected = await connect(all, { protocol, callBack: listen, password: 'secret', ...options }, events);
  return { ...connected, settings: all, listen: listen! };
}

/** Hex with spaces between its fields, numbers as single bytes, and buffers. */
export const bytes = (...pieces: (string | number | Buffer)[]) =>
  Buffer.concat(
    pieces.map((piece) =>
      typeof piece === 'string'
        ? Buffer.from(piece.replaceAll(' ', ''), 'hex')
        : Buffer.from(typeof piece === 'number' ? [piece] : piece),
    ),
  );
export const text = (value: string, width = value.length) => Buffer.from(value.padEnd(width, '\0'), 'latin1');

/** A packet put together by hand, with its length in front. */
export function packet(...pieces: Parameters<typeof bytes>) {
  const whole = bytes('00000000', ...pieces);
  whole.writeUInt32BE(whole.length);
  return whole;
}

/** A carrier that answers binds and unbinds, and leaves every other byte to the test. */
export async function bareCarrier(greet = (request: any): Buffer => request.response().toBuffer()) {
  const sockets: net.Socket[] = [];
  const received: any[] = [];
  const server = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    const framer = new Framer(SMPP_FRAMING);
    socket.on('data', (chunk) =>
      framer.push(chunk, (frame) => {
        const request = new smpp.PDU(frame);
        received.push(request);
        if (request.command.startsWith('bind_')) socket.write(greet(request));
        if (request.command === 'unbind') socket.write(request.response().toBuffer());
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    port: (server.address() as net.AddressInfo).port,
    sockets,
    got: (command: string) => received.filter((request) => request.command === command),
    write: (...frames: Buffer[]) => sockets.at(-1)!.write(Buffer.concat(frames)),
  };
}
