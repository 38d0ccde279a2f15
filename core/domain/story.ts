import type { Cause } from './cause';
import { causeOf, isFinal, outcomeOf, type Message, type Outcome, type Reason, type Status } from './message';
import type { Wait } from './plan';

/** All that Temporal learns of a message: enough to follow it in the UI, with no number and no text. */
export interface Story {
  status: Status;
  reason?: Reason;
  attempts: { channel: string; outcome: Outcome; cause?: Cause }[];
  /** Absent once the message has ended. */
  wait?: Wait;
}

export function storyOf({ status, reason, progress }: Message, wait: Wait | undefined): Story {
  const attempts = progress.attempts.map((attempt) => ({
    channel: attempt.channel,
    outcome: outcomeOf(attempt),
    cause: causeOf(attempt),
  }));
  return { status, reason: reason ?? undefined, attempts, wait };
}

/** Changes when, and only when, the message's workflow has something to hear: an attempt's end, or the message's. */
export function newsOf(message: Message): string {
  const { attempts, hold, earlierAttempts } = message.progress;
  if (isFinal(message)) return message.status;
  let ended = '';
  for (const attempt of attempts) if (outcomeOf(attempt) !== 'open') ended += outcomeOf(attempt);
  return `${ended}/${hold ?? ''}/${earlierAttempts ?? ''}`;
}

/** What a timer is for. */
export function describeWait({ attempts, wait }: Story): string {
  const [last, next] = [`attempt ${attempts.length} on ${attempts.at(-1)?.channel}`, `attempt ${attempts.length + 1}`];
  const words: Record<Wait['for'], string> = {
    send_time: `Send time and hours of ${next}`,
    channel: `Sending of ${next}, and its receipt`,
    receipt: `Receipt timeout of ${last}`,
    listening: `No receipt for ${last}: waiting until the carrier has had its chance to send one`,
    resend: `Resend period and hours before ${next}`,
    operator: `Resend held, as receipts are broken on ${attempts.at(-1)?.channel}: until a receipt, an operator or expiry`,
    expiry: 'Expiry, which comes before the next resend could',
  };
  return wait ? words[wait.for] : 'Nothing';
}

/** In Markdown, for the Temporal UI. */
export function describeStory(category: string, story: Story): string {
  const { status, reason, attempts, wait } = story;
  return [
    `**${status}**${reason ? ` (${reason})` : ''}, in category \`${category}\``,
    ...attempts.map(
      ({ channel, outcome, cause }, index) =>
        `Attempt ${index + 1} on \`${channel}\`: ${outcome}${cause ? ` (${cause})` : ''}`,
    ),
    ...(wait ? [`Timer until ${new Date(wait.until).toISOString()}: ${describeWait(story)}`] : []),
  ].join('\n\n');
}
