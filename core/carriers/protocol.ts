// All that a line needs to know of a protocol. Windows, timers and pacing are the line's own.
import type { ListenSettings } from '../domain/channel';
import type { Inbound, Receipt, Submit, SubmitResult } from '../domain/wire';
import type { Framing } from './framing';

/** What a link is bound for. */
export type Role = 'both' | 'send' | 'receive';

/** What a carrier has against a login. `links` and `logins` say that there are too many. */
export type LoginFault = 'password' | 'account' | 'address' | 'version' | 'malformed' | 'links' | 'logins' | 'other';

/** What one frame from the carrier means. */
export type Packet =
  /** `sequence` is given where only that tells an answer to the bind from another protocol's. */
  | { kind: 'bound'; sequence?: number }
  | { kind: 'bindRefused'; sequence?: number; reason: string; fault: LoginFault }
  /** The carrier's own login, when it calls back. `repeated` says that the connection has had one. */
  | { kind: 'login'; valid: boolean; reply(repeated: boolean): Buffer }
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

export type LoginAnswer = Extract<Packet, { kind: 'bound' | 'bindRefused' }>;

/** One channel's codec. Requests are built without a sequence number, and get it from `stamp`. */
export interface Protocol {
  framing: Framing;
  /** The role of the links that submit. Beside `send` links the line keeps one that receives. */
  sendingRole: 'both' | 'send';
  /** The carrier connects to us with receipts and inbound messages, so the line listens and keeps no link for them. */
  callsBack?: { listen: ListenSettings | undefined };
  bind(role: Role): Buffer;
  unbind(): Buffer;
  /** Without it, a link that has to be tested is closed and opened again, and the carrier may close an idle one. */
  keepAlive?(): Buffer;
  submit(submit: Submit): Buffer;
  /** Numbers a request, and returns the number that its response will quote: the link's, or the protocol's own. */
  stamp(request: Buffer, sequence: number): number;
  /** The id of a submit's frame, where the sender makes it. */
  ownId?(submit: Buffer): string;
  /** Never throws: a frame may hold anything. */
  read(frame: Buffer): Packet;
  /** The reply to the frame of a receipt or an inbound message. One that is not `stored` should come again. */
  acknowledge(frame: Buffer, stored: boolean): Buffer;
}

const LAST_SEQUENCE = 0x7fffffff;

export const nextSequence = (sequence: number): number => (sequence % LAST_SEQUENCE) + 1;
