// A whole text from a handset, and what became of it.
import type { WholeText } from './joining';

export const INBOUND_OUTCOMES = [
  'answered',
  'not_found',
  'not_bound',
  'which_account',
  'help',
  'fallback',
  // These three have no reply.
  'limited',
  'no_reply',
  'unanswerable',
] as const;
export type InboundOutcome = (typeof INBOUND_OUTCOMES)[number];

/** All that Temporal is told of it. Instants are epoch milliseconds. */
export interface InboundState {
  id: string;
  /** Null until it is answered. */
  outcome: InboundOutcome | null;
  /** The id of the message that answers it. */
  reply: string | null;
  deadline: number;
  /** Some process is answering it, and keeps moving this on for as long as it lives. */
  heldUntil: number;
}

export interface InboundMessage extends InboundState, WholeText {
  /** The rule that its text matched. */
  keyword: string | null;
  /** Why it got the fallback, or no reply. */
  error: string | null;
  answeredAt: number | null;
}

export interface Answer {
  outcome: InboundOutcome;
  text?: string;
  error?: string;
}

export const HOLD_MS = 3000;
