import { causeOf, openAttempt, spentAttempts, type Message } from './message';
import { PRIORITIES, type Carrier, type Priority } from './names';

/**
 * All that routing, hours and holds need to know of a waiting attempt. The pool is indexed by lane, so a million
 * attempts that may not go are passed over in one step.
 */
export interface Lane {
  category: string;
  client: string;
  campaign: string | null;
  carrier: Carrier | null;
  resend: boolean;
  goesLast: boolean;
  /** The channel that has some of its parts, and so must take the rest. */
  pinnedTo: string | null;
  /** The channel on which the last attempt met a carrier's fault. */
  avoid: string | null;
  /** The channel that a reply returns by while it is up, whichever carriers it serves. */
  via?: string;
  /** Held after a restore. */
  restored?: true;
}

export function laneOf(message: Message): Lane {
  const { category, client, campaign, carrier } = message;
  const open = openAttempt(message);
  const last = spentAttempts(message).at(-1);
  const cause = last && causeOf(last);
  return {
    category,
    client,
    campaign,
    carrier,
    resend: Boolean(last && !open),
    goesLast: Boolean(message.progress.goesLast) || cause === 'handset_off' || cause === 'suspended',
    pinnedTo: open?.channel ?? null,
    avoid: cause === 'carrier' ? (last?.channel ?? null) : null,
    via: message.progress.via,
    restored: message.progress.restored,
  };
}

/** No name holds a slash. */
export function laneKey(lane: Lane): string {
  const flags = `${lane.resend ? 'r' : ''}${lane.goesLast ? 'l' : ''}${lane.restored ? 'h' : ''}`;
  return [lane.category, lane.client, lane.campaign, lane.carrier, flags, lane.pinnedTo, lane.avoid, lane.via].join(
    '/',
  );
}

export function parseLane(key: string): Lane {
  const [category = '', client = '', campaign, carrier, flags = '', pinnedTo, avoid, via] = key.split('/');
  return {
    category,
    client,
    campaign: campaign || null,
    carrier: (carrier || null) as Carrier | null,
    resend: flags.includes('r'),
    goesLast: flags.includes('l'),
    pinnedTo: pinnedTo || null,
    avoid: avoid || null,
    via: via || undefined,
    restored: flags.includes('h') || undefined,
  };
}

/** The order in a channel's queue, lowest first: by priority; then half-sent texts first and failing numbers last. */
export const rankOf = (lane: Lane, priority: Priority): number =>
  PRIORITIES.indexOf(priority) * 3 + (lane.pinnedTo ? 0 : lane.goesLast ? 2 : 1);

export const priorityOfRank = (rank: number): Priority => PRIORITIES[Math.floor(rank / 3)] ?? 'low';
