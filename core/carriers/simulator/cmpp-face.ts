// CMPP 2.0 and 3.0, from the side of the carrier.
import {
  ACTIVE_TEST,
  ACTIVE_TEST_RESP,
  CMPP,
  CMPP_FRAMING,
  CMPP_VERSIONS,
  type CmppVersion,
  CONNECT,
  DIGEST_NULS,
  TERMINATE,
} from '../china/cmpp-packets';
import { CODINGS } from '../china/fields';
import { commandOf, sequenceOf, stamp } from '../china/layout';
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
  wrongAccount: 2,
  wrongPassword: 3,
  wrongVersion: 4,
  alreadyBound: 5,
};
const MALFORMED = 1;
const STATS: Record<Delivery, string> = { delivered: 'DELIVRD', failed: 'MK:0024', vacant: 'MK:0001' };

/** Past 2^63, as real ids are from August on. */
const idOf = (serial: number): string => `c${serial.toString(16).padStart(15, '0')}`;

export function cmppFace(protocol: CmppVersion, password?: string): Face {
  const packets = CMPP[protocol];
  const version = CMPP_VERSIONS[protocol];
  // 2.0 has no result for a bad number, and neither version has one for a link that is not logged in.
  const refused = protocol === 'cmpp3' ? 13 : 6;
  const results: Codes = { accepted: 0, throttled: 8, refused, settings: 7, error: 100, notBound: 8 };
  let delivers = 0;

  function read(frame: Buffer): Request {
    switch (commandOf(frame)) {
      case packets.submit.command: {
        const submit = packets.submit.read(frame);
        const request = submission(submit, submit.wantsReport === 1);
        return request ?? { kind: 'other', reply: packets.submitResp.answer(frame, { result: MALFORMED }) };
      }
      case packets.deliverResp.command:
        return {
          kind: 'acknowledgement',
          sequence: sequenceOf(frame),
          stored: packets.deliverResp.read(frame).result === 0,
        };
      case CONNECT.command: {
        const login = CONNECT.read(frame);
        const hasPassword = digestChecker(login, CONNECT.body.table.account.bytes, DIGEST_NULS);
        return {
          kind: 'bind',
          role: 'both',
          account: login.account ?? '',
          hasPassword,
          wrongVersion: login.version !== version,
        };
      }
      case ACTIVE_TEST.command:
        return { kind: 'other', reply: ACTIVE_TEST_RESP.answer(frame) };
      case TERMINATE.command:
        return { kind: 'unbind', reply: TERMINATE.answer(frame) };
      default:
        return { kind: 'other' };
    }
  }

  return {
    framing: CMPP_FRAMING,
    alphabet: 'ucs2',
    read,
    stamp,
    idOf,
    answerBind(frame, answer) {
      const { connectResp } = packets;
      const proof = acceptanceDigest(connectResp.body.table.status.bytes, CONNECT.read(frame).digest, password);
      return connectResp.answer(frame, {
        status: STATUSES[answer],
        digest: answer === 'accepted' ? proof : '',
        version,
      });
    },
    answerSubmit: (frame, answer, id) => packets.submitResp.answer(frame, { id, result: codeOf(results, answer) }),
    receipt(part, id, delivery) {
      const [recipient, time] = [recipientOf(part.to, false), reportTime()];
      const content = packets.report.write({ id, stat: STATS[delivery], submitTime: time, doneTime: time, recipient });
      return packets.deliver.write({ id: idOf(++delivers), to: part.from, from: recipient, isReport: 1, content });
    },
    inbound: (part) =>
      packets.deliver.write({
        id: idOf(++delivers),
        to: part.to,
        udhi: part.concat ? 1 : 0,
        coding: CODINGS[part.encoding],
        from: onWire(part.from, false),
        content: withHeader(part),
      }),
  };
}
