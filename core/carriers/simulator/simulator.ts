// A carrier that runs anywhere, misbehaves on request, and keeps its own record of what reached each handset.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { SimulatedCarrier } from './carrier';
import { cmppFace } from './cmpp-face';
import type { Face } from './face';
import { faultsSchema } from './faults';
import { numberKey } from './handsets';
import { sgipFace } from './sgip-face';
import type { Simulator, SimulatorOptions } from './simulator-types';
import { smgpFace } from './smgp-face';
import { smppFace } from './smpp-face';

export type { Fate } from './fate';
export { type Faults, faultsSchema } from './faults';
export type { LoggedSubmit, Script, Simulator, SimulatorEvent, SimulatorOptions } from './simulator-types';

export function faceOf({ protocol = 'smpp', password }: SimulatorOptions): Face {
  if (protocol === 'smpp') return smppFace;
  if (protocol === 'sgip') return sgipFace;
  return protocol === 'smgp' ? smgpFace(password) : cmppFace(protocol, password);
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const carrier = new SimulatedCarrier(faceOf(options), options);
  const serve = (socket: net.Socket): void => carrier.serve(socket);
  const server = options.tls ? tls.createServer(options.tls, serve) : net.createServer(serve);

  // The port stays open during a cut, so that nothing else can take it. These include unfinished TLS handshakes.
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket: net.Socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    if (carrier.isCut) socket.destroy();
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
      carrier.isCut = true;
      dropLinks();
    },
    restore() {
      carrier.isCut = false;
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
