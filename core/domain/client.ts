// A business system: what it may send, from where, and how much.
import { z } from 'zod';
import { blockSchema } from './addresses';
import { SECOND_MS } from './duration';
import { foldName, nameSchema, textSchema } from './names';
import { Refusal } from './refusal';
import type { Rules } from './rules';
import type { Zone } from './zone';

export const clientSchema = z.strictObject({
  categories: z.array(nameSchema).max(1000).describe('Those that it may send in'),
  addresses: z
    .array(blockSchema)
    .min(1)
    .max(1000)
    .optional()
    .describe('The IP addresses or blocks that it may call from; any when left out'),
  ratePerSecond: z.number().min(0.001).max(1e6).optional().describe('New messages, on average'),
  dailyQuota: z.int().min(0).max(1e9).optional().describe("New messages a day, in the platform's time zone"),
  subscriptions: z
    .boolean()
    .optional()
    .describe(
      'It may subscribe numbers to its categories and bind them to any account, whose data they can then ask for',
    ),
  description: textSchema(500).optional(),
});
export type Client = z.output<typeof clientSchema>;

/** The platform itself acts under these names. */
const RESERVED = ['admin', 'system', 'temporal'];

export const isReserved = (name: string): boolean => RESERVED.includes(foldName(name));
export const RESERVED_ERROR = `must not be one of: ${RESERVED.join(', ')}`;

/** Whoever never was a client, such as an administrator, may use any category. A removed client may use none. */
export function refuseCategory({ settings }: Rules, sender: string, category: string): Refusal | undefined {
  if (settings.clients.get(sender)?.categories.includes(category) ?? !settings.clientNames?.has(sender))
    return undefined;
  return Refusal.of('category', 'is not one that this client may use; GET /v1/me lists them', 'category_not_allowed');
}

export function requireCategory(rules: Rules, sender: string, category: string): void {
  const refusal = refuseCategory(rules, sender, category);
  if (refusal) throw refusal;
}

export const hasLimits = (client: Client | undefined): client is Client =>
  client?.ratePerSecond !== undefined || client?.dailyQuota !== undefined;

/** A refusal that time will lift. */
export class OverLimit extends Refusal {
  constructor(
    code: 'rate_limited' | 'quota_exceeded' | 'too_many_attempts',
    detail: string,
    readonly waitMs: number,
  ) {
    super(code, detail);
  }
}

export interface Usage {
  /** The start of the day that `spent` counts. */
  day: number;
  spent: number;
  /** When the rate will have covered every message so far. */
  paidAt: number;
}

/** How far a client may run ahead of its rate. */
const BURST_MS = SECOND_MS;

/** What a client may still send, at one moment. */
export class Allowance {
  readonly usage: Usage;
  #admitted: unknown;
  /** Made once, since a batch can be refused ten thousand times. */
  #quotaRefusal: OverLimit | undefined;
  #rateRefusal: OverLimit | undefined;

  constructor(
    private readonly client: Client,
    { day, spent, paidAt }: Usage,
    private readonly zone: Zone,
    private readonly now: number,
  ) {
    // A commit that began before midnight can come after one that began after it.
    const today = Math.max(day, zone.startOf('day', now));
    this.usage = { day: today, spent: day === today ? spent : 0, paidAt: Math.max(paidAt, now) };
  }

  /** Spends some of the quota: all that is asked for, or none. */
  spendQuota(messages: number): OverLimit | undefined {
    const { dailyQuota = Infinity } = this.client;
    const left = Math.max(0, dailyQuota - this.usage.spent);
    if (messages <= left) return void (this.usage.spent += messages);
    return (this.#quotaRefusal ??= new OverLimit(
      'quota_exceeded',
      `This client has ${left} left of its daily quota of ${dailyQuota} messages`,
      this.zone.startOf('day', this.usage.day, 1) - this.now,
    ));
  }

  /** Spends one message of a request. The rate never cuts a batch in two: the requests after it wait the longer. */
  spendMessage(request: object): OverLimit | undefined {
    const { ratePerSecond } = this.client;
    const waitMs = this.usage.paidAt - this.now - BURST_MS;
    if (ratePerSecond !== undefined && request !== this.#admitted && waitMs >= 0) {
      return (this.#rateRefusal ??= new OverLimit(
        'rate_limited',
        `This client may send ${ratePerSecond} messages a second`,
        waitMs,
      ));
    }
    const refusal = this.spendQuota(1);
    if (refusal) return refusal;
    this.#admitted = request;
    if (ratePerSecond !== undefined) this.usage.paidAt += SECOND_MS / ratePerSecond;
    return undefined;
  }
}
