// Logs in to a carrier once, and says in plain words how that went.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChannelSettings } from '../domain/channel';
import type { Address } from './dial';
import { FramingError } from './framing';
import { Inbox } from './inbox';
import { protocolOf } from './line';
import type { LineEvents } from './line-types';
import { keepChecking, Link, type LinkEnd } from './link';
import type { LoginFault } from './protocol';

export const LOGIN_PROBLEMS = [
  'unknown_host',
  'no_route',
  'refused',
  'tls',
  'wrong_password',
  'wrong_account',
  'wrong_version',
  'already_bound',
  'login_refused',
  'wrong_protocol',
  'no_answer',
] as const;

export interface Trial {
  problem?: (typeof LOGIN_PROBLEMS)[number];
  message: string;
}
type Finding = [Trial['problem'], string];

/** What a carrier sends on seeing a login is stored and acknowledged, rather than cut off. */
const LINGER_MS = 200;

const REFUSALS: Record<LoginFault, Finding> = {
  password: ['wrong_password', 'The password or the account is wrong.'],
  account: ['wrong_account', 'The account is not one that the carrier accepts.'],
  address: ['wrong_account', "Check the account, and that the carrier has registered this host's address."],
  version: ['wrong_version', 'The carrier speaks another version. For CMPP, try the other of cmpp2 and cmpp3.'],
  malformed: ['wrong_protocol', 'The carrier does not understand the login. Check the protocol and its version.'],
  links: ['already_bound', 'The account is already logged in elsewhere, as often as the carrier allows.'],
  logins: ['login_refused', 'The account has logged in too often. Wait a minute.'],
  other: [
    'login_refused',
    'The carrier did not say why it refused. The account may be logged in elsewhere, or suspended.',
  ],
};

function explain({ stage, fault, error, timedOut }: LinkEnd, { protocol }: ChannelSettings): Finding {
  if (fault) return REFUSALS[fault];
  if (stage === 'securing') {
    return ['tls', 'TLS failed. Check that this port uses TLS, and give a private authority or another name in `tls`.'];
  }
  if (stage === 'connecting') {
    if (error?.syscall === 'getaddrinfo') return ['unknown_host', 'The host name does not resolve. Check `host`.'];
    if (error?.code === 'ECONNREFUSED')
      return ['refused', 'The connection was refused: nothing listens there. Check `port`.'];
    return ['no_route', 'The host cannot be reached. Check `host`, the leased line, its routes and any firewall.'];
  }
  const advice = 'Check `port`, `protocol` and `tls`';
  if (error instanceof FramingError)
    return ['wrong_protocol', `What answers there does not speak ${protocol}. ${advice}.`];
  const what = timedOut ? 'never answered the login' : 'was closed with no answer to the login';
  return [
    timedOut ? 'no_answer' : 'wrong_protocol',
    `The connection opened, but ${what}, so it may not speak ${protocol}. ${advice}, and that the carrier has registered this host's address.`,
  ];
}

/** Logs in as the channel's sending link would, since a carrier may allow one role only. What it delivers goes to `events`. */
export async function tryLogin(
  settings: ChannelSettings,
  address: Address,
  events: Pick<LineEvents, 'onReceipt' | 'onInbound'>,
): Promise<Trial> {
  const protocol = protocolOf(settings);
  const ignore = (): void => undefined;
  const inbox = new Inbox(protocol, events);
  const context = { settings, protocol, inbox, onResponse: ignore, onHeard: ignore, onCalled: ignore };
  let ticker: NodeJS.Timeout | undefined;
  const end = await new Promise<LinkEnd>((onClosed) => {
    const onBound = (): void => void sleep(LINGER_MS).then(() => link.close('the test is over'));
    const link: Link = new Link(protocol.sendingRole, address, context, { onBound, onClosed });
    ticker = keepChecking((now) => link.check(now));
  });
  clearInterval(ticker);

  const place = `${address.host}:${address.port}`;
  if (end.stage === 'bound')
    return { message: `Logged in to ${place} as ${settings.account}, with ${settings.protocol}.` };
  const [problem, words] = explain(end, settings);
  return { problem, message: `${words} (${place}: ${end.reason})` };
}
