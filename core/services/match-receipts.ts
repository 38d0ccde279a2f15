import { recordReceipt, recordResult, type PartPlace } from '../domain/attempt';
import { durationMs } from '../domain/duration';
import {
  adoptReceipts,
  candidatesFor,
  chooseCandidate,
  MATCH_WINDOW_MS,
  predates,
  unansweredParts,
  type AcceptedPart,
  type HeardReceipt,
} from '../domain/matching';
import { isUnanswered, submittedAt, type Attempt, type Message, type Part } from '../domain/message';
import { firstIdAt } from '../domain/message-id';
import { numbersOf } from '../domain/phone';
import { addAcceptedParts, findAcceptedParts, findIdsOf } from '../store/accepted-parts';
import { markBacklog, readChannelStates } from '../store/channel-states';
import { takeLock } from '../store/locks';
import type { MessageChanges } from '../store/message-changes';
import { readMessagesTo } from '../store/messages';
import {
  postponeUnmatched,
  readUnmatchedNaming,
  removeUnmatched,
  type StoredReceipt,
} from '../store/unmatched-receipts';

const attemptAt = (changes: MessageChanges, { messageId, attempt }: PartPlace): Attempt | undefined =>
  changes.get(messageId)?.progress.attempts[attempt];

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** For each receipt, the parts that its id can mean. */
export async function findCandidates(changes: MessageChanges, receipts: HeardReceipt[]): Promise<AcceptedPart[][]> {
  async function lookUp(keysOf: (heard: HeardReceipt, index: number) => string[]): Promise<AcceptedPart[][]> {
    const parts = groupBy(await findAcceptedParts(changes.tx, receipts.flatMap(keysOf)), ({ key }) => key);
    return receipts.map((heard, index) => candidatesFor(heard, keysOf(heard, index), (key) => parts.get(key) ?? []));
  }
  const sure = await lookUp(({ keys }) => keys);
  if (sure.every(({ length }) => length > 0)) return sure;
  const guessed = await lookUp(({ handset, guessedKeys }, index) =>
    handset && !sure[index]?.length ? guessedKeys : [],
  );
  return sure.map((parts, index) => (parts.length > 0 ? parts : (guessed[index] ?? [])));
}

/** Records the receipts that have one part among their candidates, whose messages must be locked. Returns the rest. */
export function applyReceipts<Heard extends HeardReceipt>(
  changes: MessageChanges,
  receipts: Heard[],
  candidates: AcceptedPart[][],
): Heard[] {
  const partAt = (place: PartPlace): Part | undefined => attemptAt(changes, place)?.parts[place.part];
  const oldestOverdue = new Map<number, number>();
  const unmatched = receipts.filter((heard, index) => {
    const place = chooseCandidate(heard, candidates[index] ?? [], partAt);
    const message = place && changes.get(place.messageId);
    const attempt = place && attemptAt(changes, place);
    if (!place || !message || !attempt) return true;
    const sentAt = submittedAt(attempt);
    const overdue =
      !attempt.timedOut && heard.receipt.at - sentAt >= changes.rules.categoryOf(message).receiptTimeoutMs;
    if (recordReceipt(message, place, heard.receipt, place.key) && overdue) {
      oldestOverdue.set(heard.account, Math.min(sentAt, oldestOverdue.get(heard.account) ?? Infinity));
    }
    return false;
  });
  for (const [account, sentAt] of oldestOverdue) markBacklog(changes.tx, account, sentAt, changes.now);
  return unmatched;
}

/** In a burst a row learns its parts' ids late, and after a crash only here. A part that has one must adopt no other. */
async function copyIds(changes: MessageChanges, messages: Message[]): Promise<void> {
  const claims = messages.flatMap((message) =>
    message.progress.attempts.flatMap(({ channel, epoch, parts }, attempt) =>
      parts.flatMap((part, index) =>
        isUnanswered(part) ? { message, messageId: message.id, attempt, part: index, channel, epoch, at: part.at } : [],
      ),
    ),
  );
  for (const [claim, id] of await findIdsOf(changes.tx, claims)) {
    recordResult(claim.message, claim, { kind: 'accepted', id }, changes.now);
  }
}

/** Lets parts that have no id adopt the receipts that name their recipient. Returns the receipts that were taken. */
async function adopt(changes: MessageChanges, receipts: StoredReceipt[]): Promise<StoredReceipt[]> {
  const { tx, rules, now } = changes;
  const groups = groupBy(
    receipts.filter(({ handset }) => handset),
    ({ account, handset }) => `${account}/${handset}`,
  );
  if (groups.size === 0) return [];
  const numbers = receipts.flatMap(({ handset }) => (handset ? numbersOf(handset) : []));
  const [found, states] = await Promise.all([
    readMessagesTo(tx, numbers, { fromId: firstIdAt(0), unanswered: true }),
    readChannelStates(tx),
  ]);
  await copyIds(changes, await changes.lock(found.map(({ message }) => message.id)));
  const byNumber = groupBy(found, ({ to }) => to);
  // A response can only come to the gateway that wrote the part.
  const responseTimeoutMs = ({ channel, epoch }: Attempt): number | undefined =>
    states.some((state) => state.name === channel && state.epoch === epoch)
      ? durationMs(rules.settings.channels.get(channel)?.responseTimeout ?? '0s')
      : undefined;

  const taken: StoredReceipt[] = [];
  const adopted: Parameters<typeof addAcceptedParts>[1] = [];
  for (const group of groups.values()) {
    const { account, handset = '' } = group[0] as StoredReceipt;
    const to = numbersOf(handset).find((number) => byNumber.has(number)) ?? '';
    const messages = (byNumber.get(to) ?? []).flatMap(({ message }) => changes.get(message.id) ?? []);
    const parts = messages.flatMap((message) => {
      const { receiptTimeoutMs } = rules.categoryOf(message);
      return unansweredParts(message, { account, now, receiptTimeoutMs, responseTimeoutMs });
    });
    for (const [part, heard] of adoptReceipts(parts, group)) {
      recordReceipt(changes.get(part.messageId) as Message, part, heard.receipt, heard.id);
      adopted.push({
        ...part,
        account,
        to,
        key: heard.keys[0] ?? '',
        channel: attemptAt(changes, part)?.channel ?? '',
      });
      taken.push(heard);
    }
  }
  addAcceptedParts(tx, adopted);
  return taken;
}

/** Tries stored receipts again: by id, and then by recipient. `read` runs once no one else is doing so. */
export async function matchStored(changes: MessageChanges, read: () => Promise<StoredReceipt[]>): Promise<number> {
  const { tx } = changes;
  takeLock(tx, 'matching');
  const first = await read();
  if (first.length === 0) return 0;
  // Counting a recipient's receipts needs all of them.
  const siblings = await readUnmatchedNaming(
    tx,
    first.flatMap(({ handset }) => handset ?? []),
  );
  const stored = [...new Map([...first, ...siblings].map((heard) => [heard.revision, heard])).values()];

  const named = await findCandidates(changes, stored);
  await changes.lock(named.flat().map(({ messageId }) => messageId));
  const candidates = stored.map((heard, index) =>
    (named[index] ?? []).filter((place) => {
      const part = attemptAt(changes, place)?.parts[place.part];
      return part && !predates(heard, part);
    }),
  );
  const left = new Set(applyReceipts(changes, stored, candidates));
  // One whose id is known, though to two parts, is not an unanswered part's.
  const strangers = stored.filter((_, index) => candidates[index]?.length === 0);
  for (const heard of await adopt(changes, strangers)) left.delete(heard);

  removeUnmatched(
    tx,
    stored.filter((heard) => !left.has(heard)).map(({ revision }) => revision),
  );
  postponeUnmatched(
    tx,
    [...left].map(({ revision }) => revision),
    MATCH_WINDOW_MS,
  );
  return first.length;
}
