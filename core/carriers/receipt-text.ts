// The words and labels of a receipt, which SMPP began and the other protocols borrowed.
import type { ReceiptState } from '../domain/wire';

const WORDS: [ReceiptState, string[]][] = [
  ['delivered', ['DELIVRD', 'DELIVERED']],
  ['failed', ['EXPIRED', 'DELETED', 'UNDELIV', 'UNDELIVERABLE', 'UNDELIVERED', 'REJECTD', 'REJECTED', 'FAILED']],
  // ACCEPTD is final in the specification, but carriers send it as a first notice.
  ['intermediate', ['SCHEDULED', 'ENROUTE', 'ACCEPTD', 'ACCEPTED', 'BUFFRED', 'BUFFERED']],
  ['unknown', ['UNKNOWN']],
];
const STATES = new Map(WORDS.flatMap(([state, words]) => words.map((word) => [word, state] as const)));
export const stateOf = (word: string | undefined): ReceiptState | undefined => STATES.get(word?.toUpperCase() ?? '');

/** What follows this label is the customer's text, which may imitate any field. */
const TEXT_LABEL = /(?:^|[^\w])text:/i;
// A value may follow its label after a space, so long as it is not the next label.
const labelled = (label: string): RegExp => new RegExp(`(?:^|[^\\w])${label}:(?:([!-~]+)| +([!-9;-~]+)(?![!-~]))`, 'i');
const ID = labelled('id');
const STAT = labelled('stat');
const ERR = labelled('err');

function valueOf(text: string, label: RegExp): string | undefined {
  const match = label.exec(text);
  return match?.[1] ?? match?.[2];
}

export function readLabels(text: string): { id?: string; stat?: string; err?: string } {
  const textAt = text.search(TEXT_LABEL);
  const head = textAt < 0 ? text : text.slice(0, textAt);
  const stat = valueOf(head, STAT) ?? head.split(' ').find((word) => STATES.has(word));
  return { id: valueOf(head, ID), stat, err: valueOf(head, ERR) };
}

/** PostgreSQL takes no NUL, and a terminal should get no control characters. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[^ -~]/g, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16).padStart(4, '0')}` : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}
