import { DateTime, FixedOffsetZone, IANAZone } from 'luxon';
import { HOUR_MS, MINUTE_MS } from './duration';

/** Every zone in use changes its offset on a quarter of an hour. */
export const OFFSET_STEP_MS = 15 * MINUTE_MS;

/** The platform's time zone. Offsets are remembered, since asking Intl costs more than accepting a message. */
export class Zone {
  readonly #zone: IANAZone;
  readonly #offsets = new Map<number, number>();

  constructor(readonly name: string) {
    this.#zone = IANAZone.create(name);
  }

  offsetMs(at: number): number {
    const step = Math.floor(at / OFFSET_STEP_MS);
    let offset = this.#offsets.get(step);
    if (offset === undefined) {
      if (this.#offsets.size > 10_000) this.#offsets.clear();
      this.#offsets.set(step, (offset = this.#zone.offset(at) * MINUTE_MS));
    }
    return offset;
  }

  startOfHour(at: number): number {
    return at - ((at + this.offsetMs(at)) % HOUR_MS);
  }

  /** The start of the local day or month that holds `at`, or of one `later` than that. */
  startOf(unit: 'day' | 'month', at: number, later = 0): number {
    return DateTime.fromMillis(at, { zone: this.#zone })
      .plus({ [unit]: later })
      .startOf(unit)
      .toMillis();
  }

  /** ISO 8601, with the zone's offset. Exports and events write millions, so it uses the remembered one. */
  format(at: number): string {
    const offsetMs = this.offsetMs(at);
    const offset = FixedOffsetZone.instance(offsetMs / MINUTE_MS).formatOffset(at, 'short');
    return new Date(at + offsetMs).toISOString().replace('Z', offset);
  }

  formatIfSet(at: number | null | undefined): string | undefined {
    return at == null ? undefined : this.format(at);
  }
}
