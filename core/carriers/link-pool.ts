import { durationMs } from '../domain/duration';
import { log } from '../runtime/log';
import { Keeper } from './keeper';
import type { LineStatus } from './line-types';
import type { Link, LinkContext } from './link';
import { Listener } from './listener';
import type { Role } from './protocol';

/** The links of one line: one that is always kept, a receiver or a listener if the protocol needs it, and more under a backlog. */
export class LinkPool {
  /** Every open link, bound or not. */
  links: Link[] = [];
  receivingSince: number | undefined;
  readonly listener: Listener | undefined;

  /** Includes those that are closing. */
  private readonly keepers = new Set<Keeper>();
  private readonly senders: Keeper[] = [];
  private lastFault: LineStatus['lastError'];
  private receivers = 0;
  private wanted = 1;
  private allNeededAt = 0;
  private closing = false;
  private readonly idleMs: number;

  constructor(
    private readonly context: LinkContext,
    private readonly onChange: () => void,
  ) {
    const { sendingRole, callsBack } = context.protocol;
    this.idleMs = durationMs(context.settings.keepAlive);
    this.senders.push(this.keep(sendingRole));
    if (callsBack) this.listener = new Listener(callsBack.listen, context, () => this.changed(undefined));
    else if (sendingRole === 'send') this.keep('receive');
  }

  /** How many links can submit. */
  get sending(): number {
    return this.senders.filter(({ sends }) => sends).length;
  }

  get lastError(): LineStatus['lastError'] {
    return (this.sending > 0 && this.listener?.problem) || this.lastFault;
  }

  /** Tests that the carrier can be heard. One that calls back cannot be asked to, so its own port is tried. */
  probe(): void {
    for (const link of this.links) if (link.receives || this.listener?.reached) link.probe();
  }

  /** A link holds two windows, so whatever waits beyond that is work for another. */
  setBacklog(waiting: number): void {
    const { window, maxLinks } = this.context.settings;
    this.wanted = Math.max(1, Math.min(maxLinks, Math.ceil(waiting / (2 * window))));
  }

  check(now: number): void {
    for (const keeper of this.keepers) keeper.link?.check(now);
    if (!this.closing) this.resize(now);
  }

  async close(): Promise<void> {
    this.closing = true;
    await Promise.all([...[...this.keepers].map((keeper) => keeper.stop()), this.listener?.close()]);
  }

  private resize(now: number): void {
    if (this.wanted >= this.senders.length) this.allNeededAt = now;
    if (this.wanted > this.senders.length) {
      // One at a time: a carrier that is down, or allows no more links, is not asked by all of them.
      if (this.senders.every(({ link }) => link?.sends))
        this.senders.push(this.keep(this.context.protocol.sendingRole));
    } else if (now - this.allNeededAt >= this.idleMs) {
      this.senders.sort((a, b) => Number(b.link?.sends ?? false) - Number(a.link?.sends ?? false));
      for (const spare of this.senders.splice(this.wanted)) void spare.stop().then(() => this.keepers.delete(spare));
    }
  }

  private keep(role: Role): Keeper {
    const keeper = new Keeper(role, this.context, (fault) => this.changed(fault));
    this.keepers.add(keeper);
    return keeper;
  }

  private changed(fault: string | undefined): void {
    this.links = [...this.keepers].flatMap(({ link }) => link ?? []);
    const receivers = this.links.filter((link) => link.receives).length;
    // What that link had not acknowledged comes again, though another may have been receiving all along.
    if (fault && receivers < this.receivers) this.context.inbox.noteBreak();
    this.receivers = receivers;
    // A carrier that calls back does so only when it has something, so its being connected is not what counts.
    const receiving = this.listener ? this.listener.reached && this.sending > 0 : receivers > 0;
    this.receivingSince = receiving ? (this.receivingSince ?? Date.now()) : undefined;
    if (fault) {
      if (fault !== this.lastFault?.message) log.warn({ fault }, 'A carrier link failed');
      this.lastFault = { at: Date.now(), message: fault };
    }
    this.onChange();
  }
}
