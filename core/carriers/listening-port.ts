// A port that carriers call back on. The channels of one gateway may share it: the login tells them apart.
import net from 'node:net';
import { SECOND_MS } from '../domain/duration';
import { Connection } from './connection';
import type { Address } from './dial';
import type { Protocol } from './protocol';

/** A connection that has logged in. */
export interface Call {
  onFrame(frame: Buffer): void;
  onClose(): void;
}

/** One channel's use of a port. */
export interface Tenant {
  readonly protocol: Protocol;
  allows(peer: string): boolean;
  admit(connection: Connection): Call;
  /** `known` says that the peer was at one of the carrier's addresses. */
  turnedAway(peer: string, known: boolean): void;
  /** The port was opened, or could not be. */
  onPort(): void;
}

const RETRY_MS = 500;
const LOGIN_MS = 10 * SECOND_MS;
/** With no heartbeat, only TCP's own finds a peer that has vanished. */
const TCP_KEEP_ALIVE_MS = 60 * SECOND_MS;
const MAX_CONNECTIONS = 256;

const ports = new Map<string, ListeningPort>();

export class ListeningPort {
  /** Why it is not open, once that is known. */
  error: string | undefined;

  private readonly tenants = new Set<Tenant>();
  private readonly strangers = new Set<Connection>();
  private readonly server = net.createServer({ keepAlive: true, keepAliveInitialDelay: TCP_KEEP_ALIVE_MS });
  private retry: NodeJS.Timeout | undefined;

  static join({ host, port }: Address, tenant: Tenant): ListeningPort {
    const key = `${host}:${port}`;
    const shared = ports.get(key) ?? new ListeningPort(key, { host, port });
    ports.set(key, shared);
    shared.tenants.add(tenant);
    return shared;
  }

  private constructor(
    readonly name: string,
    address: Address,
  ) {
    const changed = (error?: string): void => {
      this.error = error;
      for (const tenant of this.tenants) tenant.onPort();
    };
    this.server.maxConnections = MAX_CONNECTIONS;
    this.server.on('connection', (socket) => this.answer(socket));
    this.server.on('listening', () => changed());
    this.server.on('error', (error) => {
      if (this.server.listening || this.tenants.size === 0) return;
      // The gateway that had the channel may still hold the port, or a floating address may be on its way here.
      this.retry = setTimeout(() => this.server.listen(address), RETRY_MS);
      changed(error.message);
    });
    this.server.listen(address);
  }

  leave(tenant: Tenant): void {
    this.tenants.delete(tenant);
    if (this.tenants.size > 0) return;
    ports.delete(this.name);
    clearTimeout(this.retry);
    this.server.close();
    for (const connection of this.strangers) connection.destroy('no longer listening');
  }

  private answer(socket: net.Socket): void {
    const peer = socket.remoteAddress ?? '';
    const allowing = (): Tenant[] => [...this.tenants].filter((tenant) => tenant.allows(peer));
    const [first] = allowing();
    if (!first) {
      socket.destroy();
      return this.tenants.forEach((tenant) => tenant.turnedAway(peer, false));
    }

    let call: Call | undefined;
    const deadline = setTimeout(() => connection.destroy('no login in time'), LOGIN_MS);
    const greeted = (): void => {
      clearTimeout(deadline);
      this.strangers.delete(connection);
    };
    const connection: Connection = new Connection(socket, first.protocol.framing, {
      onFrame: (frame) => {
        if (call) return call.onFrame(frame);
        greeted();
        call = this.logIn(connection, frame, peer, allowing());
      },
      onRead: () => connection.flush(),
      onClose: () => {
        greeted();
        call?.onClose();
      },
    });
    this.strangers.add(connection);
  }

  private logIn(connection: Connection, frame: Buffer, peer: string, tenants: Tenant[]): Call | undefined {
    const logins = tenants.flatMap((tenant) => {
      const packet = tenant.protocol.read(frame);
      return packet.kind === 'login' ? { tenant, ...packet } : [];
    });
    const login = logins.find(({ valid }) => valid) ?? logins[0];
    if (login) connection.send(login.reply(false));
    if (login?.valid) return login.tenant.admit(connection);
    connection.end('not logged in');
    for (const { tenant } of logins) tenant.turnedAway(peer, true);
    return undefined;
  }
}
