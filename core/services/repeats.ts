// Tells a request that repeats an earlier message from a new one: by its reference, or else by what it says.
import { hash } from 'node:crypto';
import { DAY_MS } from '../domain/duration';
import { isFinal, mayHaveArrived, type Message } from '../domain/message';
import { firstIdAt } from '../domain/message-id';
import { asksFor, MAX_DAYS_AHEAD, type NewMessage } from '../domain/new-message';
import { Refusal } from '../domain/refusal';
import type { Rules } from '../domain/rules';
import type { Transaction } from '../store/database';
import type { MessageChanges } from '../store/message-changes';
import {
  digestKey,
  findHolders,
  moveKeys,
  referenceKey,
  releaseKeys,
  takeKeys,
  type MessageKey,
} from '../store/message-keys';
import { readMessagesSaying, readWholeMessages, type WholeMessage } from '../store/messages';

/** A message that is not stored yet. */
export interface Keyed extends WholeMessage {
  key: MessageKey | undefined;
  /** Of its key; empty without one. */
  slot: string;
  topic: string | undefined;
}

type HeldKey = Omit<MessageKey, 'keepUntil'>;

/** No name holds a slash. */
export const slotOf = ({ client, key }: Pick<MessageKey, 'client' | 'key'>): string => `${client}/${key}`;

export function keyOf({ message, content }: WholeMessage, repeatWindowMs: number | undefined): MessageKey | undefined {
  const { id, client, category, progress } = message;
  if (content.reference) return { key: referenceKey(content.reference), client, id, keepUntil: null };
  if (!repeatWindowMs) return undefined;
  const digest = hash('sha256', [category, content.to, content.account, content.text].join('\0'), 'base64url');
  return { key: digestKey(digest.slice(0, 22)), client, id, keepUntil: progress.firstDueAt + repeatWindowMs };
}

/** Takes each free key for the first draft that wants it, and returns those that earlier messages hold. */
export function takeKeysOf(tx: Transaction, drafts: Keyed[]): Promise<HeldKey[]> {
  const wanted = new Map<string, MessageKey>();
  for (const { key, slot } of drafts) if (key && !wanted.has(slot)) wanted.set(slot, key);
  return takeKeys(tx, [...wanted.values()]);
}

/** The messages that hold some keys, by slot. */
async function readHolders(tx: Transaction, held: HeldKey[]): Promise<Map<string, WholeMessage | undefined>> {
  const wholes = await readWholeMessages(
    tx,
    held.map(({ id }) => id),
  );
  const byId = new Map(wholes.map((whole) => [whole.message.id, whole]));
  return new Map(held.map((key) => [slotOf(key), byId.get(key.id)]));
}

export function answerRepeat(input: NewMessage, first: WholeMessage, rules: Rules): Message | Refusal {
  if (input.to === first.content.to && asksFor(input, first.content.text, rules)) return first.message;
  const differing = input.to === first.content.to ? 'text' : 'recipient';
  return Refusal.of(
    'reference',
    `belongs to message ${first.message.id}, which has another ${differing}`,
    'reference_conflict',
  );
}

interface Refused {
  client: string;
  input: NewMessage;
  answer?: Pick<Message, 'id'> | Refusal;
}

/** A repeat is answered as one even if it would be refused as new, such as after its expiry. */
export async function answerRefusedRepeats({ tx, rules }: MessageChanges, refused: Refused[]): Promise<void> {
  const keyIn = ({ client, input }: Refused): Pick<MessageKey, 'client' | 'key'> => ({
    client,
    key: referenceKey(input.reference ?? ''),
  });
  const held = await findHolders(tx, refused.filter(({ input }) => input.reference).map(keyIn));
  const holders = await readHolders(tx, held);
  for (const request of refused) {
    const first = holders.get(slotOf(keyIn(request)));
    if (first) request.answer = answerRepeat(request.input, first, rules);
  }
}

/** Who holds each key, as one commit goes through its drafts in order. */
export class Repeats {
  #holders = new Map<string, WholeMessage | undefined>();
  /** A digest is held by the latest message that said it, which may be for another day than these earlier ones. */
  readonly #earlier = new Map<string, WholeMessage[]>();
  readonly #moved = new Map<string, MessageKey>();
  readonly #unused: MessageKey[] = [];

  /** The caller keeps `newestOnTopic` up to date. */
  constructor(
    private readonly changes: MessageChanges,
    private readonly newestOnTopic: Map<string, string>,
  ) {}

  /** Reads the messages that the drafts could repeat. */
  async read(drafts: Keyed[], held: HeldKey[]): Promise<void> {
    const { tx, now } = this.changes;
    this.#holders = await readHolders(tx, held);
    const unsure = drafts.filter((draft) => {
      const holder = !draft.content.reference && this.#holders.get(draft.slot);
      return holder && !this.#saysAgain(draft, holder);
    });
    const wholes = await readMessagesSaying(
      tx,
      unsure.map(({ content }) => content),
      firstIdAt(now - 2 * MAX_DAYS_AHEAD * DAY_MS),
    );
    for (const whole of wholes) this.#addEarlier(slotOf(keyOf(whole, 1) as MessageKey), whole);
  }

  /** The message that a draft repeats, if there is one. */
  firstOf(draft: Keyed): WholeMessage | undefined {
    const holder = this.#holders.get(draft.slot);
    if (!holder || draft.content.reference || this.#saysAgain(draft, holder)) return holder;
    return this.#earlier.get(draft.slot)?.find((other) => this.#saysAgain(draft, other));
  }

  /** The draft is to be stored, and holds its key from now on. */
  keep(draft: Keyed): void {
    const { key, slot } = draft;
    if (!key) return;
    if (this.#holders.has(slot)) {
      const keepUntil = key.keepUntil && Math.max(key.keepUntil, this.#moved.get(slot)?.keepUntil ?? 0);
      this.#moved.set(slot, { ...key, keepUntil });
      const holder = this.#holders.get(slot);
      if (holder) this.#addEarlier(slot, holder);
    }
    this.#holders.set(slot, draft);
  }

  /** The draft is refused after all. */
  drop({ key }: Keyed): void {
    if (key) this.#unused.push(key);
  }

  save(): void {
    releaseKeys(this.changes.tx, this.#unused);
    moveKeys(this.changes.tx, [...this.#moved.values()]);
  }

  #addEarlier(slot: string, whole: WholeMessage): void {
    this.#earlier.set(slot, [...(this.#earlier.get(slot) ?? []), whole]);
  }

  /** Whether a draft without a reference only says again what the customer was just told, or is about to be. */
  #saysAgain(draft: Keyed, { message: first }: WholeMessage): boolean {
    const { firstDueAt } = draft.message.progress;
    const windowMs = (draft.key?.keepUntil ?? 0) - firstDueAt;
    if (Math.abs(firstDueAt - first.progress.firstDueAt) >= windowMs) return false;
    const { stoppedCampaigns } = this.changes.rules.settings;
    const hasEnded = isFinal(first) || stoppedCampaigns?.get(first.campaign ?? '') === 'canceled';
    const neverArrives = hasEnded && first.status !== 'delivered' && !first.progress.attempts.some(mayHaveArrived);
    // "Off", "restored" and "off" again are three messages.
    return !neverArrives && (!draft.topic || this.newestOnTopic.get(draft.topic) === first.id);
  }
}
