import { HANDSET_CAUSES, type Cause } from '../domain/cause';
import { laneKey, laneOf, priorityOfRank, rankOf } from '../domain/lane';
import { causeOf, isFinal, settle, type Message } from '../domain/message';
import { nextWait } from '../domain/plan';
import { holdIfRestored } from '../domain/restore';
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
import { notify, notifyNowAndThen, type Topic } from './notifications';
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
  requeue: boolean;
  /** Its progress as it is saved. */
  json: string;
}

/** So many new messages in one commit are part of a stream. */
const CROWD = 4;

function handsetFailuresOf({ progress }: Message): Cause[] {
  const causes: Cause[] = [];
  for (const attempt of progress.attempts) {
    const cause = causeOf(attempt);
    if (cause && HANDSET_CAUSES.includes(cause)) causes.push(cause);
  }
  return causes;
}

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
  readonly #tallies = new Tallies();
  readonly #tickets: Ticket[] = [];
  /** The messages whose tickets go. */
  readonly #leaving: string[] = [];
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
      requeue: false,
      json: row.progress,
    });
    holdIfRestored(message, this.rules.settings.restore);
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
    const { tx, now } = this;
    const firstNotes = this.#added.map(({ message }) => this.#settleAdded(message));
    insertContents(tx, this.#added);
    writeMessages(
      tx,
      'insert',
      this.#added.map(({ message }) => ({ message, json: JSON.stringify(message.progress) })),
    );
    packNotes(tx, firstNotes);

    const changed = [...this.#locked.values()].filter((locked) => this.#settleLocked(locked));
    writeMessages(tx, 'rewrite', changed);
    removeTickets(tx, this.#leaving);
    addTickets(tx, this.#tickets);
    addTallies(tx, this.#tallies.list());
    const notes = (this.byWorkflow ? [] : changed.map((locked) => this.#noteOf(locked))).filter((note) => !!note);
    putNotes(tx, notes);
    this.#saveNumberHealth(changed);
    const announced = [...this.#added.filter(({ message }) => isFinal(message)), ...changed.filter(hasNewEnding)];
    appendStatuses(
      tx,
      announced.map(({ message }) => message),
      now,
    );

    const topics: Topic[] = [];
    if (this.#tickets.length > 0) topics.push('pool');
    if (firstNotes.length + notes.length > 0) topics.push('relay');
    const canWait = this.#added.length >= CROWD && this.#tickets.every(({ rank }) => priorityOfRank(rank) !== 'high');
    (canWait ? notifyNowAndThen : notify)(tx, ...topics);
  }

  /** Returns its first note. */
  #settleAdded(message: Message): Omit<Note, 'rank'> {
    const { rules, now } = this;
    const category = rules.categoryOf(message);
    settle(message, category, now);
    this.#tallies.add(tallyOf(message, rules.zone));
    this.#place(message, false);
    return { id: message.id, checkAt: nextWait(message, category, now)?.until ?? now };
  }

  /** Whether its row has changed. */
  #settleLocked(locked: Locked): boolean {
    const { message, row, dueAt, lane, requeue } = locked;
    settle(message, this.rules.categoryOf(message), this.now);
    const moved = message.progress.dueAt !== dueAt || (lane !== undefined && lane !== laneKey(laneOf(message)));
    if (moved || requeue) {
      if (dueAt !== undefined || requeue) this.#leaving.push(message.id);
      this.#place(message, requeue);
    }
    const json = (locked.json = JSON.stringify(message.progress));
    const { status, reason, carrier } = message;
    if (json === row.progress && status === row.status && reason === row.reason && carrier === row.carrier)
      return false;
    this.#tallies.add(locked.tally, -1);
    this.#tallies.add(tallyOf(message, this.rules.zone));
    return true;
  }

  /** Gives it a ticket, if an attempt waits. */
  #place(message: Message, routeAfresh: boolean): void {
    const { dueAt } = message.progress;
    if (dueAt === undefined) return;
    const lane = laneOf(message);
    // The rest of a half-sent text needs no routing.
    const channel = dueAt <= this.now && !routeAfresh ? lane.pinnedTo : null;
    const rank = rankOf(lane, this.rules.categoryOf(message).priority);
    this.#tickets.push({ id: message.id, dueAt, lane: laneKey(lane), rank, channel });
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
