// All that the simulator needs to know of a protocol.
import type { Encoding } from '../../domain/wire';
import type { Framing } from '../framing';
import type { Role } from '../protocol';
import type { UserData } from '../user-data';

/** One part of a text, in either direction. Numbers are as the wire has them. */
export interface Part extends UserData {
  from: string;
  to: string;
  encoding: Encoding;
}

export interface SubmittedPart extends Part {
  /** The protocol's own figure. */
  priority: number;
  validityMs: number | undefined;
}

/** What one frame from a sender means. */
export type Request =
  /** `password` is there when it comes in the clear. */
  | {
      kind: 'bind';
      role: Role;
      account: string;
      password?: string;
      hasPassword(password: string): boolean;
      wrongVersion?: boolean;
    }
  /** The answer to our own login, when we call back. */
  | { kind: 'called'; accepted: boolean }
  | { kind: 'submit'; part: SubmittedPart; wantsReceipt: boolean }
  | { kind: 'acknowledgement'; sequence: number; stored: boolean }
  | { kind: 'unbind'; reply: Buffer }
  | { kind: 'other'; reply?: Buffer };

export type BindAnswer = 'accepted' | 'wrongAccount' | 'wrongPassword' | 'wrongVersion' | 'alreadyBound';
/** `error` is a vague one. A number is sent as the protocol's result code. */
export type SubmitAnswer = 'accepted' | 'throttled' | 'refused' | 'settings' | 'error' | 'notBound' | number;
export type Delivery = 'delivered' | 'failed' | 'vacant';

export interface Face {
  framing: Framing;
  /** What texts from handsets come in. */
  alphabet: Encoding;
  /** A submit's id, where ids are bytes. Without it they are the serial number as text. */
  idOf?(serial: number, submit: Buffer): string;
  /** Our login, where receipts and inbound messages go on a connection that we open. */
  callBack?(account: string, password: string): Buffer;
  /** Never throws: a frame may hold anything. */
  read(frame: Buffer): Request;
  answerBind(frame: Buffer, answer: BindAnswer): Buffer;
  answerSubmit(frame: Buffer, answer: SubmitAnswer, id: string): Buffer;
  receipt(part: SubmittedPart, id: string, delivery: Delivery): Buffer;
  inbound(part: Part): Buffer;
  /** Numbers a receipt or an inbound message, and returns the number that its acknowledgement will quote. */
  stamp(request: Buffer, sequence: number): number;
}
