// SGIP 1.2, from the side of the carrier.
import { CODINGS } from '../china/fields';
import { commandOf, responseTo } from '../china/layout';
import * as sgip from '../china/sgip-packets';
import { withHeader } from '../user-data';
import { codeOf, type Codes, onWire, recipientOf, submission } from './china-face';
import type { BindAnswer, Delivery, Face, Request } from './face';

const NODE = 101_001;
const STATUSES: Record<BindAnswer, number> = {
  accepted: 0,
  wrongAccount: 1,
  wrongPassword: 1,
  wrongVersion: 4,
  alreadyBound: 3,
};
const RESULTS: Codes = { accepted: 0, throttled: 11, refused: 6, settings: 13, error: 32, notBound: 2 };
const MALFORMED = 5;
const OUTCOMES: Record<Delivery, { state: number; error: number }> = {
  delivered: { state: 0, error: 0 },
  failed: { state: 2, error: 25 },
  vacant: { state: 2, error: 29 },
};

const succeeded = (frame: Buffer): boolean => sgip.RESPONSE.read(frame).result === 0;

function read(frame: Buffer): Request {
  switch (commandOf(frame)) {
    case sgip.SUBMIT.command: {
      const submit = sgip.SUBMIT.read(frame);
      const request = submission(submit, submit.reportFlag === 1);
      return request ?? { kind: 'other', reply: sgip.RESPONSE.answer(frame, { result: MALFORMED }) };
    }
    case responseTo(sgip.REPORT.command):
    case responseTo(sgip.DELIVER.command):
      return { kind: 'acknowledgement', sequence: sgip.counterOf(frame), stored: succeeded(frame) };
    case sgip.BIND.command: {
      const { type, account = '', password } = sgip.BIND.read(frame);
      const wrongVersion = type !== sgip.LOGIN_TYPES.toGateway;
      return {
        kind: 'bind',
        role: 'send',
        account,
        password,
        hasPassword: (known) => known === password,
        wrongVersion,
      };
    }
    case responseTo(sgip.BIND.command):
      return { kind: 'called', accepted: succeeded(frame) };
    case sgip.UNBIND.command:
      return { kind: 'unbind', reply: sgip.UNBIND.answer(frame) };
    default:
      return { kind: 'other' };
  }
}

export const sgipFace: Face = {
  framing: sgip.SGIP_FRAMING,
  alphabet: 'ucs2',
  read,
  stamp: (request) => sgip.counterOf(sgip.numbered(request, NODE)),
  idOf: (_serial, submit) => sgip.idOf(submit),
  callBack: (account, password) => sgip.BIND.write({ type: sgip.LOGIN_TYPES.fromGateway, account, password }),
  answerBind: (frame, answer) => sgip.RESPONSE.answer(frame, { result: STATUSES[answer] }),
  answerSubmit: (frame, answer) => sgip.RESPONSE.answer(frame, { result: codeOf(RESULTS, answer) }),
  receipt: (part, id, delivery) =>
    sgip.REPORT.write({ id, recipient: recipientOf(part.to, true), ...OUTCOMES[delivery] }),
  inbound: (part) =>
    sgip.DELIVER.write({
      from: onWire(part.from, true),
      to: part.to,
      udhi: part.concat ? 1 : 0,
      coding: CODINGS[part.encoding],
      content: withHeader(part),
    }),
};
