import type { Socket } from 'node:net';
import { Connection } from '../connection';
import { nextSequence, type Role } from '../protocol';
import type { BindAnswer, Face, Request } from './face';
import type { Letter, Mailbox, Receiver } from './mailbox';

export type Bind = Extract<Request, { kind: 'bind' }>;
export type Submission = Extract<Request, { kind: 'submit' }>;

export interface Binding {
  account: string;
  role: Role;
  mailbox: Mailbox;
}

/** What a session asks of its carrier. */
export interface SessionHost {
  face: Face;
  readonly idleCloseMs: number | undefined;
  admit(bind: Bind): Binding | BindAnswer;
  onSubmit(session: Session, binding: Binding, submission: Submission, frame: Buffer): void;
  onAcknowledged(letter: Letter, stored: boolean, mailbox: Mailbox): void;
  onClosed(session: Session): void;
}

/** Receipts and inbound messages that one link may have unacknowledged. */
const DELIVERY_WINDOW = 5000;
/** With no heartbeat, only the caller can find that a call has gone silent. */
const CALL_PATIENCE_MS = 1000;

/** One link, as the simulated carrier sees it. */
export class Session implements Receiver {
  binding: Binding | undefined;

  private readonly connection: Connection;
  private readonly unacknowledged = new Map<number, Letter>();
  private sequence = 0;
  private silent = false;
  private timer: NodeJS.Timeout | undefined;

  /** `call` is what the link is for, when the carrier opened it. */
  constructor(
    socket: Socket,
    private readonly host: SessionHost,
    readonly call?: Binding,
  ) {
    this.connection = new Connection(socket, host.face.framing, {
      onFrame: (frame) => this.handle(frame),
      onRead: () => {
        this.binding?.mailbox.deliver();
        this.connection.flush();
        if (!this.silent) this.dropAfter(host.idleCloseMs);
      },
      onClose: () => {
        clearTimeout(this.timer);
        this.binding?.mailbox.detach(this, [...this.unacknowledged.values()]);
        host.onClosed(this);
      },
    });
  }

  get hasRoom(): boolean {
    return !this.silent && this.unacknowledged.size < DELIVERY_WINDOW;
  }

  deliver(letter: Letter): void {
    this.sequence = nextSequence(this.sequence);
    this.unacknowledged.set(this.host.face.stamp(letter.frame, this.sequence), letter);
    this.send(letter.frame);
  }

  send(frame: Buffer): void {
    if (!this.silent) this.connection.send(frame);
  }

  /** From now on nothing is heard or said, as when a network loses every packet. */
  silence(): void {
    this.silent = true;
    this.dropAfter(this.call && CALL_PATIENCE_MS);
  }

  drop(): void {
    this.connection.destroy('dropped');
  }

  private dropAfter(delayMs: number | undefined): void {
    clearTimeout(this.timer);
    if (delayMs) this.timer = setTimeout(() => this.drop(), delayMs).unref();
  }

  private handle(frame: Buffer): void {
    if (this.silent) return;
    const { host, binding } = this;
    const request = host.face.read(frame);
    switch (request.kind) {
      case 'bind':
        return this.bind(request, frame);
      case 'called':
        if (!this.call || binding) return;
        if (!request.accepted) return this.drop();
        this.binding = this.call;
        return this.call.mailbox.attach(this);
      case 'submit':
        if (!binding || binding.role === 'receive') return this.send(host.face.answerSubmit(frame, 'notBound', ''));
        return host.onSubmit(this, binding, request, frame);
      case 'acknowledgement': {
        const letter = this.unacknowledged.get(request.sequence);
        this.unacknowledged.delete(request.sequence);
        if (letter && binding) host.onAcknowledged(letter, request.stored, binding.mailbox);
        return;
      }
      case 'unbind':
        this.send(request.reply);
        return this.connection.end('unbound');
      case 'other':
        if (request.reply) this.send(request.reply);
    }
  }

  private bind(request: Bind, frame: Buffer): void {
    const admitted = this.binding ? 'alreadyBound' : this.host.admit(request);
    if (typeof admitted === 'string') return this.send(this.host.face.answerBind(frame, admitted));
    this.binding = admitted;
    this.send(this.host.face.answerBind(frame, 'accepted'));
    if (admitted.role !== 'send') admitted.mailbox.attach(this);
  }
}
