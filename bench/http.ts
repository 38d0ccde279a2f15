// The load source shares the processors with what it measures, so it writes requests straight to sockets.
import net from 'node:net';
import { LOOPBACK } from '../cli/processes/ports';
import type { Run } from './run';

const HEAD_END = '\r\n\r\n';

/** A keep-alive connection with one request on it at a time. Both servers give every reply a Content-Length. */
class Connection {
  readonly socket: net.Socket;
  #waiting: { resolve: () => void; reject: (error: Error) => void } | undefined;
  #head = '';
  #bodyLeft = 0;
  #refusal: Error | undefined;

  constructor(port: number) {
    this.socket = net.connect({ host: LOOPBACK, port, noDelay: true });
    this.socket.on('data', (chunk: Buffer) => this.#read(chunk));
    this.socket.on('error', (error) => this.#waiting?.reject(error));
    this.socket.on('close', () => this.#waiting?.reject(new Error('a connection closed before its reply')));
  }

  exchange(request: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.socket.write(request);
    });
  }

  #read(chunk: Buffer): void {
    if (this.#bodyLeft > 0) {
      this.#bodyLeft -= chunk.length;
    } else {
      const text = this.#head + chunk.toString('latin1');
      const end = text.indexOf(HEAD_END);
      this.#head = end < 0 ? text : '';
      if (end < 0) return;
      const body = text.slice(end + HEAD_END.length);
      this.#bodyLeft = Number(/^content-length:\s*(\d+)/im.exec(text)?.[1] ?? 0) - body.length;
      this.#refusal = text.startsWith('HTTP/1.1 2') ? undefined : new Error(`${text.split('\r', 1)[0]} ${body}`);
    }
    if (this.#bodyLeft > 0) return;
    if (this.#refusal) this.#waiting?.reject(this.#refusal);
    else this.#waiting?.resolve();
  }
}

/** Gives a function that sends a whole request on a free connection, and resolves on its 2xx reply. */
export function openHttp(run: Run, port: number): (request: string) => Promise<void> {
  const all: Connection[] = [];
  const free: Connection[] = [];
  run.defer(() => all.forEach(({ socket }) => socket.destroy()));

  return async (request) => {
    let connection = free.pop();
    while (connection && !connection.socket.writable) connection = free.pop();
    if (!connection) all.push((connection = new Connection(port)));
    await connection.exchange(request);
    free.push(connection);
  };
}
