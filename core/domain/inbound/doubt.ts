// After a break a carrier delivers again what it has not seen acknowledged, in any order, and a short text carries no
// time of its own. So a text that opts in may then be older than the opt-out that it would lift.
import { DAY_MS, MINUTE_MS } from '../duration';
import type { HeardInbound } from './joining';
import type { Command } from './keywords';

/** The keyword of such a text. It is kept and answered, and not obeyed. */
export const DOUBTED = '_doubted';

/** CMPP suggests three tries, a minute apart. */
const REDELIVERY_MS = 3 * MINUTE_MS;
/** For how long a carrier is taken to keep a text while it cannot reach us. */
const KEPT_MS = 3 * DAY_MS;

export type Hearing = Pick<HeardInbound, 'at' | 'unbrokenSince'>;

/** A line in the record of consents. An empty category stands for all. */
export interface ConsentChange {
  at: number;
  category: string;
  action: 'subscribe' | 'unsubscribe' | 'stop' | 'start';
  via: string;
}

/** The category that a command opts in to, which is empty for all. Undefined if it is no opt-in. */
export function optInOf({ name, rule }: Command): string | undefined {
  if (!rule) return name === '_start' ? '' : undefined;
  return rule.action === 'subscribe' ? rule.category : undefined;
}

export const followsBreak = ({ at, unbrokenSince }: Hearing): boolean => at - unbrokenSince < REDELIVERY_MS;

/** Those of the changes, oldest first, that an opt-in to the category would undo. */
function standingWithdrawals(changes: ConsentChange[], wanted: string): ConsentChange[] {
  let standing: ConsentChange[] = [];
  for (const change of changes) {
    const { action, category } = change;
    if (wanted && category && category !== wanted) continue;
    if (action === 'stop' || (action === 'unsubscribe' && wanted)) standing.push(change);
    else if (action === 'subscribe') standing = standing.filter((one) => one.action === 'stop');
    else if (action === 'start')
      standing = standing.filter((one) => one.action !== 'stop' || (category && !wanted && one.category !== category));
  }
  return standing;
}

/** Of an opt-in that follows a break. `changes` are its number's, oldest first. */
export function mayBeStale(category: string, { at, unbrokenSince }: Hearing, changes: ConsentChange[]): boolean {
  const recent = changes.filter((change) => at - change.at < KEPT_MS);
  const standing = standingWithdrawals(recent, category);
  // The opt-out has overtaken a text that the break held up, or this is a copy of one that came before the break.
  const suspects = [...standing, ...recent.filter(({ action, via }) => action === 'start' && via === 'keyword')];
  return standing.length > 0 && suspects.some((change) => change.at <= unbrokenSince);
}
