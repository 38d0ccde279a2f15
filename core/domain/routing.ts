// Which channel a due attempt goes to.
import type { Category } from './category';
import type { ChannelSettings } from './channel';
import type { Lane } from './lane';
import type { Carrier, Priority } from './names';

/** A channel as routing sees it. */
export interface Route {
  name: string;
  carriers?: Carrier[];
  standby: boolean;
  /** `probing` is paused by a fault and wants one attempt to try; `draining` finishes what it has. */
  state: 'up' | 'probing' | 'draining' | 'down';
  blockedAt: number;
  blocked: boolean;
  waiting: Record<Priority, number>;
  /** When it last got an attempt, on a counter: the channel that has waited longest gets the next low one. */
  turn: number;
}

export const blockedAtOf = ({ blockedAt, ratePerSecond }: ChannelSettings): number =>
  blockedAt ?? Math.min(2000, Math.max(20, Math.round(ratePerSecond * 10)));

export const serves = ({ carriers }: Pick<Route, 'carriers'>, carrier: Carrier | null): boolean =>
  !carriers || (carrier !== null && carriers.includes(carrier));

/** The waiting attempts of at least this priority. */
export const waitingFrom = ({ waiting }: Pick<Route, 'waiting'>, priority: Priority): number =>
  waiting.high + (priority === 'high' ? 0 : waiting.medium) + (priority === 'low' ? waiting.low : 0);

/** A blocked channel stays so until half of its limit has drained, so that it does not flap. */
export function isBlocked(route: Route): boolean {
  const waiting = waitingFrom(route, 'low');
  return waiting >= route.blockedAt || (route.blocked && waiting > route.blockedAt / 2);
}

/** How many more attempts of a priority a channel takes. Blocking does not stop high priority; only a flood of it does. */
export function roomOf(route: Route, priority: Priority): number {
  if (route.state !== 'up') return 0;
  if (priority === 'high') return Math.max(0, route.blockedAt * 2 - route.waiting.high);
  return route.blocked ? 0 : route.blockedAt - waitingFrom(route, 'low');
}

/** Among equals an unblocked one wins, since a channel may be blocked because its carrier has stalled. */
function least(routes: Route[], measure: (route: Route) => number): Route | undefined {
  const order = (a: Route, b: Route): number =>
    measure(a) - measure(b) || Number(a.blocked) - Number(b.blocked) || a.turn - b.turn;
  let best: Route | undefined;
  for (const route of routes) if (!best || order(route, best) < 0) best = route;
  return best;
}

/** Those that pass the test, or all if none does. */
function preferring(routes: Route[], test: (route: Route) => boolean): Route[] {
  const passing = routes.filter(test);
  return passing.length > 0 ? passing : routes;
}

/** The channel for the next attempt of a lane, or undefined if it has to wait. */
export function chooseRoute(
  routes: Route[],
  lane: Lane,
  { priority, channels: planned }: Pick<Category, 'priority' | 'channels'>,
): Route | undefined {
  if (lane.pinnedTo) return routes.find(({ name, state }) => name === lane.pinnedTo && state !== 'down');
  const back = lane.via && routes.find(({ name, state }) => name === lane.via && state === 'up');
  if (back) return roomOf(back, priority) > 0 ? back : undefined;

  const serving = routes.filter((route) => serves(route, lane.carrier));
  const up = serving.filter(({ state }) => state === 'up');
  const free = up.filter(({ blocked }) => !blocked);
  const isPlanned = ({ name }: Route): boolean => planned.includes(name);
  const isAvoided = ({ name }: Route): boolean => name === lane.avoid;

  // A probe may well be refused, so an urgent notice is used for one only when it has no other way.
  const mayProbe = (route: Route): boolean =>
    up.length === 0 || (priority !== 'high' && !isAvoided(route) && (isPlanned(route) || !free.some(isPlanned)));
  const probing = serving.find((route) => route.state === 'probing' && !waitingFrom(route, 'low') && mayProbe(route));
  if (probing) return probing;

  const needsStandby = free.every(({ standby }) => standby);
  let open = up.filter((route) => roomOf(route, priority) > 0 && (needsStandby || !route.standby));
  // Only high priority has room on a blocked channel. With a plan, it overflows to an unblocked one like any other.
  if (planned.length > 0) open = preferring(open, ({ blocked }) => !blocked);
  if (lane.avoid) open = preferring(open, (route) => !isAvoided(route));
  const asPlanned = open.filter(isPlanned);
  const spreadEvenly = priority === 'low' && (planned.length === 0 || asPlanned.length > 0);
  return least(asPlanned.length > 0 ? asPlanned : open, (route) => (spreadEvenly ? 0 : waitingFrom(route, priority)));
}

/** Counts one more attempt as waiting on the route. */
export function assign(route: Route, priority: Priority, turn: number): void {
  route.waiting[priority]++;
  route.blocked = isBlocked(route);
  route.turn = turn;
}
