// SMPP 3.4, from the side of the carrier.
import { MINUTE_MS } from '../../domain/duration';
import type { Role } from '../protocol';
import { DATA_CODINGS, encodingOf, readValidity, userDataOf } from '../smpp/fields';
import { ESM_CLASS, NPI, REGISTERED_DELIVERY, status, TON } from '../smpp/library';
import { type Fields, readPdu, SMPP_FRAMING, stamp, writeNack, writePdu, writeResponse } from '../smpp/pdu';
import { withHeader } from '../user-data';
import type { BindAnswer, Delivery, Face, Request, SubmitAnswer } from './face';

const STATUSES: Record<BindAnswer | Exclude<SubmitAnswer, number>, number> = {
  accepted: status('OK'),
  wrongAccount: status('INVSYSID'),
  wrongPassword: status('INVPASWD'),
  wrongVersion: status('BINDFAIL'),
  alreadyBound: status('ALYBND'),
  throttled: status('THROTTLED'),
  refused: status('INVDSTADR'),
  settings: status('INVSRCADR'),
  error: status('SYSERR'),
  notBound: status('INVBNDSTS'),
};

/** The errors are GSM's own: 27 is an absent subscriber, and 1 an unknown one. */
const OUTCOMES: Record<Delivery, string> = {
  delivered: 'stat:DELIVRD err:000',
  failed: 'stat:UNDELIV err:027',
  vacant: 'stat:UNDELIV err:001',
};

let lastDate = { minute: 0, text: '' };

/** YYMMDDhhmm in UTC. Formatting a date costs more than the rest of a receipt, so it is done once a minute. */
function receiptDate(): string {
  const minute = Math.floor(Date.now() / MINUTE_MS);
  if (minute !== lastDate.minute) {
    lastDate = { minute, text: new Date(minute * MINUTE_MS).toISOString().replace(/\D/g, '').slice(2, 12) };
  }
  return lastDate.text;
}

function readBind(role: Role, fields: Fields): Request {
  return { kind: 'bind', role, account: fields.system_id ?? '', hasPassword: (known) => known === fields.password };
}

function readSubmit(fields: Fields): Request {
  const { data, concat } = userDataOf(fields);
  return {
    kind: 'submit',
    wantsReceipt: ((fields.registered_delivery ?? 0) & REGISTERED_DELIVERY.FINAL) !== 0,
    part: {
      from: fields.source_addr ?? '',
      to: fields.destination_addr ?? '',
      encoding: encodingOf(fields.data_coding ?? 0, 'gsm'),
      data,
      concat,
      priority: fields.priority_flag ?? 0,
      validityMs: readValidity(fields.validity_period ?? ''),
    },
  };
}

function read(frame: Buffer): Request {
  const pdu = readPdu(frame);
  switch (pdu.command) {
    case 'submit_sm': {
      const { source_addr: from = '', destination_addr: to = '' } = pdu.fields;
      // Both come back in the receipt, and SMPP allows an address 20 characters.
      if (from.length > 20) return { kind: 'other', reply: writeResponse(frame, STATUSES.settings) };
      if (to.length > 20 || !to) return { kind: 'other', reply: writeResponse(frame, STATUSES.refused) };
      return readSubmit(pdu.fields);
    }
    case 'deliver_sm_resp':
    case 'generic_nack':
      return { kind: 'acknowledgement', sequence: pdu.sequence, stored: pdu.status === 0 };
    case 'bind_transceiver':
      return readBind('both', pdu.fields);
    case 'bind_transmitter':
      return readBind('send', pdu.fields);
    case 'bind_receiver':
      return readBind('receive', pdu.fields);
    case 'enquire_link':
      return { kind: 'other', reply: writeResponse(frame, 0) };
    case 'unbind':
      return { kind: 'unbind', reply: writeResponse(frame, 0) };
    default:
      return { kind: 'other', reply: pdu.isResponse ? undefined : writeNack(frame, status('INVCMDID')) };
  }
}

function deliver(from: string, to: string, esmClass: number, coding: number, data: Buffer): Buffer {
  return writePdu('deliver_sm', {
    source_addr_ton: TON.INTERNATIONAL,
    source_addr_npi: NPI.ISDN,
    source_addr: from,
    destination_addr: to,
    esm_class: esmClass,
    data_coding: coding,
    short_message: data,
  });
}

export const smppFace: Face = {
  framing: SMPP_FRAMING,
  alphabet: 'gsm',
  read,
  stamp,
  answerBind: (frame, answer) =>
    writeResponse(frame, STATUSES[answer], answer === 'accepted' ? 'simulator' : undefined),
  answerSubmit(frame, answer, id) {
    const code = typeof answer === 'number' ? answer : STATUSES[answer];
    return writeResponse(frame, code, code === 0 ? id : undefined);
  },
  receipt(part, id, delivery) {
    const date = receiptDate();
    const count = delivery === 'delivered' ? '001' : '000';
    const text = `id:${id} sub:001 dlvrd:${count} submit date:${date} done date:${date} ${OUTCOMES[delivery]} text:`;
    return deliver(part.to, part.from, ESM_CLASS.MC_DELIVERY_RECEIPT, 0, Buffer.from(text, 'latin1'));
  },
  inbound: (part) =>
    deliver(
      part.from,
      part.to,
      part.concat ? ESM_CLASS.UDH_INDICATOR : 0,
      DATA_CODINGS[part.encoding],
      withHeader(part),
    ),
};
