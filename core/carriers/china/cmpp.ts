// CMPP 2.0 and 3.0 (China Mobile), from the side of the sender.
import type { ChannelSettings } from '../../domain/channel';
import type { Submit } from '../../domain/wire';
import type { Packet, Protocol } from '../protocol';
import { printable } from '../receipt-text';
import { type CodeTable, loginResult, type Refusals, resultReader } from '../results';
import { withHeader } from '../user-data';
import {
  ACTIVE_TEST,
  ACTIVE_TEST_RESP,
  CMPP,
  CMPP_FRAMING,
  CMPP_VERSIONS,
  CONNECT,
  DIGEST_NULS,
  TERMINATE,
} from './cmpp-packets';
import {
  CODINGS,
  loginDigest,
  readInbound,
  reportState,
  timestampOf,
  unreadable,
  writeExpiry,
  writeNumber,
} from './fields';
import { commandOf, responseTo, sequenceOf, stamp } from './layout';

const FLOW_CONTROL = 8;
/** From 9 up, 2.0 leaves the results to the vendor. */
const RESULTS: Record<keyof typeof CMPP, CodeTable> = {
  cmpp2: { throttled: [FLOW_CONTROL], refused: [4, 6], settings: [1, 2, 5, 7] },
  cmpp3: { throttled: [FLOW_CONTROL], refused: [4, 6, 9, 13], settings: [1, 2, 5, 7, 10, 11, 12] },
};
const REFUSALS: Refusals = { 1: 'malformed', 2: 'address', 3: 'password', 4: 'version' };

function readReport(content: Buffer, subscriber: string | undefined): Packet | undefined {
  const { report } = content.length >= CMPP.cmpp3.report.bytes ? CMPP.cmpp3 : CMPP.cmpp2;
  const { id, stat: word, submitTime = '', doneTime = '', recipient: named } = report.read(content);
  if (id === undefined || word === undefined) return undefined;
  const stat = printable(word);
  const recipient = printable(named || subscriber || '') || undefined;
  const raw = `Msg_Id:${id} Stat:${stat} ${printable(`Submit_time:${submitTime} Done_time:${doneTime}`)} Dest_terminal_Id:${recipient ?? ''}`;
  return { kind: 'receipt', receipt: { id, recipient, state: reportState(stat), stat, raw } };
}

export function cmppProtocol(settings: Extract<ChannelSettings, { protocol: 'cmpp2' | 'cmpp3' }>): Protocol {
  const { protocol, account, password = '' } = settings;
  const packets = CMPP[protocol];
  const resultOf = resultReader(RESULTS[protocol], settings.resultCodes);

  function writeConnect(): Buffer {
    const timestamp = timestampOf(Date.now());
    const padTo = settings.padAccount ? CONNECT.body.table.account.bytes : 0;
    const digest = loginDigest({ account, password, timestamp, padTo }, DIGEST_NULS);
    return CONNECT.write({ account, digest, version: CMPP_VERSIONS[protocol], timestamp });
  }

  const writeSubmit = (submit: Submit): Buffer =>
    packets.submit.write({
      parts: submit.concat?.total ?? 1,
      part: submit.concat?.number ?? 1,
      wantsReport: 1,
      priority: settings.priorities[submit.priority],
      serviceId: settings.serviceId,
      feeUserType: settings.feeUserType,
      feeNumber: settings.feeNumber,
      udhi: submit.concat ? 1 : 0,
      coding: CODINGS[submit.encoding],
      corpId: settings.corpId ?? account,
      feeType: settings.feeType,
      feeCode: settings.feeCode,
      expiry: settings.sendValidity ? writeExpiry(submit) : '',
      from: settings.sender,
      recipients: 1,
      to: writeNumber(submit.to, settings.countryCode),
      content: withHeader(submit),
    });

  /** A gateway answers in its own version's shape, whichever was asked for. Its digest is too varied to check. */
  function readConnectResp(frame: Buffer): Packet {
    const bytes = frame.length - CMPP_FRAMING.headerBytes;
    const wide = CMPP.cmpp3.connectResp;
    const isWide = bytes === wide.body.bytes || (protocol === 'cmpp3' && bytes > wide.body.bytes);
    // A bare status of four bytes must not be read by its first.
    const { status } = (isWide || bytes === wide.body.table.status.bytes ? wide : CMPP.cmpp2.connectResp).read(frame);
    return loginResult(status, REFUSALS);
  }

  function readDeliver(frame: Buffer): Packet {
    const deliver = packets.deliver.read(frame);
    if (!deliver.content) return unreadable(frame);
    if (!deliver.isReport) return readInbound(deliver, deliver.content);
    return readReport(deliver.content, deliver.from) ?? unreadable(frame);
  }

  function read(frame: Buffer): Packet {
    switch (commandOf(frame)) {
      case packets.submitResp.command: {
        const { id, result } = packets.submitResp.read(frame);
        return { kind: 'result', sequence: sequenceOf(frame), result: resultOf(result, id) };
      }
      case packets.deliver.command:
        return readDeliver(frame);
      case packets.connectResp.command:
        return readConnectResp(frame);
      case ACTIVE_TEST.command:
        return { kind: 'request', reply: ACTIVE_TEST_RESP.answer(frame) };
      case TERMINATE.command:
        return { kind: 'unbind', reply: TERMINATE.answer(frame) };
      case responseTo(TERMINATE.command):
        return { kind: 'unbind' };
      default:
        return { kind: 'other' };
    }
  }

  return {
    framing: CMPP_FRAMING,
    sendingRole: 'both',
    bind: writeConnect,
    unbind: () => TERMINATE.write(),
    keepAlive: () => ACTIVE_TEST.write(),
    submit: writeSubmit,
    stamp,
    read,
    // A DELIVER opens with its own id, as its response does.
    acknowledge: (frame, stored) =>
      packets.deliverResp.answer(frame, { id: packets.deliverResp.read(frame).id, result: stored ? 0 : FLOW_CONTROL }),
  };
}
