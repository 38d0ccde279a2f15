// What the faces of CMPP, SGIP and SMGP have in common.
import { createHash } from 'node:crypto';
import { beijingTime, encodingOf, type Login, loginDigest, readExpiry, writeNumber } from '../china/fields';
import { withoutHeader } from '../user-data';
import type { Request, SubmitAnswer } from './face';

export type Codes = Record<Exclude<SubmitAnswer, number>, number>;

export const codeOf = (codes: Codes, answer: SubmitAnswer): number =>
  typeof answer === 'number' ? answer : codes[answer];

/** The simulator keeps numbers as international digits, however a protocol writes them. */
const internationalOf = (number: string): string =>
  /^1\d{10}$/.test(number) ? `86${number}` : number.replace(/^(00|\+)/, '');

export const onWire = (number: string, countryCode: boolean): string =>
  writeNumber(`+${internationalOf(number)}`, countryCode);

/** For a number that is known to be international already. */
export const recipientOf = (international: string, countryCode: boolean): string =>
  writeNumber(`+${international}`, countryCode);

/** YYMMDDhhmm */
export const reportTime = (): string => beijingTime(Date.now()).slice(2, 12);

export interface Submitted {
  from?: string;
  to?: string;
  recipients?: number;
  udhi?: number;
  coding?: number;
  priority?: number;
  expiry?: string;
  content?: Buffer;
}

/** Undefined if it is cut short, or is not for exactly one recipient. */
export function submission(submit: Submitted, wantsReceipt: boolean, udhi = submit.udhi): Request | undefined {
  const { from = '', to, content, priority = 0 } = submit;
  if (!content || !to || submit.recipients !== 1) return undefined;
  const { data, concat } = udhi ? withoutHeader(content) : { data: content, concat: undefined };
  const [encoding, validityMs] = [encodingOf(submit.coding), readExpiry(submit.expiry)];
  return {
    kind: 'submit',
    wantsReceipt,
    part: { from, to: internationalOf(to), encoding, data, concat, priority, validityMs },
  };
}

/** Takes a short account's digest with its padding or without. */
export function digestChecker(
  login: Partial<Login> & { digest?: string },
  padTo: number,
  nuls: number,
): (password: string) => boolean {
  const { account = '', timestamp = 0, digest } = login;
  return (password) =>
    [0, padTo].some((padTo) => loginDigest({ account, password, timestamp, padTo }, nuls) === digest);
}

/** The gateway's proof that it knows the password too. */
export const acceptanceDigest = (statusBytes: number, clientDigest = '', password = ''): string =>
  createHash('md5').update(Buffer.alloc(statusBytes)).update(clientDigest, 'hex').update(password).digest('hex');
