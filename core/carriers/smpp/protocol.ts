// SMPP 3.4, from the side of the sender.
import type { ChannelSettings } from '../../domain/channel';
import type { Priority } from '../../domain/names';
import type { Inbound, Submit } from '../../domain/wire';
import type { Packet, Protocol, Role } from '../protocol';
import { printable } from '../receipt-text';
import { resultReader } from '../results';
import { inboundOf, withHeader } from '../user-data';
import { DATA_CODINGS, encodingOf, senderAddress, userDataOf, writeValidity } from './fields';
import { type Command, ESM_CLASS, NPI, REGISTERED_DELIVERY, sessionPdu, status, TON } from './library';
import { bodyOf, type Fields, type Pdu, readPdu, SMPP_FRAMING, stamp, writeNack, writePdu, writeResponse } from './pdu';
import { readReceipt } from './receipt';
import { bindRefusal, NOT_BOUND, spellStatus, SUBMIT_CODES } from './results';

const VERSION = 0x34;
const BINDS: Record<Role, Command> = { both: 'bind_transceiver', send: 'bind_transmitter', receive: 'bind_receiver' };
/** GSM networks take anything above 0 as priority; others tell the levels apart. */
const PRIORITY_FLAGS: Record<Priority, number> = { low: 0, medium: 1, high: 2 };
/** The bits of esm_class that tell a notice from a message (section 5.2.12). */
const MESSAGE_TYPE = 0x3c;
const TRY_LATER = status('X_T_APPN');
const UNKNOWN_COMMAND = status('INVCMDID');
const OTHER: Packet = { kind: 'other' };

export function smppProtocol(settings: Extract<ChannelSettings, { protocol: 'smpp' }>): Protocol {
  const sender = senderAddress(settings.sender);
  const resultOf = resultReader(SUBMIT_CODES, settings.resultCodes, spellStatus);

  function writeSubmit(submit: Submit): Buffer {
    const sar = settings.longMessages === 'sar' ? submit.concat : undefined;
    const fields: Fields = {
      service_type: settings.serviceType,
      source_addr_ton: sender.ton,
      source_addr_npi: sender.npi,
      source_addr: sender.address,
      dest_addr_ton: TON.INTERNATIONAL,
      dest_addr_npi: NPI.ISDN,
      destination_addr: submit.to.startsWith('+') ? submit.to.slice(1) : submit.to,
      esm_class: submit.concat && !sar ? ESM_CLASS.UDH_INDICATOR : 0,
      priority_flag: PRIORITY_FLAGS[submit.priority],
      validity_period: writeValidity(submit.validityMs),
      registered_delivery: REGISTERED_DELIVERY.FINAL,
      data_coding: DATA_CODINGS[submit.encoding],
      short_message: sar ? submit.data : withHeader(submit),
    };
    const tlvs = sar && {
      sar_msg_ref_num: sar.reference,
      sar_total_segments: sar.total,
      sar_segment_seqnum: sar.number,
    };
    return writePdu('submit_sm', fields, tlvs);
  }

  function readResult({ command, status: code, sequence, fields }: Pdu): Packet {
    const emptyNack = code === 0 && command === 'generic_nack';
    const result = emptyNack
      ? { kind: 'unknown' as const, code: spellStatus(code) }
      : resultOf(code, printable(fields.message_id ?? '').trim());
    return { kind: 'result', sequence, result, rebind: code === NOT_BOUND && result.kind === 'throttled' };
  }

  function readInbound(fields: Fields): Inbound {
    const coding = fields.data_coding ?? 0;
    const addresses = { from: printable(fields.source_addr ?? ''), to: printable(fields.destination_addr ?? '') };
    return inboundOf(addresses, coding, encodingOf(coding, settings.alphabet), userDataOf(fields));
  }

  function readDelivery(fields: Fields, frame: Buffer): Packet {
    // A body that ends before its text could be anything. Refused, it would only come again.
    if (fields.data_coding === undefined) {
      return { kind: 'receipt', receipt: { state: 'unknown', raw: printable(bodyOf(frame).toString('latin1')) } };
    }
    if ((fields.esm_class ?? 0) & MESSAGE_TYPE)
      return { kind: 'receipt', receipt: readReceipt(fields, sender.address) };
    return { kind: 'inbound', inbound: readInbound(fields) };
  }

  function read(frame: Buffer): Packet {
    const pdu = readPdu(frame);
    switch (pdu.command) {
      case 'submit_sm_resp':
      case 'generic_nack':
        return readResult(pdu);
      case 'deliver_sm':
      case 'data_sm':
        return readDelivery(pdu.fields, frame);
      case 'bind_transceiver_resp':
      case 'bind_transmitter_resp':
      case 'bind_receiver_resp':
        return pdu.status === 0 ? { kind: 'bound' } : bindRefusal(pdu.status);
      case 'enquire_link':
        return { kind: 'request', reply: writeResponse(frame, 0) };
      case 'unbind':
        return { kind: 'unbind', reply: writeResponse(frame, 0) };
      case 'unbind_resp':
        return { kind: 'unbind' };
      case 'alert_notification':
        return OTHER;
      default:
        return pdu.isResponse ? OTHER : { kind: 'request', reply: writeNack(frame, UNKNOWN_COMMAND) };
    }
  }

  return {
    framing: SMPP_FRAMING,
    sendingRole: settings.bind === 'pair' ? 'send' : 'both',
    bind: (role) =>
      sessionPdu(BINDS[role], {
        system_id: settings.account,
        password: settings.password ?? '',
        system_type: settings.systemType,
        interface_version: VERSION,
      }),
    unbind: () => sessionPdu('unbind'),
    keepAlive: () => sessionPdu('enquire_link'),
    submit: writeSubmit,
    stamp,
    read,
    acknowledge: (frame, stored) => writeResponse(frame, stored ? 0 : TRY_LATER, ''),
  };
}
