// All that a line needs to know of a protocol. Windows, timers and pacing are the line's own.
import type { Inbound, Receipt, Submit, SubmitResult } from '../domain/wire';
import type { Framing } from './framing';

/** What a link is bound for. */
export type Role = 'both' | 'send' | 'receive';

/** What one frame from the carrier means. */
export type Packet =
  | { kind: 'bound' }
  /** `credentials` says that trying again soon cannot help, and may lock the account. */
  | { kind: 'bindRefused'; reason: string; credentials: boolean }
  /** `rebind` says that the carrier no longer takes this link as bound. */
  | { kind: 'result'; sequence: number; result: SubmitResult; rebind?: boolean }
  | { kind: 'receipt'; receipt: Receipt }
  | { kind: 'inbound'; inbound: Inbound }
  /** A request that needs nothing but its reply, such as a keep-alive. */
  | { kind: 'request'; reply: Buffer }
  /** The end of the session: the carrier's request if there is a reply, else its answer to ours. */
  | { kind: 'unbind'; reply?: Buffer }
  /** A sign of life and no more. */
  | { kind: 'other' };

/** One channel's codec. Requests are built without a sequence number, and get it from `stamp`. */
export interface Protocol {
  framing: Framing;
  /** The role of the links that submit. Beside `send` links the line keeps one that receives. */
  sendingRole: 'both' | 'send';
  bind(role: Role): Buffer;
  unbind(): Buffer;
  /** Without it, a link that has to be tested is closed and opened again. */
  keepAlive?(): Buffer;
  submit(submit: Submit): Buffer;
  /** Numbers a request, and returns the number that its response will quote: the link's, or the protocol's own. */
  stamp(request: Buffer, sequence: number): number;
  /** Never throws: a frame may hold anything. */
  read(frame: Buffer): Packet;
  /** The reply to the frame of a receipt or an inbound message. One that is not `stored` should come again. */
  acknowledge(frame: Buffer, stored: boolean): Buffer;
}

const LAST_SEQUENCE = 0x7fffffff;

export const nextSequence = (sequence: number): number => (sequence % LAST_SEQUENCE) + 1;
