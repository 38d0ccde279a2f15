import type { ChannelSettings } from '../domain/channel';
import type { Priority } from '../domain/names';
import type { Submit, SubmitResult } from '../domain/wire';
import { Inbox } from './inbox';
import type { Line, LineEvents, LineStatus } from './line-types';
import { keepChecking, type Link } from './link';
import { LinkPool } from './link-pool';
import { OwnIds } from './own-ids';
import { Pacer } from './pacer';
import type { Protocol } from './protocol';
import { LOOKAHEAD_MS, type OnResult, type Written } from './window';

interface Held {
  frame: Buffer;
  urgency: number;
  writeBy: number;
  onResult: OnResult;
}

const URGENCY: Record<Priority, number> = { low: 0, medium: 1, high: 2 };

/** A line in any protocol: it holds parts briefly, and writes them as the pace and the windows allow. */
export class PacedLine implements Line {
  private readonly pacer: Pacer;
  private readonly inbox: Inbox;
  private readonly ownIds = new OwnIds();
  private readonly pool: LinkPool;
  private readonly ticker: NodeJS.Timeout;
  private held: Held[] = [];
  private pumpDue = false;
  private alarm: { at: number; timer: NodeJS.Timeout } | undefined;
  /** The room that the caller is known to have seen. */
  private seenRoom = 0;
  private heardAt: number | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    settings: ChannelSettings,
    private readonly protocol: Protocol,
    private readonly events: LineEvents,
  ) {
    this.pacer = new Pacer(settings.ratePerSecond);
    this.inbox = new Inbox(protocol, {
      onReceipt: (receipt) => {
        if (protocol.ownId && receipt.id) this.ownIds.reported(receipt.id);
        return events.onReceipt(receipt);
      },
      onInbound: (inbound, brokenAt) =>
        events.onInbound(inbound, Math.max(this.pool.receivingSince ?? Date.now(), brokenAt)),
    });
    this.pool = new LinkPool(
      {
        settings,
        protocol,
        inbox: this.inbox,
        onResponse: (written, result, now) => this.answered(written, result, now),
        onHeard: (link, answersProbe) => this.heard(link, answersProbe),
        onCalled: () => (this.heardAt = Date.now()),
      },
      () => {
        this.pumpSoon();
        events.onStatus();
      },
    );
    this.ticker = keepChecking((now) => this.check(now));
  }

  room(): number {
    const room = this.roomAt(performance.now());
    this.seenRoom = Math.min(this.seenRoom, room);
    return room;
  }

  submit(submit: Submit, writeBy: number, onResult: OnResult): void {
    const frame = this.protocol.submit(submit);
    const id = this.protocol.ownId?.(frame);
    const urgency = URGENCY[submit.priority];
    // Ahead of whatever is less urgent, which usually nothing is.
    const place = this.held.findLastIndex((part) => part.urgency >= urgency) + 1;
    this.held.splice(place, 0, { frame, urgency, writeBy, onResult: id ? this.ownIds.watch(id, onResult) : onResult });
    this.seenRoom = 0;
    this.pumpSoon();
  }

  setBacklog(waiting: number): void {
    this.pool.setBacklog(waiting);
  }

  probe(): void {
    this.pool.probe();
  }

  status(): LineStatus {
    return {
      links: this.pool.sending,
      receivingSince: this.pool.receivingSince,
      heardAt: this.heardAt,
      ratePerSecond: this.pacer.rate(performance.now()),
      lastError: this.pool.lastError,
    };
  }

  close(): Promise<void> {
    if (!this.closing) {
      this.closing = this.pool.close().finally(() => clearInterval(this.ticker));
      clearTimeout(this.alarm?.timer);
      this.handBack(Infinity);
    }
    return this.closing;
  }

  private answered(written: Written, result: SubmitResult, now: number): void {
    this.pacer.answered(now, written.writtenAt);
    if (result.kind === 'throttled') this.pacer.throttled(now, written.writtenAt);
    else this.pacer.taken(now);
    written.onResult(result);
  }

  private heard(link: Link, answersProbe: boolean): void {
    if (link.receives || this.pool.listener) this.heardAt = Date.now();
    this.pump();
    if (answersProbe) this.events.onStatus();
  }

  private check(now: number): void {
    this.pool.check(now);
    this.handBack(now);
    this.pump();
  }

  private roomAt(now: number): number {
    return Math.max(0, Math.min(this.windowRoom(now), this.pacer.due(now, LOOKAHEAD_MS)) - this.held.length);
  }

  private windowRoom(now: number): number {
    let room = 0;
    if (!this.inbox.crowded) for (const link of this.pool.links) room += link.room(now);
    return room;
  }

  private pumpSoon(): void {
    if (this.pumpDue) return;
    this.pumpDue = true;
    setImmediate(() => {
      this.pumpDue = false;
      this.pump();
    });
  }

  private pump(): void {
    for (let link = this.freestLink(); link && this.held.length > 0; link = this.freestLink()) {
      if (!this.writeTo(link)) break;
    }
    const now = performance.now();
    if (this.held.length > 0 && !this.pool.links.some((link) => link.moving(now))) this.handBack(Infinity);
    if (this.closing) return;

    this.setAlarm(now);
    const room = this.roomAt(now);
    const grew = room > this.seenRoom;
    this.seenRoom = room;
    if (grew) this.events.onRoom();
  }

  private freestLink(): Link | undefined {
    let freest: Link | undefined;
    for (const link of this.pool.links) if (link.free > (freest?.free ?? 0)) freest = link;
    return freest;
  }

  /** False if the pace allows nothing. None of the caller's code runs between reading the clock and the write. */
  private writeTo(link: Link): boolean {
    const now = performance.now();
    const count = Math.min(link.free, this.pacer.allowance(now));
    if (count <= 0) return false;
    const parts = this.held.splice(0, count);
    const stale: Held[] = [];
    for (const part of parts) {
      if (now > part.writeBy) stale.push(part);
      else link.write(part.frame, part.onResult, now);
    }
    link.flush();
    this.pacer.spend(now, parts.length - stale.length);
    for (const part of stale) part.onResult({ kind: 'unwritten' });
    // A caller that submits again from that callback is served in a later turn, so it cannot keep us in this loop.
    if (stale.length > 0) this.pumpSoon();
    return stale.length === 0;
  }

  /** Hands back the parts whose `writeBy` is not after `cutoff`. */
  private handBack(cutoff: number): void {
    const stale = this.held.filter((part) => part.writeBy <= cutoff);
    if (stale.length === 0) return;
    this.held = this.held.filter((part) => part.writeBy > cutoff);
    for (const part of stale) part.onResult({ kind: 'unwritten' });
  }

  /** Wakes the line when time alone will let it write, or give it room. A response does so in the other cases. */
  private setAlarm(now: number): void {
    let at = this.held.length > 0 && this.freestLink() ? this.pacer.nextWriteAt(now) : Infinity;
    if (this.pacer.due(now, LOOKAHEAD_MS) <= this.held.length && this.held.length < this.windowRoom(now)) {
      at = Math.min(at, this.pacer.dueTime(now, this.held.length) - LOOKAHEAD_MS);
    }
    if (at >= (this.alarm?.at ?? Infinity)) return;
    clearTimeout(this.alarm?.timer);
    const ring = (): void => {
      this.alarm = undefined;
      this.pump();
    };
    this.alarm = { at, timer: setTimeout(ring, Math.max(1, Math.ceil(at - now))) };
  }
}
