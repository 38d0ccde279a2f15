import { SECOND_MS } from '../domain/duration';
import type { Address } from './dial';
import { Link, type LinkContext, type LinkEnd, type LinkEvents } from './link';
import type { LoginFault, Role } from './protocol';

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 5 * SECOND_MS;
/** Carriers lock an account that keeps offering a wrong password. */
const CREDENTIALS_RETRY_MS = 60 * SECOND_MS;
/** The refusals that may pass by themselves, and that no carrier holds against an account. */
const PASSING: (LoginFault | undefined)[] = [undefined, 'links', 'other'];
/** A link that is lost sooner than this, having carried nothing, counts as one more failure. */
const STEADY_MS = SECOND_MS;

/** The wait after `failures` earlier ones in a row. Jitter keeps links that were lost together from returning together. */
export function retryDelayMs(failures: number, credentials: boolean): number {
  const longestMs = credentials ? CREDENTIALS_RETRY_MS : Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
  return longestMs * (1 - Math.random() / 4);
}

/** Keeps one link bound: at the primary address if it can, else at the backup, else after a wait. */
export class Keeper {
  link: Link | undefined;

  private failures = 0;
  private boundAt = 0;
  /** The last link ended as a matter of routine, and the next is on its way. */
  private renewing = false;
  private idleCloseMs: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stopping: Promise<void> | undefined;
  private onStopped: (() => void) | undefined;

  /** `onChange` tells of a link bound or lost, with the fault if it was one. */
  constructor(
    private readonly role: Role,
    private readonly context: LinkContext,
    private readonly onChange: (fault?: string) => void,
  ) {
    this.start();
  }

  /** Whether it has a link that can submit, or will have in a moment. */
  get sends(): boolean {
    const { link } = this;
    return !this.stopping && this.role !== 'receive' && !!link && (link.sends || link.renewing || this.renewing);
  }

  stop(): Promise<void> {
    clearTimeout(this.timer);
    return (this.stopping ??= new Promise((resolve) => {
      this.onStopped = resolve;
      if (this.link) this.link.close('no longer needed');
      else resolve();
    }));
  }

  private start(): void {
    const { host, port, backup } = this.context.settings;
    this.connect({ host, port }, backup);
  }

  private connect(address: Address, fallback?: Address): void {
    const events: LinkEvents = {
      onBound: () => {
        this.boundAt = performance.now();
        this.renewing = false;
        this.onChange();
      },
      onClosed: (end) => this.lost(end, address, fallback),
    };
    this.link = new Link(this.role, address, this.context, events, this.idleCloseMs);
  }

  private lost(end: LinkEnd, address: Address, fallback: Address | undefined): void {
    const wasBound = end.stage === 'bound';
    const credentials = !PASSING.includes(end.fault);
    if (this.link?.worked || end.routine || (wasBound && performance.now() - this.boundAt >= STEADY_MS))
      this.failures = 0;
    this.link = undefined;
    if (this.onStopped) {
      this.onChange();
      return this.onStopped();
    }
    this.renewing = end.routine;
    this.idleCloseMs = end.idleCloseMs;
    if (end.routine) {
      this.connect(address, fallback);
      return this.onChange();
    }
    if (fallback && !wasBound && !credentials) this.connect(fallback);
    else this.timer = setTimeout(() => this.start(), retryDelayMs(this.failures++, credentials));
    this.onChange(`${address.host}:${address.port}: ${end.reason}`);
  }
}
