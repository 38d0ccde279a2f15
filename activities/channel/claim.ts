import { beginAttempt, claimParts, validityMs, type Claim } from '../../core/domain/attempt';
import type { ChannelSettings } from '../../core/domain/channel';
import { DAY_MS } from '../../core/domain/duration';
import { laneOf } from '../../core/domain/lane';
import { end, openAttempt, settle, submittedAt, type Message, type Reason } from '../../core/domain/message';
import { firstIdAt } from '../../core/domain/message-id';
import { serves } from '../../core/domain/routing';
import { splitText } from '../../core/domain/text';
import type { Submit } from '../../core/domain/wire';
import { takeLock } from '../../core/store/locks';
import type { MessageChanges } from '../../core/store/message-changes';
import { readMessagesTo, type QueuedRow } from '../../core/store/messages';
import { readUnwanted } from '../../core/store/subscriptions';

export interface Claimant {
  channel: string;
  account: number;
  epoch: number;
  settings: ChannelSettings;
  /** A byte that differs from one long message to the next. */
  nextReference(): number;
}

export interface ClaimedPart {
  claim: Claim;
  submit: Submit;
}

type Head = Omit<QueuedRow, keyof Message> & { message: Message };

/** How long before its first submit a message can have been accepted, and still be counted against a cap. */
const CAP_LOOK_BACK_MS = 31 * DAY_MS;

/** For each number and capped category among these, how many messages have gone to it within the cap's period. */
async function countTowardsCaps({ tx, rules, now }: MessageChanges, heads: Head[]): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  const capped = heads.filter(({ message }) => rules.categoryOf(message).cap);
  if (capped.length === 0) return counts;
  // Or two channels could each send a number its last allowed message.
  takeLock(tx, 'caps');
  const longestMs = Math.max(...capped.map(({ message }) => rules.categoryOf(message).cap?.perMs ?? 0));
  const fromId = firstIdAt(now - longestMs - CAP_LOOK_BACK_MS);
  for (const { to, message } of await readMessagesTo(
    tx,
    capped.map(({ to }) => to),
    { fromId, unanswered: false },
  )) {
    const [first] = message.progress.attempts;
    const key = `${to}/${message.category}`;
    const counted = first && now - submittedAt(first) < (rules.categoryOf(message).cap?.perMs ?? 0);
    if (counted) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** Only the categories that a customer can refuse cost a look. */
function findUnwanted({ tx, rules }: MessageChanges, heads: Head[]): Promise<Map<string, Reason>> {
  const sendings = heads.flatMap(({ message, to }) => {
    const { optional, requireSubscription: needsSubscription } = rules.categoryOf(message);
    return optional ? { id: message.id, to, category: message.category, needsSubscription } : [];
  });
  return readUnwanted(tx, sendings);
}

/** Why no new attempt may go to this number, if none may. */
function ban({ rules }: MessageChanges, { message, number }: Head, sentLately: number): Reason | undefined {
  const { cap, legallyRequired } = rules.categoryOf(message);
  if (number?.blocked) return 'blocked';
  // A number that has just texted us is in service.
  if (number?.barred && !legallyRequired && !message.progress.via) return 'barred';
  return cap && message.progress.attempts.length === 0 && sentLately >= cap.max ? 'capped' : undefined;
}

/** Whether a message in this channel's queue may go on it now. Its row decides, whatever the pool said. */
function mayGo(changes: MessageChanges, { channel, settings }: Claimant, { message, to, number }: Head): boolean {
  const { rules, now } = changes;
  settle(message, rules.categoryOf(message), now);
  message.carrier = number?.carrier ?? rules.carrierOf(to);
  const lane = laneOf(message);
  const isOurs = lane.pinnedTo ? lane.pinnedTo === channel : lane.via === channel || serves(settings, lane.carrier);
  return (message.progress.dueAt ?? Infinity) <= now && isOurs && rules.isOpen(lane, now);
}

/** Claims up to `room` parts from the locked head of a channel's queue. They may be written once this is committed. */
export async function claimFrom(
  changes: MessageChanges,
  claimant: Claimant,
  rows: QueuedRow[],
  room: number,
): Promise<ClaimedPart[]> {
  const { rules, now } = changes;
  const { channel, account, epoch, settings } = claimant;
  const heads = rows.map((row): Head => ({
    message: changes.track(row),
    to: row.to,
    text: row.text,
    number: row.number,
  }));
  const [sentLately, unwanted] = await Promise.all([countTowardsCaps(changes, heads), findUnwanted(changes, heads)]);
  const claimed: ClaimedPart[] = [];

  for (const head of heads) {
    const { message, to, text } = head;
    if (!mayGo(changes, claimant, head)) {
      changes.requeue(message);
      continue;
    }
    const category = rules.categoryOf(message);
    let attempt = openAttempt(message);
    const capKey = category.cap && !attempt ? `${to}/${message.category}` : '';
    const reason = attempt ? undefined : (unwanted.get(message.id) ?? ban(changes, head, sentLately.get(capKey) ?? 0));
    if (reason) {
      end(message, 'failed', reason);
      continue;
    }

    const signature = attempt ? attempt.signature : settings.addsSignature;
    const { encoding, parts } = splitText(text, attempt?.encoding ?? settings.alphabet, signature);
    // A text is spread over several claims only when one cannot hold it.
    if (claimed.length > 0 && claimed.length + parts.length > room) break;
    if (capKey && message.progress.attempts.length === 0) sentLately.set(capKey, (sentLately.get(capKey) ?? 0) + 1);
    if (!attempt) {
      const start: Parameters<typeof beginAttempt>[1] = { channel, account, epoch, encoding };
      if (parts.length > 1) start.reference = claimant.nextReference();
      if (parts.length > 1 && signature) start.signature = signature;
      if (parts.length > 1 && settings.receiptPerMessage) start.oneReceipt = true;
      attempt = beginAttempt(message, start, parts.length);
    }
    const { reference } = attempt;
    for (const claim of claimParts(message, attempt, epoch, room, now)) {
      const submit: Submit = {
        to,
        encoding,
        data: parts[claim.part] as Buffer,
        concat: reference === undefined ? undefined : { reference, total: parts.length, number: claim.part + 1 },
        priority: category.priority,
        validityMs: validityMs(message, category, now),
        epoch,
      };
      claimed.push({ claim, submit });
    }
  }
  return claimed;
}
