// The database's side of the relay: which messages Temporal should hear of next.
import { isFinal, type Message } from '../domain/message';
import { nextWait } from '../domain/plan';
import { newsOf } from '../domain/story';
import {
  demoteSettled,
  leaseNotes,
  lockNextNotes,
  putNotes,
  RANK,
  removeNotes,
  unpackNotes,
  type Note,
} from '../store/relay-notes';
import type { Core } from './core';

/** Longer than a batch's calls can take. A relay that dies delays its batch by this much. */
const LEASE_MS = 12_000;
const PAGE = 2000;

export interface Appetite {
  limit: number;
  /** Those that ended before their workflow began only fill a batch up to this. */
  settledUpTo: number;
  /** Then only those that need a decision are taken. */
  wireIsBusy: boolean;
}

/**
 * Takes the next messages for a while. `more` tells whether others wait behind them.
 *
 * Sending never touches a message's first note, as that would slow the wire. Notes that events have overtaken are
 * moved back here, when they reach the head.
 */
export async function takeNotes(
  core: Core,
  { limit, settledUpTo, wireIsBusy }: Appetite,
): Promise<{ messages: Message[]; more: boolean }> {
  const now = Date.now();
  const morePacked = await unpackNotes(core.db, wireIsBusy ? now : Infinity, PAGE);
  return core.db.transaction(async (tx) => {
    const head = await lockNextNotes(tx, limit);
    const isDue = ({ rank, checkAt }: Note): boolean =>
      rank < RANK.unsettled || (rank === RANK.unsettled && checkAt <= now);
    const wanted = head.filter((note, place) =>
      wireIsBusy ? isDue(note) : note.rank < RANK.settled || place < settledUpTo,
    );

    // With no one behind the head, its order does not matter.
    const first = head.length === limit ? wanted.filter(({ rank }) => rank === RANK.unsettled) : [];
    const overtaken = first.flatMap(({ id, rank, checkAt, message }): Note | [] => {
      const until = nextWait(message, core.rules.categoryOf(message), now)?.until;
      if (until === undefined) return { id, rank: RANK.settled, checkAt };
      return checkAt <= now && until > now ? { id, rank, checkAt: until } : [];
    });
    putNotes(tx, overtaken);
    // After a burst, most of those behind them have settled too.
    if (overtaken.length > limit / 2) demoteSettled(tx, PAGE);

    const taken = wanted.filter(({ id }) => !overtaken.some((note) => note.id === id));
    if (taken.length > 0)
      await leaseNotes(
        tx,
        taken.map(({ id }) => id),
        LEASE_MS,
      );
    return {
      messages: taken.map(({ message }) => message),
      more: morePacked || (wireIsBusy ? wanted : head).length === limit || overtaken.length > 0,
    };
  });
}

/** `told` are the messages as they stood when their workflows heard of them. One that has changed since keeps its note. */
export async function finishNotes(core: Core, told: Message[], untold: Message[]): Promise<void> {
  await core.changeMessages(async (changes) => {
    changes.byWorkflow = true;
    await changes.lock(told.map(({ id }) => id));
    const done: string[] = [];
    const again: Note[] = [];
    for (const then of told) {
      const message = changes.get(then.id) ?? then;
      message.progress.workflowStarted = true;
      if (newsOf(message) === newsOf(then)) done.push(message.id);
      else again.push({ id: message.id, rank: isFinal(message) ? RANK.ended : RANK.decision, checkAt: changes.now });
    }
    removeNotes(changes.tx, done, { unlessRecalled: true });
    putNotes(changes.tx, again);
    const released = [...again, ...untold].map(({ id }) => id);
    if (released.length > 0) await leaseNotes(changes.tx, released, 0);
  });
}
