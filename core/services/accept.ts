import { hash } from 'node:crypto';
import { refuseCategory } from '../domain/client';
import { DAY_MS } from '../domain/duration';
import { cancel, isFinal, mayHaveArrived, type Message } from '../domain/message';
import { firstIdAt } from '../domain/message-id';
import { asksFor, contentOf, draftMessage, MAX_DAYS_AHEAD, textOf, type NewMessage } from '../domain/new-message';
import { Refusal } from '../domain/refusal';
import type { Rules } from '../domain/rules';
import { refuseWording } from '../domain/template';
import { GroupCommit } from '../runtime/group-commit';
import type { MessageChanges } from '../store/message-changes';
import {
  digestKey,
  findHolders,
  lockTopics,
  moveKeys,
  moveTopics,
  referenceKey,
  releaseKeys,
  takeKeys,
  type MessageKey,
} from '../store/message-keys';
import { readMessagesSaying, readWholeMessages, type WholeMessage } from '../store/messages';
import { readNumberFacts } from '../store/numbers';
import { saveAllowances, takeAllowances } from './allowances';
import type { Core } from './core';

/** The message that stands for a request, new or not, or why there is none. */
export type Acceptance = Pick<Message, 'id' | 'status' | 'campaign'> | Refusal;

/** Given for the messages of a campaign and of its tests, and for replies, whose wording has been checked already. */
export interface Origin {
  campaign: string | null;
  /** Someone has asked for it again, so the category's repeat window does not apply. */
  again: boolean;
  /** For replies, the channel that their questions came by. */
  via?: string;
}

interface Request {
  client: string;
  input: NewMessage;
  /** The inputs that came with it, which a rate limit takes or refuses as one. */
  batch: NewMessage[];
  origin?: Origin;
  answer?: Acceptance;
}

interface Draft extends WholeMessage {
  request: Request;
  key: MessageKey | undefined;
  topic: string | undefined;
}

/** How long a handset failure puts a number's messages last. */
const RECENT_FAILURE_MS = 30 * DAY_MS;

/** No name holds a slash. */
const slotOf = ({ client, key }: Pick<MessageKey, 'client' | 'key'>): string => `${client}/${key}`;

/** Stores messages, in group commits. */
export class Intake {
  readonly #commits: GroupCommit<Request>;

  constructor(private readonly core: Core) {
    this.#commits = new GroupCommit({ concurrency: 2, size: 1000, gapMs: 5 }, (requests) =>
      core.changeMessages((changes) => acceptAll(changes, requests)),
    );
  }

  /** Resolves after the commit, with an answer for each input. One call is one transaction. */
  async accept(client: string, inputs: NewMessage[]): Promise<Acceptance[]> {
    // Another process may have made the category, or made or approved the template, a moment ago.
    if (inputs.some((input) => lacksSettings(client, input, this.core.rules))) await this.core.cache.refresh();
    const requests = inputs.map((input): Request => ({ client, input, batch: inputs }));
    await this.#commits.add(...requests);
    return requests.map(({ answer }) => answer as Acceptance);
  }
}

/** Adds messages within the caller's transaction, with an answer for each input. */
export async function acceptFrom(
  changes: MessageChanges,
  origin: Origin,
  client: string,
  inputs: NewMessage[],
): Promise<Acceptance[]> {
  const requests = inputs.map((input): Request => ({ client, input, batch: inputs, origin }));
  await acceptAll(changes, requests);
  return requests.map(({ answer }) => answer as Acceptance);
}

function lacksSettings(client: string, { category, template: reference }: NewMessage, rules: Rules): boolean {
  if (refuseCategory(rules, client, category)) return true;
  const known = rules.categories.get(category);
  if (!known || reference == null) return !known;
  const template = rules.templates.find(reference);
  return template instanceof Refusal || refuseWording(template, known.requireTemplate) !== undefined;
}

function keyOf({ message, content }: WholeMessage, repeatWindowMs: number | undefined): MessageKey | undefined {
  const { id, client, category, progress } = message;
  if (content.reference) return { key: referenceKey(content.reference), client, id, keepUntil: null };
  if (!repeatWindowMs) return undefined;
  const digest = hash('sha256', [category, content.to, content.account, content.text].join('\0'), 'base64url');
  return { key: digestKey(digest.slice(0, 22)), client, id, keepUntil: progress.firstDueAt + repeatWindowMs };
}

function answerRepeat(input: NewMessage, first: WholeMessage, rules: Rules): Acceptance {
  if (input.to === first.content.to && asksFor(input, first.content.text, rules)) return first.message;
  const differing = input.to === first.content.to ? 'text' : 'recipient';
  return Refusal.of(
    'reference',
    `belongs to message ${first.message.id}, which has another ${differing}`,
    'reference_conflict',
  );
}

/** A repeat is answered as one even if it would be refused as new, such as after its expiry. */
async function answerRefusedRepeats({ tx, rules }: MessageChanges, refused: Request[]): Promise<void> {
  const keyIn = ({ client, input }: Request): Pick<MessageKey, 'client' | 'key'> => ({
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

/** The messages that hold some keys, by slot. */
async function readHolders(
  tx: MessageChanges['tx'],
  held: Omit<MessageKey, 'keepUntil'>[],
): Promise<Map<string, WholeMessage | undefined>> {
  const wholes = await readWholeMessages(
    tx,
    held.map(({ id }) => id),
  );
  const byId = new Map(wholes.map((whole) => [whole.message.id, whole]));
  return new Map(held.map((key) => [slotOf(key), byId.get(key.id)]));
}

/** Whether a draft without a reference only says again what the customer was just told, or is about to be. */
function saysAgain(
  draft: Draft,
  { message: first }: WholeMessage,
  newestOnTopic: Map<string, string>,
  rules: Rules,
): boolean {
  const { firstDueAt } = draft.message.progress;
  const windowMs = (draft.key?.keepUntil ?? 0) - firstDueAt;
  if (Math.abs(firstDueAt - first.progress.firstDueAt) >= windowMs) return false;
  const hasEnded = isFinal(first) || rules.settings.stoppedCampaigns?.get(first.campaign ?? '') === 'canceled';
  const neverArrives = hasEnded && first.status !== 'delivered' && !first.progress.attempts.some(mayHaveArrived);
  // "Off", "restored" and "off" again are three messages.
  return !neverArrives && (!draft.topic || newestOnTopic.get(draft.topic) === first.id);
}

/**
 * A digest is held by the latest message that said it, which may be for another day than an earlier one. Gives the
 * others, by slot, for the drafts that are no repeat of the holder.
 */
async function readEarlierHolders({ tx, now }: MessageChanges, drafts: Draft[]): Promise<Map<string, WholeMessage[]>> {
  const wholes = await readMessagesSaying(
    tx,
    drafts.map(({ content }) => content),
    firstIdAt(now - 2 * MAX_DAYS_AHEAD * DAY_MS),
  );
  const bySlot = new Map<string, WholeMessage[]>();
  for (const whole of wholes) {
    const slot = slotOf(keyOf(whole, 1) as MessageKey);
    bySlot.set(slot, [...(bySlot.get(slot) ?? []), whole]);
  }
  return bySlot;
}

async function acceptAll(changes: MessageChanges, requests: Request[]): Promise<void> {
  const { tx, rules, now } = changes;
  const drafts: Draft[] = [];
  const refused: Request[] = [];
  const wanted = new Map<string, MessageKey>();
  for (const request of requests) {
    const { input, origin } = request;
    const text = origin
      ? (input.text ?? '')
      : (refuseCategory(rules, request.client, input.category) ?? textOf(input, rules));
    const message = text instanceof Refusal ? text : draftMessage(input, request.client, rules, now);
    if (message instanceof Refusal) {
      request.answer = message;
      refused.push(request);
      continue;
    }
    if (origin) message.campaign = origin.campaign;
    if (origin?.via) message.progress.via = origin.via;
    const content = contentOf(input, text as string);
    const key = keyOf({ message, content }, origin?.again ? undefined : rules.categoryOf(message).repeatWindowMs);
    drafts.push({
      request,
      message,
      content,
      key,
      topic: content.topic ? `${request.client}/${content.to}/${content.topic}` : undefined,
    });
    if (key && !wanted.has(slotOf(key))) wanted.set(slotOf(key), key);
  }

  // A campaign has spent its quota when it started.
  const payers = drafts.filter(({ message }) => !message.campaign).map(({ message }) => message.client);
  const [allowances, held, newestOnTopic, numbers] = await Promise.all([
    takeAllowances(tx, rules, payers),
    takeKeys(tx, [...wanted.values()]),
    lockTopics(
      tx,
      drafts.flatMap(({ topic }) => topic ?? []),
    ),
    readNumberFacts(
      tx,
      drafts.map(({ content }) => content.to),
    ),
    answerRefusedRepeats(changes, refused),
  ]);
  const [holders] = await Promise.all([readHolders(tx, held), changes.lock(newestOnTopic.values())]);
  const earlier = await readEarlierHolders(
    changes,
    drafts.filter((draft) => {
      const holder = draft.key && !draft.content.reference && holders.get(slotOf(draft.key));
      return holder && !saysAgain(draft, holder, newestOnTopic, rules);
    }),
  );
  const added = new Map<string, Message>();

  const moved = new Map<string, MessageKey>();
  const unused: MessageKey[] = [];
  for (const draft of drafts) {
    const { request, message, content, key, topic } = draft;
    const slot = key ? slotOf(key) : '';
    const holder = holders.get(slot);
    const isRepeated = (other: WholeMessage): boolean => saysAgain(draft, other, newestOnTopic, rules);
    const first = holder && (content.reference || isRepeated(holder) ? holder : earlier.get(slot)?.find(isRepeated));
    if (first) {
      request.answer = answerRepeat(request.input, first, rules);
      continue;
    }
    const overLimit = !message.campaign && allowances.get(request.client)?.spendMessage(request.batch);
    if (overLimit) {
      request.answer = overLimit;
      if (key) unused.push(key);
      continue;
    }
    if (key && holders.has(slot)) {
      const keepUntil = key.keepUntil && Math.max(key.keepUntil, moved.get(slot)?.keepUntil ?? 0);
      moved.set(slot, { ...key, keepUntil });
    }
    if (holder) earlier.set(slot, [...(earlier.get(slot) ?? []), holder]);
    if (key) holders.set(slot, draft);
    if (topic) {
      const olderId = newestOnTopic.get(topic) ?? '';
      const older = changes.get(olderId) ?? added.get(olderId);
      if (older) cancel(older, 'superseded');
      newestOnTopic.set(topic, message.id);
      added.set(message.id, message);
    }
    const number = numbers.get(content.to);
    if (number?.carrier) message.carrier = number.carrier;
    if (number?.failedAt && now - number.failedAt < RECENT_FAILURE_MS) message.progress.goesLast = true;
    changes.add(draft);
    request.answer = message;
  }
  saveAllowances(tx, allowances);
  releaseKeys(tx, unused);
  moveKeys(tx, [...moved.values()]);
  moveTopics(tx, newestOnTopic);
}
