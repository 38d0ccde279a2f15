/** In every carrier protocol a frame opens with its whole length, in four bytes. */
export interface Framing {
  headerBytes: number;
  maxBytes: number;
}

/** The stream is not in this protocol, or has lost its place. Nothing after it can be trusted. */
export class FramingError extends Error {}

const LENGTH_BYTES = 4;
const EMPTY = Buffer.alloc(0);

/** Cuts a byte stream into frames, however the network has split it. */
export class Framer {
  private rest: Buffer = EMPTY;

  constructor(private readonly framing: Framing) {}

  /** Frames that come before a bad length are passed on before the error is thrown. */
  push(chunk: Buffer, onFrame: (frame: Buffer) => void): void {
    const bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    let at = 0;
    while (bytes.length - at >= LENGTH_BYTES) {
      const length = bytes.readUInt32BE(at);
      if (length < this.framing.headerBytes || length > this.framing.maxBytes) {
        throw new FramingError(`a packet claimed a length of ${length} bytes; check the port, the protocol and TLS`);
      }
      if (bytes.length - at < length) break;
      onFrame(bytes.subarray(at, at + length));
      at += length;
    }
    this.rest = at === bytes.length ? EMPTY : bytes.subarray(at);
  }
}
