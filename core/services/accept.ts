import { refuseCategory } from '../domain/client';
import { DAY_MS } from '../domain/duration';
import { cancel, type Message } from '../domain/message';
import { contentOf, draftMessage, textOf, type NewMessage } from '../domain/new-message';
import { Refusal } from '../domain/refusal';
import type { Rules } from '../domain/rules';
import { GroupCommit } from '../runtime/group-commit';
import type { MessageChanges } from '../store/message-changes';
import { lockTopics, moveTopics } from '../store/message-keys';
import { readNumberFacts } from '../store/numbers';
import { saveAllowances, takeAllowances } from './allowances';
import type { Core } from './core';
import { answerRefusedRepeats, answerRepeat, keyOf, Repeats, slotOf, takeKeysOf, type Keyed } from './repeats';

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

interface Draft extends Keyed {
  request: Request;
}

/** How long a handset failure puts a number's messages last. */
const RECENT_FAILURE_MS = 30 * DAY_MS;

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
  return rules.templates.forSending(reference, known.requireTemplate) instanceof Refusal;
}

async function acceptAll(changes: MessageChanges, requests: Request[]): Promise<void> {
  const { tx, rules, now } = changes;
  const drafts: Draft[] = [];
  const refused: Request[] = [];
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
      slot: key ? slotOf(key) : '',
      topic: content.topic ? `${request.client}/${content.to}/${content.topic}` : undefined,
    });
  }

  // A campaign has spent its quota when it started.
  const payers = drafts.filter(({ message }) => !message.campaign).map(({ message }) => message.client);
  const [allowances, held, newestOnTopic, numbers] = await Promise.all([
    takeAllowances(tx, rules, payers),
    takeKeysOf(tx, drafts),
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
  const repeats = new Repeats(changes, newestOnTopic);
  await Promise.all([repeats.read(drafts, held), changes.lock(newestOnTopic.values())]);

  const added = new Map<string, Message>();
  for (const draft of drafts) {
    const { request, message, content, topic } = draft;
    const first = repeats.firstOf(draft);
    if (first) {
      request.answer = answerRepeat(request.input, first, rules);
      continue;
    }
    const overLimit = !message.campaign && allowances.get(request.client)?.spendMessage(request.batch);
    if (overLimit) {
      request.answer = overLimit;
      repeats.drop(draft);
      continue;
    }
    repeats.keep(draft);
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
  repeats.save();
  moveTopics(tx, newestOnTopic);
}
