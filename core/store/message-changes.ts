import { HANDSET_CAUSES, type Cause } from '../domain/cause';
import { laneKey, laneOf, rankOf } from '../domain/lane';
import { causeOf, isFinal, settle, type Message } from '../domain/message';
import { nextWait } from '../domain/plan';
import type { Rules } from '../domain/rules';
import { newsOf } from '../domain/story';
import { Tallies, tallyOf, type Tally } from '../domain/tally';
import type { Transaction } from './database';
import {
  insertContents,
  lockMessageRows,
  toMessage,
  writeMessages,
  type MessageRow,
  type WholeMessage,
} from './messages';
import { appendStatuses } from './new-events';
import { notify, type Topic } from './notifications';
import { clearHandsetFailures, recordHandsetFailures } from './numbers';
import { addTickets, removeTickets, type Ticket } from './pool';
import { packNotes, putNotes, RANK, type Note } from './relay-notes';
import { addTallies } from './tallies';

/** A locked message, and how it stood when it was read. */
interface Locked {
  message: Message;
  row: MessageRow;
  tally: Tally;
  news: string;
  dueAt: number | undefined;
  lane: string | undefined;
  handsetFailures: number;
  requeue?: true;
}

const handsetFailuresOf = ({ progress }: Message): Cause[] =>
  progress.attempts
    .map(causeOf)
    .filter((cause): cause is Cause => cause !== undefined && HANDSET_CAUSES.includes(cause));

/** It has ended, has ended otherwise than was said, or has been given a new life. */
const hasNewEnding = ({ message, row }: Locked): boolean =>
  (isFinal(message) || isFinal(row)) && (message.status !== row.status || message.reason !== row.reason);

/**
 * The one way in which messages are written. Callers lock or add messages and change their facts; `save` settles each
 * status and brings along all that follows from it: the pool, the relay's notes, the statistics, the numbers' health
 * and the events.
 */
export class MessageChanges {
  readonly #locked = new Map<string, Locked>();
  readonly #added: WholeMessage[] = [];
  /** Set by the workflow's own activities, which need no signal about what they did. */
  byWorkflow = false;

  constructor(
    readonly tx: Transaction,
    public rules: Rules,
    readonly now = Date.now(),
  ) {}

  /** Leaves out ids that do not exist. */
  async lock(ids: Iterable<string>): Promise<Message[]> {
    const wanted = [...new Set(ids)];
    const missing = wanted.filter((id) => !this.#locked.has(id));
    if (missing.length > 0) for (const row of await lockMessageRows(this.tx, missing)) this.track(row);
    return wanted.map((id) => this.get(id)).filter((message) => message !== undefined);
  }

  /** Takes on a row that the transaction has locked. */
  track(row: MessageRow): Message {
    const message = toMessage(row);
    const { dueAt } = message.progress;
    this.#locked.set(row.id, {
      message,
      row,
      tally: tallyOf(message, this.rules.zone),
      news: newsOf(message),
      dueAt,
      lane: dueAt === undefined ? undefined : laneKey(laneOf(message)),
      handsetFailures: handsetFailuresOf(message).length,
    });
    return message;
  }

  get(id: string): Message | undefined {
    return this.#locked.get(id)?.message;
  }

  add(added: WholeMessage): void {
    this.#added.push(added);
  }

  /** Takes a locked message out of the channel's queue that it is in, to be routed afresh. */
  requeue({ id }: Message): void {
    const locked = this.#locked.get(id);
    if (locked) locked.requeue = true;
  }

  save(): void {
    const { tx, rules, now } = this;
    const tallies = new Tallies();
    const tickets: Ticket[] = [];
    const place = (message: Message): void => {
      const ticket = this.#ticketOf(message);
      if (ticket) tickets.push(ticket);
    };

    const firstNotes = this.#added.map(({ message }) => {
      const category = rules.categoryOf(message);
      settle(message, category, now);
      tallies.add(tallyOf(message, rules.zone));
      place(message);
      return { id: message.id, checkAt: nextWait(message, category, now)?.until ?? now };
    });
    insertContents(tx, this.#added);
    writeMessages(
      tx,
      'insert',
      this.#added.map(({ message }) => ({ message, json: JSON.stringify(message.progress) })),
    );
    packNotes(tx, firstNotes);

    const changed: (Locked & { json: string })[] = [];
    const leaving: string[] = [];
    for (const locked of this.#locked.values()) {
      const { message, row, dueAt, lane, requeue } = locked;
      settle(message, rules.categoryOf(message), now);
      const moved = message.progress.dueAt !== dueAt || (lane !== undefined && lane !== laneKey(laneOf(message)));
      if (moved || requeue) {
        if (dueAt !== undefined || requeue) leaving.push(message.id);
        place(message);
      }
      const json = JSON.stringify(message.progress);
      const { status, reason, carrier } = message;
      if (json === row.progress && status === row.status && reason === row.reason && carrier === row.carrier) continue;
      changed.push(Object.assign(locked, { json }));
      tallies.add(locked.tally, -1);
      tallies.add(tallyOf(message, rules.zone));
    }
    writeMessages(tx, 'rewrite', changed);
    removeTickets(tx, leaving);
    addTickets(tx, tickets);
    addTallies(tx, tallies.list());
    const notes = this.byWorkflow ? [] : changed.flatMap((locked) => this.#noteOf(locked) ?? []);
    putNotes(tx, notes);
    this.#saveNumberHealth(changed);
    const announced = [...this.#added.filter(({ message }) => isFinal(message)), ...changed.filter(hasNewEnding)];
    appendStatuses(
      tx,
      announced.map(({ message }) => message),
      now,
    );

    const topics: Topic[] = [];
    if (tickets.length > 0) topics.push('pool');
    if (firstNotes.length + notes.length > 0) topics.push('relay');
    notify(tx, ...topics);
  }

  #ticketOf(message: Message): Ticket | undefined {
    const { id, progress } = message;
    if (progress.dueAt === undefined) return undefined;
    const lane = laneOf(message);
    // The rest of a half-sent text needs no routing.
    const channel = progress.dueAt <= this.now && !this.#locked.get(id)?.requeue ? lane.pinnedTo : null;
    const rank = rankOf(lane, this.rules.categoryOf(message).priority);
    return { id, dueAt: progress.dueAt, lane: laneKey(lane), rank, channel };
  }

  #noteOf({ message, news }: Locked): Note | undefined {
    // One that ends before its workflow begins still has its first note. This is the common case in a burst.
    if (isFinal(message) && !message.progress.workflowStarted) return undefined;
    if (newsOf(message) === news) return undefined;
    const undecided = this.rules.categoryOf(message).priority === 'high' ? RANK.urgent : RANK.decision;
    return { id: message.id, rank: isFinal(message) ? RANK.ended : undecided, checkAt: this.now };
  }

  #saveNumberHealth(changed: Locked[]): void {
    const failures: { id: string; cause: Cause }[] = [];
    const recovered: string[] = [];
    for (const { message, row, handsetFailures } of changed) {
      const causes = handsetFailuresOf(message);
      if (message.status !== 'delivered') {
        for (const cause of causes.slice(handsetFailures)) failures.push({ id: message.id, cause });
      } else if (row.status !== 'delivered' && (message.progress.goesLast || handsetFailures > 0)) {
        recovered.push(message.id);
      }
    }
    if (failures.length > 0)
      recordHandsetFailures(this.tx, failures, this.rules.zone.startOf('month', this.now), this.now);
    clearHandsetFailures(this.tx, recovered);
  }
}
