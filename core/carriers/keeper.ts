import { SECOND_MS } from '../domain/duration';
import type { Address } from './dial';
import { Link, type LinkContext, type LinkEnd } from './link';
import type { Role } from './protocol';

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 5 * SECOND_MS;
/** Carriers lock an account that keeps offering a wrong password. */
const CREDENTIALS_RETRY_MS = 60 * SECOND_MS;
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
    this.link = new Link(this.role, address, this.context, {
      onBound: () => {
        this.boundAt = performance.now();
        this.onChange();
      },
      onClosed: (end) => this.lost(end, address, fallback),
    });
  }

  private lost(end: LinkEnd, address: Address, fallback: Address | undefined): void {
    if (this.link?.worked || (end.wasBound && performance.now() - this.boundAt >= STEADY_MS)) this.failures = 0;
    this.link = undefined;
    if (this.onStopped) {
      this.onChange();
      return this.onStopped();
    }
    if (fallback && !end.wasBound && !end.credentials) this.connect(fallback);
    else this.timer = setTimeout(() => this.start(), retryDelayMs(this.failures++, end.credentials));
    this.onChange(`${address.host}:${address.port}: ${end.reason}`);
  }
}
