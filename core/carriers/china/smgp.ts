// SMGP 3.0 (China Telecom), from the side of the sender.
import type { ChannelSettings } from '../../domain/channel';
import type { Submit } from '../../domain/wire';
import type { Packet, Protocol, Role } from '../protocol';
import { printable, readLabels, stateOf } from '../receipt-text';
import { type CodeTable, loginResult, type Refusals, resultReader } from '../results';
import { withHeader } from '../user-data';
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
import { commandOf, EMPTY, responseTo, sequenceOf, stamp } from './layout';
import * as smgp from './smgp-packets';

const BUSY = 1;
const TO_HANDSET = 6;
const BAD_FORMAT = 34;
const RESULTS: CodeTable = {
  throttled: [BUSY, 2],
  refused: [36, 37, 39, 47, 58],
  // Times are spelt alike for every message. A closed hour or a spent quota lasts, and needs an alert.
  settings: [10, 11, 20, 21, 22, 30, 31, 32, 33, BAD_FORMAT, 35, 38, 40, 43, 44, 45, 46, 48, 49, 69, 73, 74, 75, 76],
};
const REFUSALS: Refusals = { 2: 'links', 10: 'malformed', 20: 'address', 21: 'password', 22: 'version', 76: 'account' };

function readReport(content: Buffer, recipient: string | undefined): Packet | undefined {
  const { id, rest = EMPTY } = smgp.REPORT_HEAD.read(content);
  if (id === undefined) return undefined;
  const text = rest.toString('latin1');
  let { stat, err } = readLabels(text);
  if (stat === undefined) {
    const placed = smgp.REPORT_TAIL.read(rest);
    // Only a known word shows that the values are in their places.
    if (stateOf(placed.stat)) ({ stat, err } = placed);
  }
  // Unlike CMPP's, this ACCEPTD says that the subscriber has the text.
  const state = stat?.toUpperCase() === 'ACCEPTD' ? 'delivered' : reportState(stat ?? '');
  const unpadded = text.slice(0, rest.findLastIndex((byte) => byte !== 0) + 1);
  const raw = `id:${id}${printable(unpadded)}`;
  return {
    kind: 'receipt',
    receipt: {
      id,
      recipient: recipient ? printable(recipient) : undefined,
      state,
      stat,
      error: err && printable(err),
      raw,
    },
  };
}

const fixedOption = (tag: number, value: string | undefined, bytes: number): Buffer =>
  value ? smgp.writeOption(tag, Buffer.from(value.padEnd(bytes, '\0'), 'latin1')) : EMPTY;

export function smgpProtocol(settings: Extract<ChannelSettings, { protocol: 'smgp' }>): Protocol {
  const { account, password = '', sender } = settings;
  // Under GBK, which every gateway takes, only the odd message goes in another format.
  const ownCodes = settings.alphabet === 'gbk' ? { [BAD_FORMAT]: 'refused' as const } : undefined;
  const resultOf = resultReader(RESULTS, { ...ownCodes, ...settings.resultCodes });
  const options = Buffer.concat([
    fixedOption(smgp.TAGS.corpId, settings.corpId, 8),
    fixedOption(smgp.TAGS.productId, settings.productId, 21),
  ]);

  function writeLogin(role: Role): Buffer {
    const timestamp = timestampOf(Date.now());
    const padTo = settings.padAccount ? smgp.LOGIN.body.table.account.bytes : 0;
    const digest = loginDigest({ account, password, timestamp, padTo }, smgp.DIGEST_NULS);
    return smgp.LOGIN.write({ account, digest, mode: smgp.ROLES.indexOf(role), timestamp, version: smgp.SMGP_VERSION });
  }

  function optionsOf({ concat }: Submit): Buffer {
    if (!concat) return options;
    return Buffer.concat([
      smgp.writeOption(smgp.TAGS.udhi, [1]),
      smgp.writeOption(smgp.TAGS.parts, [concat.total]),
      smgp.writeOption(smgp.TAGS.part, [concat.number]),
      options,
    ]);
  }

  const writeSubmit = (submit: Submit): Buffer =>
    smgp.SUBMIT.write(
      {
        type: TO_HANDSET,
        wantsReport: 1,
        priority: settings.priorities[submit.priority],
        serviceId: settings.serviceId,
        feeType: settings.feeType,
        feeCode: settings.feeCode,
        fixedFee: settings.fixedFee,
        coding: CODINGS[submit.encoding],
        expiry: settings.sendValidity ? writeExpiry(submit) : '',
        from: sender,
        feeNumber: settings.feeNumber,
        recipients: 1,
        to: writeNumber(submit.to, settings.countryCode),
        content: withHeader(submit),
      },
      optionsOf(submit),
    );

  function readDeliver(frame: Buffer): Packet {
    const { isReport, from, to, coding, content, rest } = smgp.DELIVER.read(frame);
    if (!content) return unreadable(frame);
    if (!isReport) return readInbound({ from, to, coding, udhi: smgp.readOption(rest, smgp.TAGS.udhi) }, content);
    return readReport(content, from === sender ? to : from) ?? unreadable(frame);
  }

  function read(frame: Buffer): Packet {
    switch (commandOf(frame)) {
      case smgp.SUBMIT_RESP.command: {
        const { id, result } = smgp.SUBMIT_RESP.read(frame);
        return { kind: 'result', sequence: sequenceOf(frame), result: resultOf(result, id) };
      }
      case smgp.DELIVER.command:
        return readDeliver(frame);
      case smgp.LOGIN_RESP.command:
        return loginResult(smgp.LOGIN_RESP.read(frame).status, REFUSALS);
      case smgp.ACTIVE_TEST.command:
        return { kind: 'request', reply: smgp.ACTIVE_TEST.answer(frame) };
      case smgp.EXIT.command:
        return { kind: 'unbind', reply: smgp.EXIT.answer(frame) };
      case responseTo(smgp.EXIT.command):
        return { kind: 'unbind' };
      default:
        return { kind: 'other' };
    }
  }

  return {
    framing: smgp.SMGP_FRAMING,
    sendingRole: settings.bind === 'pair' ? 'send' : 'both',
    bind: writeLogin,
    unbind: () => smgp.EXIT.write(),
    keepAlive: () => smgp.ACTIVE_TEST.write(),
    submit: writeSubmit,
    stamp,
    read,
    // A Deliver opens with its own id, as its response does.
    acknowledge: (frame, stored) =>
      smgp.DELIVER_RESP.answer(frame, { id: smgp.DELIVER_RESP.read(frame).id, result: stored ? 0 : BUSY }),
  };
}
