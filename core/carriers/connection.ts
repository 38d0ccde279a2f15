import type { Socket } from 'node:net';
import { log } from '../runtime/log';
import { Framer, FramingError, type Framing } from './framing';

export interface ConnectionEvents {
  onFrame(frame: Buffer): void;
  /** Every frame of one read has been passed on, and there was at least one. */
  onRead(): void;
  /** Called once, whoever closed it. */
  onClose(reason: string, error?: NodeJS.ErrnoException): void;
}

/** A peer that keeps asking and never reads would otherwise fill our memory with replies. */
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const LINGER_MS = 1000;

/** A socket that carries frames. Writes are joined, since a system call costs more than several frames do. */
export class Connection {
  private outgoing: Buffer[] = [];
  private flushDue = false;
  private closed = false;

  constructor(
    private readonly socket: Socket,
    framing: Framing,
    private readonly events: ConnectionEvents,
  ) {
    const framer = new Framer(framing);
    let frames = 0;
    const onFrame = (frame: Buffer): void => {
      frames++;
      if (!this.closed) events.onFrame(frame);
    };
    socket.setNoDelay(true);
    socket.on('data', (chunk: Buffer) => {
      try {
        const before = frames;
        framer.push(chunk, onFrame);
        // Bytes alone are no sign of life: after a length that is too great, they are answers being swallowed.
        if (frames > before && !this.closed) events.onRead();
      } catch (error) {
        // Whatever threw, our place in the stream is lost. That costs this connection, and no other.
        if (error instanceof FramingError) return this.destroy(error.message, error);
        log.error({ err: error }, 'Could not handle a packet');
        this.destroy('a packet could not be handled');
      }
    });
    // When every address of a name fails, the error has a code and no message.
    socket.on('error', (error: NodeJS.ErrnoException) =>
      this.destroy(error.message.trim() || String(error.code), error),
    );
    for (const event of ['end', 'close']) socket.on(event, () => this.destroy('the other side closed the connection'));
  }

  /** False while a frame would have to wait in this process. */
  get writable(): boolean {
    return this.socket.writable && !this.socket.writableNeedDrain;
  }

  /** The frame leaves with the next flush, in this turn of the event loop at the latest. */
  send(frame: Buffer): void {
    if (this.closed) return;
    this.outgoing.push(frame);
    if (this.flushDue) return;
    this.flushDue = true;
    setImmediate(() => {
      this.flushDue = false;
      this.flush();
    });
  }

  flush(): void {
    if (this.outgoing.length === 0) return;
    const bytes = Buffer.concat(this.outgoing);
    this.outgoing = [];
    if (this.socket.writableLength > MAX_UNSENT_BYTES) this.destroy('the other side stopped reading');
    else this.socket.write(bytes);
  }

  /** Closes, after what has been sent so far has left. */
  end(reason: string): void {
    if (this.closed) return;
    this.flush();
    this.socket.destroySoon();
    setTimeout(() => this.socket.destroy(), LINGER_MS).unref();
    this.finish(reason);
  }

  destroy(reason: string, error?: Error): void {
    this.socket.destroy();
    this.finish(reason, error);
  }

  private finish(reason: string, error?: Error): void {
    if (this.closed) return;
    this.closed = true;
    this.outgoing = [];
    this.events.onClose(reason, error);
  }
}
