// Receipts have no fixed layout: the specification gives only an example, and every carrier varies it.
import { decodeText } from '../../domain/text';
import type { Receipt } from '../../domain/wire';
import { printable, readLabels, stateOf } from '../receipt-text';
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

/** The data_coding of a receipt is often that of its message, so only the bytes can tell whether it is UCS-2. */
function textOf(fields: Fields): string {
  const { data } = userDataOf(fields);
  const wide = data.length > 4 && data[0] === 0 && data[1] !== 0 && data[2] === 0;
  return decodeText(data, wide ? 'ucs2' : 'ascii');
}

/** `sender` is our own address, which some carriers put where the handset's belongs. */
export function readReceipt(fields: Fields, sender: string): Receipt {
  const text = textOf(fields);
  const labels = readLabels(text);

  const textWord = labels.stat;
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
    textId: labels.id,
    recipient: recipient && recipient !== sender ? printable(recipient) : undefined,
    state: state === 'failed' && !final ? 'intermediate' : state,
    stat: conflict ? tlvWord : (textWord ?? tlvWord),
    error: labels.err ?? networkError?.toString(),
    raw: text ? raw : raw.trimStart(),
  };
  if (conflict) receipt.conflict = true;
  return receipt;
}
