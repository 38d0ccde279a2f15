// What a command_status means for a submit or a bind. The specification leaves that to us.
import type { LoginFault, Packet } from '../protocol';
import type { CodeTable } from '../results';
import { status, statusName } from './library';

export const NOT_BOUND = status('INVBNDSTS');

export const SUBMIT_CODES: CodeTable = {
  throttled: ['THROTTLED', 'MSGQFUL', 'X_T_APPN', 'INVBNDSTS'].map(status),
  refused: ['INVDSTADR', 'INVMSGLEN', 'X_P_APPN', 'X_R_APPN'].map(status),
  settings: [
    ...['INVSRCADR', 'INVSRCTON', 'INVSRCNPI', 'INVSYSID', 'INVPASWD', 'INVSYSTYP', 'INVSERTYP', 'INVEXPIRY'],
    // We fill these fields alike for every message, so what is wrong with one is wrong with all.
    ...['INVDSTTON', 'INVDSTNPI', 'INVCMDID', 'INVCMDLEN', 'INVPRTFLG', 'INVREGDLVFLG', 'INVESMCLASS'],
    ...['INVSCHED', 'INVSUBREP', 'INVREPFLAG', 'INVNUMMSGS', 'INVDFTMSGID'],
    ...['INVTLVSTREAM', 'TLVNOTALLWD', 'INVTLVLEN', 'MISSINGTLV', 'INVTLVVAL'],
  ].map(status),
};

export const spellStatus = (code: number): string => `0x${code.toString(16).toUpperCase().padStart(2, '0')}`;

const REFUSALS = new Map<number, [LoginFault, string]>([
  [status('INVPASWD'), ['password', 'password']],
  [status('INVSYSID'), ['account', 'account']],
  [status('INVSYSTYP'), ['account', 'system type']],
  [status('ALYBND'), ['links', 'bind']],
]);

export function bindRefusal(code: number): Packet {
  const [fault, what] = REFUSALS.get(code) ?? ['other', 'bind'];
  const reason = `the carrier refused the ${what} (${spellStatus(code)} ${statusName(code) ?? 'of its own'})`;
  return { kind: 'bindRefused', reason, fault };
}
