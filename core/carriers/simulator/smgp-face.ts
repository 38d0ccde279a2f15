// SMGP 3.0, from the side of the carrier.
import { beijingTime, CODINGS } from '../china/fields';
import { commandOf, sequenceOf, stamp } from '../china/layout';
import * as smgp from '../china/smgp-packets';
import { withHeader } from '../user-data';
import {
  acceptanceDigest,
  codeOf,
  type Codes,
  digestChecker,
  onWire,
  recipientOf,
  reportTime,
  submission,
} from './china-face';
import type { BindAnswer, Delivery, Face, Request } from './face';

const STATUSES: Record<BindAnswer, number> = {
  accepted: 0,
  wrongAccount: 21,
  wrongPassword: 21,
  wrongVersion: 22,
  alreadyBound: 2,
};
const RESULTS: Codes = { accepted: 0, throttled: 1, refused: 47, settings: 46, error: 128, notBound: 1 };
const MALFORMED = 10;
const OUTCOMES: Record<Delivery, string> = {
  delivered: 'stat:DELIVRD err:000',
  failed: 'stat:EXPIRED err:001',
  vacant: 'stat:UNDELIV err:640',
};
const NO_TEXT = '000'.padEnd(20, '\0');

/** Twenty digits, two to a byte. */
const idOf = (serial: number): string => String(serial).padStart(20, '0');

function read(frame: Buffer): Request {
  switch (commandOf(frame)) {
    case smgp.SUBMIT.command: {
      const submit = smgp.SUBMIT.read(frame);
      const udhi = smgp.readOption(submit.rest, smgp.TAGS.udhi);
      const request = submission(submit, submit.wantsReport === 1, udhi);
      return request ?? { kind: 'other', reply: smgp.SUBMIT_RESP.answer(frame, { result: MALFORMED }) };
    }
    case smgp.DELIVER_RESP.command:
      return {
        kind: 'acknowledgement',
        sequence: sequenceOf(frame),
        stored: smgp.DELIVER_RESP.read(frame).result === 0,
      };
    case smgp.LOGIN.command: {
      const login = smgp.LOGIN.read(frame);
      return {
        kind: 'bind',
        role: smgp.ROLES[login.mode ?? 0] ?? 'send',
        account: login.account ?? '',
        hasPassword: digestChecker(login, smgp.LOGIN.body.table.account.bytes, smgp.DIGEST_NULS),
        wrongVersion: login.version !== smgp.SMGP_VERSION,
      };
    }
    case smgp.ACTIVE_TEST.command:
      return { kind: 'other', reply: smgp.ACTIVE_TEST.answer(frame) };
    case smgp.EXIT.command:
      return { kind: 'unbind', reply: smgp.EXIT.answer(frame) };
    default:
      return { kind: 'other' };
  }
}

export function smgpFace(password?: string): Face {
  let delivers = 0;
  const deliver: typeof smgp.DELIVER.write = (values, options) =>
    smgp.DELIVER.write({ id: idOf(++delivers), receivedAt: beijingTime(Date.now()), ...values }, options);

  return {
    framing: smgp.SMGP_FRAMING,
    alphabet: 'ucs2',
    read,
    stamp,
    idOf,
    answerBind(frame, answer) {
      const proof = acceptanceDigest(smgp.LOGIN_RESP.body.table.status.bytes, smgp.LOGIN.read(frame).digest, password);
      const digest = answer === 'accepted' ? proof : '';
      return smgp.LOGIN_RESP.answer(frame, { status: STATUSES[answer], digest, version: smgp.SMGP_VERSION });
    },
    answerSubmit: (frame, answer, id) => smgp.SUBMIT_RESP.answer(frame, { id, result: codeOf(RESULTS, answer) }),
    receipt(part, id, delivery) {
      const time = reportTime();
      const text = ` sub:001 dlvrd:001 submit date:${time} done date:${time} ${OUTCOMES[delivery]} text:${NO_TEXT}`;
      const content = smgp.REPORT_HEAD.write({ label: 'id:', id }, 0, Buffer.from(text, 'latin1'));
      return deliver({ isReport: 1, from: recipientOf(part.to, false), to: part.from, content });
    },
    inbound: (part) =>
      deliver(
        { coding: CODINGS[part.encoding], from: onWire(part.from, false), to: part.to, content: withHeader(part) },
        part.concat && smgp.writeOption(smgp.TAGS.udhi, [1]),
      ),
  };
}
