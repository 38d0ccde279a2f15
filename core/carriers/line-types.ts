import type { Inbound, Receipt, Submit, SubmitResult } from '../domain/wire';

export interface LineEvents {
  /** The carrier gets its acknowledgement when the promise resolves, and a request to try again if it rejects. */
  onReceipt(receipt: Receipt): Promise<void>;
  /** What the carrier delivered before `unbrokenSince` (epoch ms) may come again. */
  onInbound(inbound: Inbound, unbrokenSince: number): Promise<void>;
  /** `room()` may have grown. */
  onRoom(): void;
  /** A link was bound or lost, or a probe was answered. */
  onStatus(): void;
}

export interface LineStatus {
  /** Bound links that can submit. */
  links: number;
  /** Since when (epoch ms) some link has been able to receive, without a gap. */
  receivingSince: number | undefined;
  /** When (epoch ms) the carrier last sent anything on a receiving link; on any link, if it calls back. */
  heardAt: number | undefined;
  /** The limit in force: the channel's own, or less after a throttle. */
  ratePerSecond: number;
  /** In plain words, and without the password. */
  lastError: { at: number; message: string } | undefined;
}

/** All the links of one channel, with their windows and their shared pace. */
export interface Line {
  /**
   * How many more parts the line wants: what it can write in about 50 ms, and never more than would leave it holding
   * two windows a link, written or not. 0 while no link is bound.
   */
  room(): number;
  /**
   * Writes the part at most once, and never after `writeBy` on the clock of `performance.now()`. `onResult` is called
   * once, or twice when a late response follows an `unknown` that had no code, or a report of our own id follows any.
   */
  submit(submit: Submit, writeBy: number, onResult: (result: SubmitResult) => void): void;
  /** Tells how many attempts wait for this channel, so that links open and close with the need. */
  setBacklog(waiting: number): void;
  /** Tests the receiving links now, so that `heardAt` moves if they are alive. */
  probe(): void;
  status(): LineStatus;
  /** Hands back what is unwritten, waits briefly for responses and acknowledgements, and unbinds. */
  close(): Promise<void>;
}
