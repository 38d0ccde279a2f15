import type { Connection } from './connection';
import type { LineEvents } from './line-types';
import type { Packet, Protocol } from './protocol';

/** Each submit brings a receipt, so from here on the line stops submitting. */
const CROWDED_AT = 10_000;
/** From here on the carrier is asked to try later. To stop reading instead would hold up responses too. */
export const MAX_UNACKNOWLEDGED = 50_000;

/** Passes a line's receipts and inbound messages on, and acknowledges each once it is stored. */
export class Inbox {
  /** When (epoch ms) the carrier was last left without an acknowledgement, for all we know. */
  private brokenAt = 0;
  private unacknowledged = 0;

  constructor(
    private readonly protocol: Protocol,
    private readonly events: Pick<LineEvents, 'onReceipt' | 'onInbound'>,
  ) {}

  get crowded(): boolean {
    return this.unacknowledged >= CROWDED_AT;
  }

  noteBreak(): void {
    this.brokenAt = Date.now();
  }

  /** `onAnswered` is called when the reply has been handed to the connection. */
  take(
    packet: Extract<Packet, { kind: 'receipt' | 'inbound' }>,
    frame: Buffer,
    connection: Connection,
    onAnswered: () => void,
  ): void {
    const answer = (stored: boolean): void => {
      this.unacknowledged--;
      if (!stored && packet.kind === 'inbound') this.noteBreak();
      connection.send(this.protocol.acknowledge(frame, stored));
      onAnswered();
    };
    if (++this.unacknowledged > MAX_UNACKNOWLEDGED) return answer(false);
    try {
      const storing =
        packet.kind === 'receipt'
          ? this.events.onReceipt(packet.receipt)
          : this.events.onInbound(packet.inbound, this.brokenAt);
      storing.then(
        () => answer(true),
        () => answer(false),
      );
    } catch {
      answer(false);
    }
  }
}
