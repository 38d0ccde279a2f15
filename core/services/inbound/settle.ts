// Gives inbound messages their outcomes. A reply and its outcome are one commit, so a message never gets two.
import { durationMs } from '../../domain/duration';
import type { Answer, InboundMessage } from '../../domain/inbound/message';
import { inboundRulesOf } from '../../domain/inbound/settings';
import type { Message } from '../../domain/message';
import { timeOfId } from '../../domain/message-id';
import type { NewMessage } from '../../domain/new-message';
import { Refusal } from '../../domain/refusal';
import type { Restore } from '../../domain/restore';
import { signedText } from '../../domain/template';
import { countReplies, readUnanswered, writeOutcomes, type Settled } from '../../store/inbound';
import { takeLock } from '../../store/locks';
import type { MessageChanges } from '../../store/message-changes';
import { acceptFrom } from '../accept';

/** The sender of replies. No client's name can begin with an underscore. */
const REPLY_CLIENT = '_inbound';

export interface Answered {
  message: InboundMessage;
  answer: Answer;
}

/** It, or the whole of which it is a part, may have been answered after the back-up. */
const mayBeAnswered = ({ id, incomplete }: InboundMessage, restore: Restore | undefined): boolean =>
  restore?.open === true && (incomplete || timeOfId(id) < restore.at);

export async function settleAll(changes: MessageChanges, answered: Answered[]): Promise<void> {
  const { tx, rules, now } = changes;
  const { category, signature, replyLimit, helpLimit } = inboundRulesOf(rules.settings);
  // It guards the outcomes, and with them the count of each number's replies.
  takeLock(tx, 'replies');
  const [open, counts] = await Promise.all([
    readUnanswered(
      tx,
      answered.map(({ message }) => message.id),
    ),
    countReplies(
      tx,
      answered.map(({ message }) => message.from),
      {
        all: now - durationMs(replyLimit.per),
        help: now - durationMs(helpLimit.per),
      },
    ),
  ]);

  const settled: Settled[] = [];
  const byChannel = new Map<string, { input: NewMessage; result: Settled; isHeld: boolean }[]>();
  for (const { message, answer } of answered) {
    const { id, from: to, channel } = message;
    const { outcome, text, error = null } = answer;
    const count = counts.get(to);
    if (!open.delete(id) || !count) continue;
    const result: Settled = { id, outcome, error, reply: null };
    settled.push(result);
    if (text === undefined) continue;
    if (!to.startsWith('+')) {
      Object.assign(result, { outcome: 'unanswerable', error: 'The sender is not a mobile number' });
    } else if (count.all >= replyLimit.max || (outcome === 'help' && count.help >= helpLimit.max)) {
      result.outcome = 'limited';
    } else {
      count.all++;
      if (outcome === 'help') count.help++;
      // With a reference, the category's repeat window does not swallow the same answer to a second question.
      const input = {
        to,
        category,
        text: text.startsWith('【') ? text : signedText({ text, signature }),
        reference: `inbound-${id}`,
      };
      const isHeld = mayBeAnswered(message, rules.settings.restore);
      byChannel.set(channel, [...(byChannel.get(channel) ?? []), { input, result, isHeld }]);
    }
  }

  for (const [via, replies] of byChannel) {
    const inputs = replies.map(({ input }) => input);
    const accepted = await acceptFrom(changes, { campaign: null, again: true, via }, REPLY_CLIENT, inputs);
    for (const [place, { result, isHeld }] of replies.entries()) {
      const reply = accepted[place];
      if (reply instanceof Refusal)
        Object.assign(result, { outcome: 'unanswerable', error: `The reply's ${reply.message}` });
      else if (reply) {
        result.reply = reply.id;
        if (isHeld) (reply as Message).progress.restored = true;
      }
    }
  }
  writeOutcomes(tx, settled, now);
}
