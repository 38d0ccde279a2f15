import type { ChannelSettings } from '../domain/channel';
import { durationMs, SECOND_MS } from '../domain/duration';
import type { SubmitResult } from '../domain/wire';
import { log } from '../runtime/log';
import { Connection } from './connection';
import { type Address, dial } from './dial';
import type { Inbox } from './inbox';
import { nextSequence, type LoginAnswer, type LoginFault, type Protocol, type Role } from './protocol';
import { type OnResult, Window, type Written } from './window';

/** What the links of one line share. */
export interface LinkContext {
  settings: ChannelSettings;
  protocol: Protocol;
  inbox: Inbox;
  onResponse(written: Written, result: SubmitResult, now: number): void;
  /** Something came from the carrier, and has been passed on. */
  onHeard(link: Link, answersProbe: boolean): void;
  /** Something came on a connection that the carrier opened. */
  onCalled(): void;
}

export interface LinkEnd {
  reason: string;
  /** The step that it had come to. */
  stage: 'connecting' | 'securing' | 'binding' | 'bound';
  /** Why the carrier refused the bind, if it did. */
  fault?: LoginFault;
  error?: NodeJS.ErrnoException;
  timedOut: boolean;
  /** It ended as idle links do where there is no keep-alive, and nothing is wrong. */
  routine: boolean;
  /** After how long a quiet the carrier is known to close a link. */
  idleCloseMs?: number;
}

export interface LinkEvents {
  onBound(): void;
  onClosed(end: LinkEnd): void;
}

const CONNECT_MS = { least: SECOND_MS, most: 10 * SECOND_MS };
export const DRAIN_MS = 2 * SECOND_MS;
const UNBIND_MS = SECOND_MS;
/** A carrier that closes a link after less quiet than this is not closing it for being idle. */
const LEAST_IDLE_MS = 200;
/** How far from its last idle close a carrier's next is expected, at most. */
const IDLE_MARGIN_MS = 500;
/** A renewal is a login, and carriers limit those. */
const RENEW_GAP_MS = SECOND_MS;
const CHECK_EVERY_MS = 50;

/**
 * One timer applies all deadlines, so that no submit needs its own. Sockets are read between a timer and an immediate,
 * so a process that was frozen sees the responses that came meanwhile before it calls any of them overdue.
 */
export const keepChecking = (check: (now: number) => void): NodeJS.Timeout =>
  setInterval(() => setImmediate(check, performance.now()), CHECK_EVERY_MS);

/** One connection to a carrier, from its bind to its close. A new connection is a new link. */
export class Link {
  /** The carrier has taken a submit on it. */
  worked = false;
  /** It is closing only to be opened again. */
  renewing = false;

  private state: 'binding' | 'bound' | 'draining' | 'unbinding' | 'closed' = 'binding';
  /** When a state other than `bound` runs out. */
  private deadline: number;
  private readonly connection: Connection;
  private readonly window: Window;
  private readonly responseTimeoutMs: number;
  private readonly keepAliveMs: number;
  private sequence = 0;
  private bindSequence: number | undefined;
  private unacknowledged = 0;
  private heardAt = 0;
  private readAt: number | undefined;
  private probedAt: number | undefined;
  /** A submit timed out with nothing heard since. More would only become unknown too. */
  private suspect = false;
  /** The carrier is about to close it as idle, and a submit would race that. */
  private resting = false;
  private stage: LinkEnd['stage'] = 'connecting';
  private fault: LoginFault | undefined;
  private closingReason: string | undefined;

  constructor(
    readonly role: Role,
    address: Address,
    private readonly context: LinkContext,
    private readonly events: LinkEvents,
    private idleCloseMs?: number,
  ) {
    const { settings, protocol } = context;
    this.window = new Window(settings.window);
    this.responseTimeoutMs = durationMs(settings.responseTimeout);
    this.keepAliveMs = durationMs(settings.keepAlive);
    this.deadline = performance.now() + Math.min(CONNECT_MS.most, Math.max(CONNECT_MS.least, this.responseTimeoutMs));
    const socket = dial(address, settings.tls, () => {
      this.stage = 'binding';
      this.bindSequence = this.request(protocol.bind(role));
    });
    if (settings.tls) socket.once('connect', () => (this.stage = 'securing'));
    this.connection = new Connection(socket, protocol.framing, {
      onFrame: (frame) => this.handle(frame),
      onRead: () => this.heard(),
      onClose: (reason, error) => this.closed(reason, error),
    });
  }

  get sends(): boolean {
    return this.state === 'bound' && this.role !== 'receive';
  }

  get receives(): boolean {
    return (this.state === 'bound' || this.state === 'draining') && this.role !== 'send';
  }

  /** How many parts can be written at once. */
  get free(): number {
    return this.usable && this.connection.writable ? this.window.free : 0;
  }

  room(now: number): number {
    return this.usable ? this.window.room(now) : 0;
  }

  /** Whether a part that waits for this link will be written soon. */
  moving(now: number): boolean {
    return this.usable && !this.window.stuck(now);
  }

  /** The caller flushes before it lets anything else run. */
  write(frame: Buffer, onResult: OnResult, now: number): void {
    this.window.add(this.request(frame), { writtenAt: now, onResult });
  }

  flush(): void {
    this.connection.flush();
  }

  probe(): void {
    if (this.state !== 'bound' || this.probedAt !== undefined) return;
    const request = this.context.protocol.keepAlive?.();
    if (!request) return this.renew(RENEW_GAP_MS);
    this.request(request);
    this.probedAt = performance.now();
  }

  /** Applies every deadline that had passed at `now`. The socket must have been read since. */
  check(now: number): void {
    const cutoff = now - this.responseTimeoutMs;
    for (const written of this.window.expire(cutoff)) {
      if (this.heardAt <= written.writtenAt) this.suspect = true;
      written.onResult({ kind: 'unknown' });
    }

    if (this.state === 'bound') {
      if (this.probedAt !== undefined && this.probedAt < cutoff) this.connection.destroy('the link went silent');
      else if (!this.context.protocol.keepAlive) this.checkIdle(now);
      else if (this.suspect || now - this.heardAt >= this.keepAliveMs) this.probe();
    } else if (now > this.deadline) {
      if (this.state === 'draining') this.unbind();
      else this.connection.destroy('no answer in time to the connection or its bind');
    }
  }

  /** Stops submitting, waits briefly for what is outstanding, and unbinds. */
  close(reason: string): void {
    this.closingReason ??= reason;
    if (this.state === 'binding') this.connection.destroy(reason);
    if (this.state !== 'bound') return;
    this.state = 'draining';
    this.deadline = performance.now() + DRAIN_MS;
    this.unbindIfDrained();
  }

  private get usable(): boolean {
    return this.sends && !this.suspect && !this.resting;
  }

  /** 0 while a response is awaited. */
  private quietMs(now: number): number {
    return this.window.empty ? now - this.heardAt : 0;
  }

  /** Tests the carrier by logging in again, unless it has been heard within `quietMs` or is about to be. */
  private renew(quietMs: number): void {
    if (!this.suspect && this.quietMs(performance.now()) < quietMs) return;
    this.renewing = true;
    this.close('the link was renewed, to test it');
  }

  private checkIdle(now: number): void {
    if (this.idleCloseMs !== undefined) {
      const marginMs = Math.min(IDLE_MARGIN_MS, this.idleCloseMs / 2);
      const overMs = this.quietMs(now) - this.idleCloseMs;
      this.resting = Math.abs(overMs) <= marginMs;
      if (overMs > marginMs) this.idleCloseMs = undefined;
    }
    this.renew(this.keepAliveMs);
  }

  private request(frame: Buffer): number {
    this.sequence = nextSequence(this.sequence);
    const quoted = this.context.protocol.stamp(frame, this.sequence);
    this.connection.send(frame);
    return quoted;
  }

  private handle(frame: Buffer): void {
    const packet = this.context.protocol.read(frame);
    switch (packet.kind) {
      case 'bound':
      case 'bindRefused':
        return this.bindAnswered(packet);
      case 'result':
        if (this.state === 'binding') return this.connection.destroy('the carrier did not understand the bind');
        this.settle(packet.sequence, packet.result);
        if (packet.rebind) this.close('the carrier no longer took the link as bound');
        return;
      case 'receipt':
      case 'inbound':
        // Left unacknowledged, it comes again on another link.
        if (this.state === 'unbinding') return;
        this.unacknowledged++;
        return this.context.inbox.take(packet, frame, this.connection, this.acknowledged);
      case 'request':
        return this.connection.send(packet.reply);
      case 'unbind':
        if (packet.reply) this.connection.send(packet.reply);
        else if (this.state !== 'unbinding') return;
        return this.connection.end('the carrier ended the session');
      case 'login':
        return this.connection.send(packet.reply(true));
      case 'other':
        return;
    }
  }

  private bindAnswered(answer: LoginAnswer): void {
    if (this.state !== 'binding') return;
    if (answer.sequence !== undefined && answer.sequence !== this.bindSequence) {
      this.fault = 'malformed';
      return this.connection.destroy('the answer to the login was in another protocol');
    }
    if (answer.kind === 'bindRefused') {
      this.fault = answer.fault;
      return this.connection.destroy(answer.reason);
    }
    this.state = this.stage = 'bound';
    this.events.onBound();
  }

  private settle(sequence: number, result: SubmitResult): void {
    const now = (this.readAt ??= performance.now());
    const written = this.window.answer(sequence, now);
    if (!written) return log.debug({ sequence }, 'Ignored a response that no submit waits for');
    if (result.kind === 'accepted') this.worked = true;
    this.context.onResponse(written, result, now);
  }

  private readonly acknowledged = (): void => {
    this.unacknowledged--;
    this.unbindIfDrained();
  };

  private heard(): void {
    const answersProbe = this.probedAt !== undefined;
    this.heardAt = this.readAt ?? performance.now();
    this.readAt = this.probedAt = undefined;
    this.suspect = this.resting = false;
    this.unbindIfDrained();
    this.context.onHeard(this, answersProbe);
  }

  private unbindIfDrained(): void {
    if (this.state === 'draining' && this.window.empty && this.unacknowledged === 0) this.unbind();
  }

  private unbind(): void {
    this.state = 'unbinding';
    this.deadline = performance.now() + UNBIND_MS;
    this.request(this.context.protocol.unbind());
  }

  private closed(reason: string, error: LinkEnd['error']): void {
    const quietMs = this.quietMs(performance.now());
    const idle = this.state === 'bound' && !this.context.protocol.keepAlive && quietMs >= LEAST_IDLE_MS;
    this.state = 'closed';
    for (const written of this.window.expire(Infinity)) written.onResult({ kind: 'unknown' });
    this.events.onClosed({
      reason: this.closingReason ?? reason,
      stage: this.stage,
      fault: this.fault,
      error,
      timedOut: performance.now() > this.deadline && this.stage !== 'bound',
      routine: this.renewing || idle,
      idleCloseMs: idle ? quietMs : this.idleCloseMs,
    });
  }
}
