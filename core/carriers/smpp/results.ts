// What a command_status means for a submit or a bind. The specification leaves that to us.
import type { ChannelSettings } from '../../domain/channel';
import type { Packet } from '../protocol';
import { status, statusName } from './library';

export type Meaning = ChannelSettings['resultCodes'][string];

export const NOT_BOUND = status('INVBNDSTS');

// Any other code, a system error or a vendor's own, does not prove that the carrier dropped the part.
const MEANINGS: [Meaning, string[]][] = [
  ['throttled', ['THROTTLED', 'MSGQFUL', 'X_T_APPN', 'INVBNDSTS']],
  ['refused', ['INVDSTADR', 'INVMSGLEN', 'X_P_APPN', 'X_R_APPN']],
  ['settings', ['INVSRCADR', 'INVSRCTON', 'INVSRCNPI', 'INVSYSID', 'INVPASWD', 'INVSYSTYP', 'INVSERTYP', 'INVEXPIRY']],
  // We fill these fields alike for every message, so what is wrong with one is wrong with all.
  ['settings', ['INVDSTTON', 'INVDSTNPI', 'INVCMDID', 'INVCMDLEN', 'INVPRTFLG', 'INVREGDLVFLG', 'INVESMCLASS']],
  ['settings', ['INVSCHED', 'INVSUBREP', 'INVREPFLAG', 'INVNUMMSGS', 'INVDFTMSGID']],
  ['settings', ['INVTLVSTREAM', 'TLVNOTALLWD', 'INVTLVLEN', 'MISSINGTLV', 'INVTLVVAL']],
];

export function submitMeanings(overrides: ChannelSettings['resultCodes']): Map<number, Meaning> {
  return new Map([
    ...MEANINGS.flatMap(([meaning, names]) => names.map((name) => [status(name), meaning] as const)),
    ...Object.entries(overrides).map(([code, meaning]) => [Number(code), meaning] as const),
  ]);
}

export const spellStatus = (code: number): string => `0x${code.toString(16).toUpperCase().padStart(2, '0')}`;

const WRONG_CREDENTIALS = new Map([
  [status('INVPASWD'), 'password'],
  [status('INVSYSID'), 'account'],
  [status('INVSYSTYP'), 'system type'],
]);

export function bindRefusal(code: number): Packet {
  const wrong = WRONG_CREDENTIALS.get(code);
  const reason = `the carrier refused the ${wrong ?? 'bind'} (${spellStatus(code)} ${statusName(code) ?? 'of its own'})`;
  return { kind: 'bindRefused', reason, credentials: wrong !== undefined };
}
