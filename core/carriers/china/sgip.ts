// SGIP 1.2 (China Unicom), from the side of the sender.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { ChannelSettings } from '../../domain/channel';
import type { ReceiptState, Submit } from '../../domain/wire';
import type { Packet, Protocol } from '../protocol';
import { printable } from '../receipt-text';
import { type CodeTable, loginResult, type Refusals, resultReader } from '../results';
import { withHeader } from '../user-data';
import { CODINGS, readInbound, unreadable, writeExpiry, writeNumber } from './fields';
import { commandOf, isResponse, responseTo } from './layout';
import * as sgip from './sgip-packets';

type Settings = Extract<ChannelSettings, { protocol: 'sgip' }>;

const CODES = { wrongLogin: 1, secondBind: 2, wrongLoginType: 4, unknownCommand: 7, busy: 11 };
const RESULTS: CodeTable = {
  throttled: [CODES.secondBind, 3, CODES.busy, 21, 33, 34, 88],
  refused: [6, 8, 22, 23],
  settings: [1, 4, 5, 7, 10, 13, 14, 19, 93],
};
const REFUSALS: Refusals = { 1: 'password', 2: 'links', 3: 'links', 4: 'malformed', 34: 'logins', 93: 'account' };
/** By State. */
const STATES: ReceiptState[] = ['delivered', 'intermediate', 'failed'];
const ALWAYS_REPORT = 1;

const NODE = /^3\d{9}$/;
const FIRST_NODE = 3_000_000_000;

/** A node number is 3, an area code and the enterprise code. The account is often one or the other. */
function identityOf({ nodeId, corpId, account }: Settings): { node: number; corpId: string } {
  const node = nodeId ?? (NODE.test(account) ? Number(account) : undefined);
  corpId ??= node?.toString().slice(-5) ?? (/^\d{1,5}$/.test(account) ? account : '00000');
  return { node: node ?? FIRST_NODE + Number(corpId), corpId };
}

const sha256 = (text: string): Buffer => createHash('sha256').update(text, 'latin1').digest();
const respond = (frame: Buffer, result: number): Buffer => sgip.RESPONSE.answer(frame, { result });

function readReport(frame: Buffer): Packet {
  const { id, type, recipient: named = '', state: code, error } = sgip.REPORT.read(frame);
  if (code === undefined) return unreadable(frame);
  // The other type is about a Deliver that passed between gateways.
  if (type !== 0) return { kind: 'request', reply: respond(frame, 0) };
  const state = STATES[code] ?? 'unknown';
  const recipient = printable(named);
  const raw = `SubmitSequenceNumber:${id} UserNumber:${recipient} State:${code} ErrorCode:${error ?? ''}`;
  return {
    kind: 'receipt',
    receipt: {
      id,
      recipient: recipient || undefined,
      state,
      error: state === 'failed' ? error?.toString() : undefined,
      raw,
    },
  };
}

export function sgipProtocol(settings: Settings): Protocol {
  const { account, password = '', listen } = settings;
  const { node, corpId } = identityOf(settings);
  const resultOf = resultReader(RESULTS, settings.resultCodes);
  // A field is read without the spaces around it.
  const expected = sha256((settings.listenPassword ?? password).trim());

  function writeSubmit(submit: Submit): Buffer {
    const frame = sgip.SUBMIT.write({
      from: settings.sender,
      feeNumber: settings.feeNumber,
      recipients: 1,
      to: writeNumber(submit.to, true),
      corpId,
      serviceId: settings.serviceId,
      feeType: settings.feeType,
      feeCode: settings.feeCode,
      givenValue: '0',
      agentFlag: settings.agentFlag,
      cause: settings.mtFlag,
      priority: settings.priorities[submit.priority],
      expiry: settings.sendValidity ? writeExpiry(submit) : '',
      reportFlag: ALWAYS_REPORT,
      udhi: submit.concat ? 1 : 0,
      coding: CODINGS[submit.encoding],
      content: withHeader(submit),
    });
    return sgip.numbered(frame, node, submit.epoch);
  }

  function readLogin(frame: Buffer): Packet {
    const login = sgip.BIND.read(frame);
    const known =
      login.password !== undefined &&
      timingSafeEqual(sha256(login.password), expected) &&
      login.account === (listen?.account ?? account);
    const rightType = login.type === sgip.LOGIN_TYPES.fromGateway;
    const result = !known ? CODES.wrongLogin : rightType ? 0 : CODES.wrongLoginType;
    return {
      kind: 'login',
      valid: result === 0,
      reply: (repeated) => respond(frame, repeated ? CODES.secondBind : result),
    };
  }

  function read(frame: Buffer): Packet {
    switch (commandOf(frame)) {
      case responseTo(sgip.SUBMIT.command): {
        const code = sgip.RESPONSE.read(frame).result;
        const result = resultOf(code, sgip.idOf(frame));
        const rebind = code === CODES.secondBind && result.kind === 'throttled';
        return { kind: 'result', sequence: sgip.counterOf(frame), result, rebind };
      }
      case sgip.REPORT.command:
        return readReport(frame);
      case sgip.DELIVER.command: {
        const deliver = sgip.DELIVER.read(frame);
        return deliver.content ? readInbound(deliver, deliver.content) : unreadable(frame);
      }
      case sgip.BIND.command:
        return readLogin(frame);
      case responseTo(sgip.BIND.command):
        // A refusal in CMPP or SMGP has this command too, and a zero where the result belongs.
        return { ...loginResult(sgip.RESPONSE.read(frame).result, REFUSALS), sequence: sgip.counterOf(frame) };
      case sgip.UNBIND.command:
        return { kind: 'unbind', reply: sgip.UNBIND.answer(frame) };
      case responseTo(sgip.UNBIND.command):
        return { kind: 'unbind' };
      case sgip.USER_REPORT.command:
        return { kind: 'request', reply: respond(frame, 0) };
      default:
        return isResponse(frame) ? { kind: 'other' } : { kind: 'request', reply: respond(frame, CODES.unknownCommand) };
    }
  }

  return {
    framing: sgip.SGIP_FRAMING,
    sendingRole: 'send',
    callsBack: { listen },
    bind: () => sgip.numbered(sgip.BIND.write({ type: sgip.LOGIN_TYPES.toGateway, account, password }), node),
    unbind: () => sgip.numbered(sgip.UNBIND.write(), node),
    submit: writeSubmit,
    stamp: sgip.counterOf,
    ownId: sgip.idOf,
    read,
    acknowledge: (frame, stored) => respond(frame, stored ? 0 : CODES.busy),
  };
}
