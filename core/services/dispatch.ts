// Gives due attempts to channels. Every gateway runs this, and one at a time has the lock.
import type { Category } from '../domain/category';
import { parseLane, priorityOfRank, rankOf, type Lane } from '../domain/lane';
import type { Priority } from '../domain/names';
import {
  assign,
  blockedAtOf,
  chooseRoute,
  isBlocked,
  roomOf,
  serves,
  waitingFrom,
  type Route,
} from '../domain/routing';
import type { Rules } from '../domain/rules';
import { markBlocked, readChannelStates, type ChannelState } from '../store/channel-states';
import type { Transaction } from '../store/database';
import { tryLock } from '../store/locks';
import { notify } from '../store/notifications';
import { assignTickets, readDue, readLanes, readQueues, unassignQueue, type Queue } from '../store/pool';
import type { Core } from './core';

/** An urgent message waits for the round under way, so a round assigns no more than the channels send in 200 ms. */
function roundLimit({ settings }: Rules): number {
  let ratePerSecond = 0;
  for (const channel of settings.channels.values()) ratePerSecond += channel.ratePerSecond;
  return Math.min(1000, Math.max(100, Math.round(ratePerSecond / 5)));
}

/** Each channel as routing sees it, with nothing counted as waiting yet. */
export function routesOf(rules: Rules, states: ChannelState[]): Route[] {
  return states.flatMap(({ name, state, blocked }): Route | [] => {
    const settings = rules.settings.channels.get(name);
    if (!settings) return [];
    const { carriers, standby, paused, draining } = settings;
    const sends = !paused && (state === 'up' || (state === 'probing' && !draining));
    return {
      name,
      carriers,
      standby,
      state: !sends ? 'down' : draining ? 'draining' : state,
      blockedAt: blockedAtOf(settings),
      blocked,
      waiting: { high: 0, medium: 0, low: 0 },
      turn: 0,
    };
  });
}

interface OpenLane {
  key: string;
  lane: Lane;
  category: Category;
}

export interface Dispatched {
  /** How many attempts wait on each channel. */
  waiting: Map<string, number>;
  /** Another round would assign more. */
  more: boolean;
  assigned: number;
}

export class Dispatcher {
  readonly #turns = new Map<string, number>();
  #turn = 0;

  constructor(private readonly core: Core) {}

  round(): Promise<Dispatched> {
    return this.core.db.transaction(async (tx) => {
      const [mine, states, queues, heads] = await Promise.all([
        tryLock(tx, 'dispatch'),
        readChannelStates(tx),
        readQueues(tx),
        readLanes(tx),
      ]);
      const { rules } = this.core;
      const now = Date.now();
      const routes = routesOf(rules, states);
      const stranded = queues.filter((queue) => !keeps(routes, queue, rules, now));
      const waiting = (): Map<string, number> =>
        new Map(routes.map((route) => [route.name, waitingFrom(route, 'low')]));
      if (!mine) return { waiting: waiting(), more: false, assigned: 0 };

      for (const queue of stranded) unassignQueue(tx, queue);
      for (const route of routes) {
        route.blocked = isBlocked(route);
        route.turn = this.#turns.get(route.name) ?? 0;
      }
      const before = waiting();
      const firstTurn = this.#turn;
      let more = stranded.length > 0;
      for (const [rank, lanes] of openLanesByRank(heads, rules, now)) {
        more = (await this.#assignRank(tx, routes, rank, lanes, now)) || more;
        // What is left of this rank must not lose its place to a lower one.
        if (more) break;
      }

      const after = waiting();
      for (const { name, blocked, turn } of routes) {
        this.#turns.set(name, turn);
        if (blocked !== states.find((state) => state.name === name)?.blocked) markBlocked(tx, name, blocked);
      }
      const elsewhere = states.filter(({ gateway }) => gateway !== this.core.name);
      if (elsewhere.some(({ name }) => after.get(name) !== before.get(name))) notify(tx, 'assigned');
      return { waiting: after, more, assigned: this.#turn - firstTurn };
    });
  }

  /** True if there may be more of this rank that can be assigned. */
  async #assignRank(tx: Transaction, routes: Route[], rank: number, lanes: OpenLane[], now: number): Promise<boolean> {
    const priority: Priority = priorityOfRank(rank);
    const canGo = ({ lane, category }: OpenLane): boolean => chooseRoute(routes, lane, category) !== undefined;
    const routable = lanes.filter(canGo);
    if (routable.length === 0) return false;
    const limit = Math.min(
      roundLimit(this.core.rules),
      routes.reduce((room, route) => room + roomOf(route, priority), 1),
    );
    const due = await readDue(
      tx,
      routable.map(({ key }) => key),
      now,
      limit,
    );

    const assigned = new Map(routes.map((route): [Route, string[]] => [route, []]));
    for (const { id, lane: place } of due) {
      const open = routable[place];
      const route = open && chooseRoute(routes, open.lane, open.category);
      if (!route) continue;
      assign(route, priority, ++this.#turn);
      assigned.get(route)?.push(id);
    }
    for (const [{ name }, ids] of assigned) if (ids.length > 0) assignTickets(tx, ids, name, rank);
    return due.length === limit && routable.some(canGo);
  }
}

/** Counts a queue on its channel, unless it has to move: its channel is dead or has changed, or its lane has closed. */
function keeps(routes: Route[], { channel, lane: key, rank, waiting }: Queue, rules: Rules, now: number): boolean {
  const route = routes.find(({ name }) => name === channel);
  const lane = parseLane(key);
  if (!route || route.state === 'down' || !rules.isOpen(lane, now)) return false;
  if (!lane.pinnedTo && lane.via !== channel && !serves(route, lane.carrier)) return false;
  route.waiting[priorityOfRank(rank)] += waiting;
  return true;
}

/** The lanes that have something due and may send it, most urgent first. */
function openLanesByRank(heads: { lane: string; dueAt: number }[], rules: Rules, now: number): [number, OpenLane[]][] {
  const byRank = new Map<number, OpenLane[]>();
  for (const { lane: key, dueAt } of heads) {
    const lane = parseLane(key);
    if (dueAt > now || !rules.isOpen(lane, now)) continue;
    const category = rules.categoryOf(lane);
    const rank = rankOf(lane, category.priority);
    byRank.set(rank, [...(byRank.get(rank) ?? []), { key, lane, category }]);
  }
  return [...byRank].sort(([a], [b]) => a - b);
}
