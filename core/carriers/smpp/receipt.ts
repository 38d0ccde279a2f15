// Receipts have no fixed layout: the specification gives only an example, and every carrier varies it.
import { decodeText } from '../../domain/text';
import type { Receipt, ReceiptState } from '../../domain/wire';
import { userDataOf } from './fields';
import { ESM_CLASS } from './library';
import type { Fields } from './pdu';

/** The word for each message_state (section 5.2.28). */
const STATE_WORDS = [
  'SCHEDULED',
  'ENROUTE',
  'DELIVRD',
  'EXPIRED',
  'DELETED',
  'UNDELIV',
  'ACCEPTD',
  'UNKNOWN',
  'REJECTD',
];

const WORDS: [ReceiptState, string[]][] = [
  ['delivered', ['DELIVRD', 'DELIVERED']],
  ['failed', ['EXPIRED', 'DELETED', 'UNDELIV', 'UNDELIVERABLE', 'UNDELIVERED', 'REJECTD', 'REJECTED', 'FAILED']],
  // ACCEPTD is final in the specification, but carriers send it as a first notice.
  ['intermediate', ['SCHEDULED', 'ENROUTE', 'ACCEPTD', 'ACCEPTED', 'BUFFRED', 'BUFFERED']],
  ['unknown', ['UNKNOWN']],
];
const STATES = new Map(WORDS.flatMap(([state, words]) => words.map((word) => [word, state] as const)));
const stateOf = (word: string | undefined): ReceiptState | undefined => STATES.get(word?.toUpperCase() ?? '');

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

/** PostgreSQL takes no NUL, and a terminal should get no control characters. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[^ -~]/g, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16).padStart(4, '0')}` : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}

/** The data_coding of a receipt is often that of its message, so only the bytes can tell whether it is UCS-2. */
function textOf(fields: Fields): string {
  const { data } = userDataOf(fields);
  const wide = data.length > 4 && data[0] === 0 && data[1] !== 0 && data[2] === 0;
  return decodeText(data, wide ? 'ucs2' : 'ascii');
}

/** `sender` is our own address, which some carriers put where the handset's belongs. */
export function readReceipt(fields: Fields, sender: string): Receipt {
  const text = textOf(fields);
  const textAt = text.search(TEXT_LABEL);
  const head = textAt < 0 ? text : text.slice(0, textAt);

  const textWord = valueOf(head, STAT) ?? head.split(' ').find((word) => STATES.has(word));
  const tlvWord = fields.message_state === undefined ? undefined : STATE_WORDS[fields.message_state];
  const textState = stateOf(textWord);
  const tlvState = stateOf(tlvWord);
  const conflict = textState !== undefined && tlvState !== undefined && textState !== tlvState;
  const state = tlvState ?? textState ?? 'unknown';
  // Any other kind of notice reports on one try: the carrier goes on, and a resend would be a duplicate.
  const final = ((fields.esm_class ?? 0) & ESM_CLASS.MC_DELIVERY_RECEIPT) !== 0;

  const id = printable(fields.receipted_message_id ?? '').trim();
  const networkError = fields.network_error_code?.length === 3 ? fields.network_error_code.readUInt16BE(1) : undefined;
  let raw = printable(text);
  if (id) raw += ` [receipted_message_id:${id}]`;
  if (fields.message_state !== undefined) raw += ` [message_state:${fields.message_state}]`;
  if (networkError !== undefined) raw += ` [network_error_code:${networkError}]`;

  const recipient = fields.source_addr === sender ? fields.destination_addr : fields.source_addr;
  const receipt: Receipt = {
    id: id || undefined,
    textId: valueOf(head, ID),
    recipient: recipient && recipient !== sender ? printable(recipient) : undefined,
    state: state === 'failed' && !final ? 'intermediate' : state,
    stat: conflict ? tlvWord : (textWord ?? tlvWord),
    error: valueOf(head, ERR) ?? networkError?.toString(),
    raw: text ? raw : raw.trimStart(),
  };
  if (conflict) receipt.conflict = true;
  return receipt;
}
