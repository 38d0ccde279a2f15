import type { MessageView } from '../api/message-view';
import { labelled } from './output';

type Attempt = MessageView['attempts'][number];

export const messagePath = (id: string): string => `/v1/messages/${encodeURIComponent(id)}`;

const words = (...all: unknown[]): string => all.filter(Boolean).join(' ');
const bracketed = (text: string | undefined): string => (text ? `(${text})` : '');

export function headline({ id, status, reason }: Pick<MessageView, 'id' | 'status' | 'reason'>): string {
  return words(id, status, bracketed(reason));
}

type Row = [label: string, value: string | undefined];

function attemptRows({ number, channel, submittedAt, outcome, cause, parts }: Attempt): Row[] {
  const summary = words(outcome, bracketed(cause), `on ${channel} at ${submittedAt}`);
  return [
    [`Attempt ${number}`, summary],
    ...parts.map(({ state, code, carrierId, receipt }, index): Row => {
      const answer = words(state, bracketed(code), carrierId && `as ${carrierId}`);
      return [`  Part ${index + 1}`, receipt ? `${answer}; receipt ${receipt.state} at ${receipt.at}` : answer];
    }),
  ];
}

export function describeMessage(message: MessageView): string {
  const rows: Row[] = [
    ['To', message.to],
    ['Category', message.category],
    ['Text', message.text],
    ['Reference', message.reference],
    ['Created', message.createdAt],
    ['Awaiting', words(message.waitingFor, message.nextAt && `until ${message.nextAt}`)],
    ['Workflow', message.workflowId],
    ...message.attempts.flatMap(attemptRows),
  ];
  return [headline(message), ...labelled(rows, 11)].join('\n');
}
