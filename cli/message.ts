/** A message as the API returns it, as far as the commands read it. */
export interface Message {
  id: string;
  status: string;
  reason?: string;
  to: string;
  category: string;
  text: string;
  reference?: string;
  createdAt: string;
  nextAt?: string;
  workflowId: string;
  attempts: Attempt[];
}

interface Attempt {
  number: number;
  channel?: string;
  submittedAt?: string;
  outcome?: string;
  cause?: string;
  parts: { state: string; carrierId?: string; code?: string | number; receipt?: { state: string; at: string } }[];
}

export const messagePath = (id: string): string => `/v1/messages/${encodeURIComponent(id)}`;

const words = (...all: unknown[]): string => all.filter(Boolean).join(' ');
const bracketed = (text: string | number | undefined): string => (text ? `(${text})` : '');

export function headline({ id, status, reason }: Pick<Message, 'id' | 'status' | 'reason'>): string {
  return words(id, status, bracketed(reason));
}

type Row = [label: string, value: string | undefined];

function attemptRows({ number, channel, submittedAt, outcome, cause, parts }: Attempt): Row[] {
  const summary = words(outcome, bracketed(cause), channel && `on ${channel}`, submittedAt && `at ${submittedAt}`);
  return [
    [`Attempt ${number}`, summary || 'waiting'],
    ...parts.map(({ state, code, carrierId, receipt }, index): Row => {
      const answer = words(state, bracketed(code), carrierId && `as ${carrierId}`);
      return [`  Part ${index + 1}`, receipt ? `${answer}; receipt ${receipt.state} at ${receipt.at}` : answer];
    }),
  ];
}

export function describeMessage(message: Message): string {
  const rows: Row[] = [
    ['To', message.to],
    ['Category', message.category],
    ['Text', message.text],
    ['Reference', message.reference],
    ['Created', message.createdAt],
    ['Next', message.nextAt],
    ['Workflow', message.workflowId],
    ...message.attempts.flatMap(attemptRows),
  ];
  // A text is someone else's, and control characters in it would act on the terminal.
  const lines = rows.flatMap(([label, value]) =>
    value ? `  ${label.padEnd(11)}${value.replace(/\p{Cc}/gu, ' ')}` : [],
  );
  return [headline(message), ...lines].join('\n');
}
