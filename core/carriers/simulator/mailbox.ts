/** A receipt or an inbound message. The carrier keeps it until it is acknowledged. */
export interface Letter {
  kind: 'receipt' | 'inbound';
  frame: Buffer;
}

export interface Receiver {
  readonly hasRoom: boolean;
  deliver(letter: Letter): void;
}

/** What waits for one account, and the links that can take it. As at a carrier, any of them will do. */
export class Mailbox {
  private readonly receivers: Receiver[] = [];
  private turn = 0;
  // A queue as two stacks, since taking from the front of a long array is slow.
  private arrived: Letter[] = [];
  private leaving: Letter[] = [];

  /** `onStranded` is called when letters wait and no link is there to take them. */
  constructor(private readonly onStranded: () => void) {}

  post(letter: Letter): void {
    this.arrived.push(letter);
    this.deliver();
  }

  attach(receiver: Receiver): void {
    this.receivers.push(receiver);
    this.deliver();
  }

  /** What the receiver had not acknowledged goes out again first. */
  detach(receiver: Receiver, unacknowledged: Letter[]): void {
    const index = this.receivers.indexOf(receiver);
    if (index >= 0) this.receivers.splice(index, 1);
    this.leaving.push(...unacknowledged.toReversed());
    this.deliver();
  }

  deliver(): void {
    while (this.arrived.length + this.leaving.length > 0) {
      const receiver = this.nextReceiver();
      if (!receiver) return this.receivers.length === 0 ? this.onStranded() : undefined;
      if (this.leaving.length === 0) [this.leaving, this.arrived] = [this.arrived.reverse(), this.leaving];
      const letter = this.leaving.pop();
      if (letter) receiver.deliver(letter);
    }
  }

  private nextReceiver(): Receiver | undefined {
    for (let tries = this.receivers.length; tries > 0; tries--) {
      this.turn = (this.turn + 1) % this.receivers.length;
      const receiver = this.receivers[this.turn];
      if (receiver?.hasRoom) return receiver;
    }
    return undefined;
  }
}
