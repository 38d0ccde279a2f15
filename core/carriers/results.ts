// What a carrier's codes mean for a submit or a login. No specification says, so each protocol has a table of ours.
import type { ChannelSettings } from '../domain/channel';
import type { SubmitResult } from '../domain/wire';
import type { LoginAnswer, LoginFault } from './protocol';

/** Any other code, a system error or a vendor's own, does not prove that the carrier dropped the part. */
export type CodeTable = Record<'throttled' | 'refused' | 'settings', number[]>;

/** The code is undefined when the response was cut short. */
export type ResultOf = (code: number | undefined, id: string | undefined) => SubmitResult;

export function resultReader(
  table: CodeTable,
  overrides: ChannelSettings['resultCodes'],
  spell: (code: number) => string = String,
): ResultOf {
  const meanings = new Map<number, ChannelSettings['resultCodes'][string]>();
  for (const kind of ['throttled', 'refused', 'settings'] as const) {
    for (const code of table[kind]) meanings.set(code, kind);
  }
  for (const [code, kind] of Object.entries(overrides)) meanings.set(Number(code), kind);
  meanings.set(0, 'accepted');

  return (code, id) => {
    if (code === undefined) return { kind: 'unknown' };
    const kind = meanings.get(code) ?? 'unknown';
    if (kind !== 'accepted') return { kind, code: spell(code) };
    // Without an id the part is where a lost response leaves it: only its recipient can lead a receipt to it.
    return id ? { kind, id } : { kind: 'unknown' };
  };
}

export type Refusals = Record<number, LoginFault>;

const REASONS: Record<LoginFault, string> = {
  password: 'the carrier refused the account or its password',
  account: 'the carrier refused the account',
  address: 'the carrier refused the account, or the address that we connect from',
  version: 'the carrier refused this version of the protocol',
  malformed: 'the carrier could not read the login',
  links: 'the carrier allows the account no more links',
  logins: 'the carrier has had too many logins in a minute',
  other: 'the carrier refused the login',
};

export function loginResult(code: number | undefined, refusals: Refusals): LoginAnswer {
  if (code === 0) return { kind: 'bound' };
  if (code === undefined)
    return { kind: 'bindRefused', fault: 'other', reason: 'the answer to the login was cut short' };
  const fault = refusals[code] ?? 'other';
  return { kind: 'bindRefused', fault, reason: `${REASONS[fault]} (status ${code})` };
}
