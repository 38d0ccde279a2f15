// Lets `postrider handset` text through the demo's simulated carriers, which live in the launcher.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { Handsets, numberKey } from '../../core/carriers/simulator/handsets';
import type { LoggedSubmit, Simulator, SimulatorEvent } from '../../core/carriers/simulator/simulator';
import type { Running } from '../../core/runtime/settings';
import { writePrivate } from '../files';
import { LOOPBACK } from '../processes/ports';

export const handsetFile = (dataDir: string): string => path.join(dataDir, 'demo-handset');

export interface HandsetText {
  from: string;
  text: string;
  /** The number's carrier, if it is known. */
  carrier?: string;
  waitMs: number;
}

export class DemoHandsets {
  readonly #submits = new EventEmitter().setMaxListeners(0);

  /** For every simulator's `onEvent`. */
  hear = (event: SimulatorEvent): void => {
    if (event.type === 'submit') this.#submits.emit(numberKey(event.submit.to), event.submit);
  };

  /** Its address and key go in a private file, so only whoever may read the data directory can use it. */
  async listen(dataDir: string, simulatorOf: (carrier?: string) => Simulator): Promise<Running> {
    const key = randomUUID();
    const server = http.createServer((request, response) => {
      if (request.headers.authorization !== `Bearer ${key}`) return void response.writeHead(401).end();
      (json(request) as Promise<HandsetText>)
        .then((sent) => this.#text(simulatorOf(sent.carrier), sent))
        .then(
          (reply) => response.end(JSON.stringify({ reply })),
          (error: Error) => response.writeHead(400).end(JSON.stringify({ detail: error.message })),
        );
    });
    await once(server.listen(0, LOOPBACK), 'listening');
    const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
    writePrivate(handsetFile(dataDir), JSON.stringify({ url, key }));
    return { stop: () => Promise.resolve(server.close().closeAllConnections()) };
  }

  /** The next whole text that the handset gets, or null if none comes in time. */
  #text(simulator: Simulator, { from, text, waitMs }: HandsetText): Promise<string | null> {
    simulator.sendInbound({ from, to: '95598', text });
    return new Promise((resolve) => {
      const handset = new Handsets();
      const finish = (reply: string | null): void => {
        clearTimeout(timer);
        this.#submits.off(numberKey(from), receive);
        resolve(reply);
      };
      const receive = (part: LoggedSubmit): void => {
        handset.receive(part);
        const [reply] = handset.read(from);
        if (reply !== undefined) finish(reply);
      };
      const timer = setTimeout(finish, waitMs, null).unref();
      this.#submits.on(numberKey(from), receive);
    });
  }
}
