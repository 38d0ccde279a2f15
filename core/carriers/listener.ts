import { lookup } from 'node:dns/promises';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ListenSettings } from '../domain/channel';
import { SECOND_MS } from '../domain/duration';
import { log } from '../runtime/log';
import type { Connection } from './connection';
import type { LineStatus } from './line-types';
import { DRAIN_MS, type LinkContext } from './link';
import { type Call, ListeningPort, type Tenant } from './listening-port';
import type { Protocol } from './protocol';

export const NOT_LISTENING =
  'This channel has no `listen` address, so it gets no reports or inbound messages. Its messages stay `sent` until they expire, and none is resent.';

const RESOLVE_EVERY_MS = 30 * SECOND_MS;

const familyOf = (address: string): net.IPVersion => (net.isIPv6(address) ? 'ipv6' : 'ipv4');

function peersOf(ranges: string[]): net.BlockList {
  const peers = new net.BlockList();
  for (const [address = '', bits] of ranges.map((range) => range.split('/'))) {
    if (bits) peers.addSubnet(address, Number(bits), familyOf(address));
    else peers.addAddress(address, familyOf(address));
  }
  return peers;
}

/** Takes a line's receipts and inbound messages from a carrier that connects back with them. */
export class Listener implements Tenant {
  /** The carrier has logged in here. An open port alone proves nothing: a firewall may stand before it. */
  reached = false;
  /** What keeps reports from coming, in plain words. */
  problem: LineStatus['lastError'];
  readonly protocol: Protocol;

  private port: ListeningPort | undefined;
  private peers = new net.BlockList();
  private readonly resolved = new Map<string, string[]>();
  private resolving: NodeJS.Timeout | undefined;
  private readonly calls = new Set<Connection>();
  private unacknowledged = 0;
  private closing = false;

  constructor(
    listen: ListenSettings | undefined,
    private readonly context: LinkContext,
    private readonly onChange: () => void,
  ) {
    this.protocol = context.protocol;
    if (listen) void this.open(listen);
    else this.report(NOT_LISTENING);
  }

  allows(peer: string): boolean {
    return this.peers.check(peer, familyOf(peer));
  }

  admit(connection: Connection): Call {
    this.calls.add(connection);
    this.reached = true;
    this.problem = undefined;
    this.context.onCalled();
    this.onChange();
    const onClose = (): void => {
      this.calls.delete(connection);
      if (this.unacknowledged > 0) this.context.inbox.noteBreak();
    };
    return { onFrame: (frame) => this.handle(frame, connection), onClose };
  }

  turnedAway(peer: string, known: boolean): void {
    // A stranger must not be able to stop resends, and a carrier with a call open is getting through.
    if (known ? this.calls.size > 0 : this.reached) return;
    this.reached = false;
    this.report(
      known
        ? `Refused a login from ${peer} for reports. Check listen.account and listenPassword.`
        : `Refused a connection from ${peer}. If that is the carrier, add it to listen.allow.`,
    );
    this.onChange();
  }

  onPort(): void {
    if (this.port?.error) this.report(`Cannot listen for reports on ${this.port.name}: ${this.port.error}`);
    else this.problem = undefined;
    this.onChange();
  }

  /** Waits briefly for what is being stored to be acknowledged. */
  async close(): Promise<void> {
    this.closing = true;
    this.reached = false;
    clearInterval(this.resolving);
    this.port?.leave(this);
    const deadline = performance.now() + DRAIN_MS;
    while (this.unacknowledged > 0 && performance.now() < deadline) await sleep(10);
    for (const connection of this.calls) connection.end('no longer listening');
  }

  private async open(listen: ListenSettings): Promise<void> {
    if (listen.allow) this.peers = peersOf(listen.allow);
    else await this.resolvePeers();
    if (this.closing) return;
    if (!listen.allow) this.resolving = setInterval(() => void this.resolvePeers(), RESOLVE_EVERY_MS);
    this.port = ListeningPort.join(listen, this);
  }

  /** The carrier is expected from the addresses that we dial. A name that fails to resolve keeps its last ones. */
  private async resolvePeers(): Promise<void> {
    const { host, backup } = this.context.settings;
    for (const name of backup ? [host, backup.host] : [host]) {
      const found = await lookup(name, { all: true }).catch(() => []);
      const addresses = found.map(({ address }) => address);
      if (addresses.length > 0) this.resolved.set(name, addresses);
    }
    this.peers = peersOf([...this.resolved.values()].flat());
  }

  private handle(frame: Buffer, connection: Connection): void {
    const packet = this.protocol.read(frame);
    this.context.onCalled();
    switch (packet.kind) {
      case 'receipt':
      case 'inbound':
        // Left unacknowledged, it comes again on a later call.
        if (this.closing) return;
        this.unacknowledged++;
        return this.context.inbox.take(packet, frame, connection, this.acknowledged);
      case 'request':
        return connection.send(packet.reply);
      case 'login':
        return connection.send(packet.reply(true));
      case 'unbind':
        if (!packet.reply) return;
        connection.send(packet.reply);
        return connection.end('the carrier ended the session');
    }
  }

  private readonly acknowledged = (): void => {
    this.unacknowledged--;
  };

  private report(message: string): void {
    if (message !== this.problem?.message) log.warn({ fault: message }, 'A carrier cannot call back');
    this.problem = { at: Date.now(), message };
  }
}
