// The database's side of the relay: which messages Temporal should hear of next.
import { isFinal, type Message } from '../domain/message';
import { nextWait } from '../domain/plan';
import { newsOf } from '../domain/story';
import { leaseNotes, lockNextNotes, putNotes, RANK, removeNotes, type Note } from '../store/relay-notes';
import type { Core } from './core';

/** Longer than a batch's calls can take. A relay that dies delays its batch by this much. */
const LEASE_MS = 12_000;
const REFILE_PAGE = 1000;

/** Where a first note belongs by now, if not where it is. Sending never refiles notes: that would slow the wire. */
function refiled(
  core: Core,
  { id, rank, checkAt, message }: Note & { message: Message },
  now: number,
): Note | undefined {
  if (rank !== RANK.unsettled) return undefined;
  const wait = nextWait(message, core.rules.categoryOf(message), now);
  if (!wait) return { id, rank: RANK.settled, checkAt };
  return checkAt <= now && wait.until > now ? { id, rank, checkAt: wait.until } : undefined;
}

/**
 * Takes the next messages for a while. When the wire is busy, it takes only those that need a decision, and one more.
 * `more` tells whether others wait behind them.
 */
export function takeNotes(
  core: Core,
  limit: number,
  wireIsBusy: boolean,
): Promise<{ messages: Message[]; more: boolean }> {
  return core.db.transaction(async (tx) => {
    const now = Date.now();
    const head = await lockNextNotes(tx, RANK.settled, limit);
    const pressing = ({ rank, checkAt }: Note): boolean =>
      rank < RANK.unsettled || (rank === RANK.unsettled && checkAt <= now);
    const wanted = wireIsBusy ? head.filter(pressing) : head;
    if (head.length === limit && wanted.some((note) => refiled(core, note, now))) {
      const page = await lockNextNotes(tx, RANK.unsettled, REFILE_PAGE);
      putNotes(
        tx,
        page.flatMap((note) => refiled(core, note, now) ?? []),
      );
      return { messages: [], more: true };
    }
    const taken = wanted.length > 0 ? wanted : head.slice(0, 1);
    if (taken.length > 0)
      await leaseNotes(
        tx,
        taken.map(({ id }) => id),
        LEASE_MS,
      );
    return { messages: taken.map(({ message }) => message), more: wanted.length === limit };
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
    removeNotes(changes.tx, done);
    putNotes(changes.tx, again);
    const released = [...again, ...untold].map(({ id }) => id);
    if (released.length > 0) await leaseNotes(changes.tx, released, 0);
  });
}
