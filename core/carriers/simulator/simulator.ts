// A carrier that runs anywhere, misbehaves on request, and keeps its own record of what reached each handset.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { SimulatedCarrier } from './carrier';
import { faultsSchema } from './faults';
import { numberKey } from './handsets';
import type { Simulator, SimulatorOptions } from './simulator-types';
import { smppFace } from './smpp-face';

export type { Fate } from './fate';
export { type Faults, faultsSchema } from './faults';
export type { LoggedSubmit, Script, Simulator, SimulatorEvent, SimulatorOptions } from './simulator-types';

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const carrier = new SimulatedCarrier(smppFace, options);
  const serve = (socket: net.Socket): void => carrier.serve(socket);
  const server = options.tls ? tls.createServer(options.tls, serve) : net.createServer(serve);

  // The port stays open during a cut, so that nothing else can take it. These include unfinished TLS handshakes.
  const sockets = new Set<net.Socket>();
  let isCut = false;
  server.on('connection', (socket: net.Socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    if (isCut) socket.destroy();
  });
  const dropLinks = (): void => {
    for (const session of carrier.sessions) session.drop();
    for (const socket of sockets) socket.destroy();
  };

  await once(server.listen(options.port ?? 0, options.host ?? '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    counters: carrier.counters,
    log: carrier.log,
    submitsTo(number) {
      const key = numberKey(number);
      return carrier.log.filter(({ to }) => to.endsWith(key) && numberKey(to) === key);
    },
    handset: (number) => carrier.handsets.read(number),
    setFaults(faults) {
      carrier.fates.faults = faultsSchema.parse(faults);
    },
    setScript(script) {
      carrier.script = script;
    },
    dropLinks,
    silenceLinks() {
      for (const session of carrier.sessions) session.silence();
    },
    cut() {
      isCut = true;
      dropLinks();
    },
    restore() {
      isCut = false;
    },
    holdReceipts: () => carrier.holdReceipts(),
    releaseReceipts: () => carrier.releaseReceipts(),
    sendInbound: (message) => carrier.sendInbound(message),
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      dropLinks();
      carrier.cancelTimers();
      await closed;
    },
  };
}
