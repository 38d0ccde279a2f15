import { HOUR_MS } from './duration';
import { causeOf, deliveredAt, isWaiting, type Message } from './message';
import { timeOfId } from './message-id';
import type { Zone } from './zone';

/** What one message, or many alike, add to the statistics. A change takes the old tally away and adds the new one. */
export interface Tally {
  /** The local hour in which it first fell due. */
  hour: number;
  /** The hour, in UTC, of its id. It tells a search where to look. */
  createdHour: number;
  category: string;
  client: string;
  campaign: string;
  carrier: string;
  /** Of its last attempt. */
  channel: string;
  status: string;
  /** Why it failed: its last receipt's cause, or else its reason. */
  cause: string;
  messages: number;
  parts: number;
  resends: number;
  deliveryMs: number;
  /** Messages whose workflow has not started. */
  unstarted: number;
}

export function tallyOf(message: Message, zone: Zone): Tally {
  const { category, client, carrier, status, reason, progress } = message;
  const last = progress.attempts.at(-1);
  let parts = 0;
  for (const attempt of progress.attempts) for (const part of attempt.parts) if (!isWaiting(part)) parts++;
  const cause = reason === 'undeliverable' ? ((last && causeOf(last)) ?? 'unclassified') : reason;
  return {
    hour: zone.startOfHour(progress.firstDueAt),
    createdHour: Math.floor(timeOfId(message.id) / HOUR_MS) * HOUR_MS,
    category,
    client,
    campaign: message.campaign ?? '',
    carrier: carrier ?? '',
    channel: last?.channel ?? '',
    status,
    cause: status === 'failed' ? (cause ?? '') : '',
    messages: 1,
    parts,
    resends: Math.max(0, progress.attempts.length - 1),
    deliveryMs: status === 'delivered' ? Math.max(0, (deliveredAt(message) ?? 0) - progress.firstDueAt) : 0,
    unstarted: progress.workflowStarted ? 0 : 1,
  };
}

const AMOUNTS = ['messages', 'parts', 'resends', 'deliveryMs', 'unstarted'] as const;

const areAlike = (a: Tally, b: Tally): boolean =>
  a.status === b.status &&
  a.carrier === b.carrier &&
  a.channel === b.channel &&
  a.category === b.category &&
  a.client === b.client &&
  a.campaign === b.campaign &&
  a.cause === b.cause &&
  a.createdHour === b.createdHour;

/** Sums tallies that are alike. A commit has few kinds, and comparing them costs less than building a key for each. */
export class Tallies {
  readonly #byHour = new Map<number, Tally[]>();

  add(tally: Tally, sign: 1 | -1 = 1): void {
    let sums = this.#byHour.get(tally.hour);
    if (!sums) this.#byHour.set(tally.hour, (sums = []));
    let sum = sums.find((other) => areAlike(other, tally));
    if (!sum) sums.push((sum = { ...tally, messages: 0, parts: 0, resends: 0, deliveryMs: 0, unstarted: 0 }));
    sum.messages += sign * tally.messages;
    sum.parts += sign * tally.parts;
    sum.resends += sign * tally.resends;
    sum.deliveryMs += sign * tally.deliveryMs;
    sum.unstarted += sign * tally.unstarted;
  }

  /** Those that do not cancel out. */
  list(): Tally[] {
    return [...this.#byHour.values()].flat().filter((sum) => AMOUNTS.some((amount) => sum[amount] !== 0));
  }
}
