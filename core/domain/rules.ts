import { categorySchema, toCategory, type Category } from './category';
import { causeReader, type CauseOf } from './cause';
import { Keywords } from './inbound/keywords';
import type { Lane } from './lane';
import type { Carrier } from './names';
import type { Restore } from './restore';
import type { AllSettings } from './settings';
import { Templates, type StoredTemplate } from './template';
import type { Zone } from './zone';

export const MAX_PREFIX_DIGITS = 7;

/** What changes under the same version as the named settings, but only through routes of its own. */
export interface SettingsAndMore extends AllSettings {
  templates?: StoredTemplate[];
  /** Paused campaigns, and canceled ones whose messages are not all marked yet. */
  stoppedCampaigns?: Map<string, 'paused' | 'canceled'>;
  restore?: Restore;
  /** Of every client that there is or has been. */
  clientNames?: Set<string>;
}

/** The operator's settings at one moment, ready to answer questions. */
export class Rules {
  readonly categories = new Map<string, Category>();
  readonly templates: Templates;
  readonly keywords: Keywords;
  readonly #removed: Category;
  readonly #prefixLengths: number[];
  readonly #causeReaders = new Map<string, CauseOf>();

  constructor(
    readonly version: number,
    readonly settings: SettingsAndMore,
    readonly zone: Zone,
  ) {
    this.templates = new Templates(settings.templates);
    this.keywords = new Keywords(settings.keywords);
    const periods = [...settings['forbidden-periods'].values()];
    for (const [name, category] of settings.categories) {
      this.categories.set(name, toCategory(name, category, zone, periods));
    }
    this.#removed = toCategory('', categorySchema.parse({ priority: 'low', hours: ['09:00-21:00'] }), zone, periods);
    this.#prefixLengths = [...new Set([...settings.prefixes.keys()].map(({ length }) => length))].sort((a, b) => b - a);
  }

  /** A message can outlive its category; it then goes on as a low-priority daytime notice. */
  categoryOf({ category }: { category: string }): Category {
    return this.categories.get(category) ?? this.#removed;
  }

  /** By prefix alone. `number` is E.164. */
  carrierOf(number: string): Carrier | null {
    if (!number.startsWith('+86')) return null;
    for (const length of this.#prefixLengths) {
      const prefix = this.settings.prefixes.get(number.slice(3, 3 + length));
      if (prefix) return prefix.carrier;
    }
    return null;
  }

  causeReader(channel: string, protocol: string): CauseOf {
    let reader = this.#causeReaders.get(channel);
    if (!reader) {
      reader = causeReader([...this.settings['receipt-codes'].values()], channel, protocol);
      this.#causeReaders.set(channel, reader);
    }
    return reader;
  }

  isHeld(lane: Pick<Lane, 'client' | 'category' | 'campaign' | 'restored'>): boolean {
    if (lane.restored) return true;
    if (lane.campaign && this.settings.stoppedCampaigns?.has(lane.campaign)) return true;
    for (const { client, category, campaign } of this.settings.holds.values()) {
      const others =
        (client && client !== lane.client) ||
        (category && category !== lane.category) ||
        (campaign && campaign !== lane.campaign);
      if (!others) return true;
    }
    return false;
  }

  /** Whether the lane's attempts may go now. A text that is half sent is finished after closing time, but not in a hold. */
  isOpen(lane: Lane, now: number): boolean {
    const category = this.categoryOf(lane);
    const calendar = lane.resend ? category.resend.calendar : category.calendar;
    return !this.isHeld(lane) && (lane.pinnedTo !== null || calendar.isOpen(now));
  }
}
