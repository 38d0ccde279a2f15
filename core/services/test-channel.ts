import { setTimeout as sleep } from 'node:timers/promises';
import { NOT_LISTENING } from '../carriers/listener';
import { tryLogin, type Trial } from '../carriers/login-trial';
import type { ChannelSettings } from '../domain/channel';
import { auditAlone } from '../store/audit';
import { readChannelStates, type ChannelState } from '../store/channel-states';
import { notify } from '../store/notifications';
import { storeUnmatched } from '../store/unmatched-receipts';
import { noSuchSetting } from './change-settings';
import { receiveParts } from './inbound/receive';
import { withPasswords } from './channel-login';
import type { Core } from './core';
import { hearReceipt, type Hearer } from './hear-receipt';

export interface ChannelTest extends Trial {
  ok: boolean;
  /** Whose link was tested: the one that a gateway holds, or one of the test's own. */
  through: 'gateway' | 'login';
  warnings: string[];
}

/** Time for a gateway to act on a change of settings, and to report. */
const POLL_MS = 400;
/** A gateway may be just about to log in, and a second login would get in its way. */
const DOWN_PATIENCE_MS = 1500;
const ANSWER_PATIENCE_MS = 5000;

/** Has the gateway test the link that it holds. Undefined if none holds one. */
async function askGateway({
  core,
  channel,
  settings,
}: Hearer): Promise<{ state: ChannelState; answered: boolean } | undefined> {
  const read = async (): Promise<ChannelState | undefined> =>
    (await readChannelStates(core.db)).find(({ name }) => name === channel);
  const start = performance.now();
  await sleep(POLL_MS);
  const heardBefore = (await read())?.heardAt;
  for (;;) {
    await core.db.transaction((tx) => Promise.resolve(notify(tx, 'probe')));
    await sleep(POLL_MS);
    const state = await read();
    const waitedMs = performance.now() - start;
    if (state && state.state !== 'down') {
      // SGIP has no heartbeat to ask for, and its link is renewed whenever it is quiet.
      const answered = settings.protocol === 'sgip' || state.heardAt !== heardBefore;
      if (answered || waitedMs > ANSWER_PATIENCE_MS) return { state, answered };
    } else if (waitedMs > DOWN_PATIENCE_MS) return undefined;
  }
}

function warningsOf(settings: ChannelSettings, state?: ChannelState): string[] {
  const warnings: string[] = [];
  const lastError = state?.details.lastError?.message;
  if (!state) warnings.push('No gateway has this channel logged in at the moment.');
  else if (state.state !== 'up') warnings.push(`The channel has paused itself. ${lastError}.`);
  if (settings.protocol !== 'sgip') return warnings;
  if (!settings.listen) warnings.push(NOT_LISTENING);
  else if (state?.receivingSince === null) {
    const place = `${settings.listen.host}:${settings.listen.port}`;
    const waiting = `The carrier has not yet logged in at ${place}, as it will with its first report. Until then no unconfirmed message is resent.`;
    warnings.push(lastError ? `${waiting} The last error was: ${lastError}` : waiting);
  }
  return warnings;
}

/** A gateway matches what is stored here, as it does any receipt that came early. */
function logIn(hearer: Hearer, { host, port }: Pick<ChannelSettings, 'host' | 'port'>): Promise<Trial> {
  const { core, channel, settings } = hearer;
  return tryLogin(
    settings,
    { host, port },
    {
      onReceipt: (receipt) =>
        core.db.transaction((tx) => Promise.resolve(storeUnmatched(tx, [hearReceipt(hearer, receipt)]))),
      // Its workflow answers it.
      onInbound: (inbound) =>
        core.db.transaction(async (tx) => {
          await receiveParts(tx, core.rules, [{ ...inbound, channel, at: Date.now(), unbrokenSince: Date.now() }]);
        }),
    },
  );
}

async function run(hearer: Hearer): Promise<ChannelTest> {
  const { settings } = hearer;
  // A carrier that allows one link would refuse a second login, or drop the first for it.
  const live = await askGateway(hearer);
  if (live) {
    const held = `Gateway ${live.state.gateway} is logged in as ${settings.account}, with ${settings.protocol}`;
    const trial: Trial = live.answered
      ? { message: `${held}.` }
      : { problem: 'no_answer', message: `${held}, but the carrier did not answer a heartbeat. Try again shortly.` };
    return { ok: live.answered, ...trial, through: 'gateway', warnings: warningsOf(settings, live.state) };
  }

  const trial = await logIn(hearer, settings);
  const warnings = trial.problem ? [] : warningsOf(settings);
  if (trial.problem && settings.backup) warnings.push(`The backup: ${(await logIn(hearer, settings.backup)).message}`);
  return { ok: !trial.problem, ...trial, through: 'login', warnings };
}

/** Finds out whether a channel can log in, without disturbing its traffic. It sends no message. */
export async function testChannel(core: Core, actor: string, channel: string): Promise<ChannelTest> {
  await core.cache.refresh();
  const { settings: all, accounts } = core.cache.stored;
  const [settings, account] = [all.channels.get(channel), accounts.get(channel)];
  if (!settings || account === undefined) throw noSuchSetting('channels', channel);

  const test = await run({
    core,
    channel,
    account,
    settings: withPasswords(core, channel, settings),
  });
  const after = { ok: test.ok, problem: test.problem };
  await auditAlone(core.db, { actor, action: 'channels.test', subject: channel, after });
  return test;
}
